// Values whose rank is known only at run time, as after a `squeeze` of dynamic axes.
//
// Many ONNX ops take any rank, as Paddle's do, and their rules never ask for it. A rule that does
// ask is applied once for each rank that its operand may have, and an If picks among the results.

#include <algorithm>

#include "convert/onnx/lowerer.h"
#include "convert/onnx/vocabulary.h"
#include "support/format.h"

namespace pirkit::onnx {
namespace {

/// `x` where the builder knows its rank. A run in which it has a lower one fails.
Term with_known_rank(Term x, const Value& declared, std::int64_t rank) {
  const Term ranked = reshape_exactly(x, gather(shape_of(x), axes_between(0, rank)));
  return assume(ranked, declared.dims());
}

/// Nothing if the rule is refused. What it has built by then is swept away.
std::optional<Results> tried(FunctionRef<Results()> apply_rule) {
  try {
    return apply_rule();
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool gives_real_tensors(const Operation& op) {
  const auto is_real_tensor = [](const Value* result) {
    return !result->has_uses() || (result->type().is<TensorType>() && !is_complex(result->dtype()));
  };
  return op.num_regions() == 0 && std::ranges::all_of(op.results(), is_real_tensor);
}

/// A term for each result that is used.
Terms used_terms(const Operation& op, const Results& results) {
  Terms terms;
  for (const Value* result : op.results()) {
    if (!result->has_uses()) continue;
    if (result->index() >= results.size() || results[result->index()].terms.empty()) {
      refuse("its result {} is used, and has no ONNX form", result->index());
    }
    terms.push_back(results[result->index()].terms.front());
  }
  return terms;
}

}  // namespace

void Lowerer::leave_rank_open(const Value& value, std::int64_t axes) {
  std::int64_t& count = doubtful_axes_[&value];
  count = std::max(count, axes);
}

bool Lowerer::has_open_rank(const Value* value) const {
  if (!doubtful_axes_.contains(value)) return false;
  const Terms& terms = lookup(value).terms;
  return terms.size() == 1 && !terms.front().is_sequence() && !terms.front().has_rank();
}

Bundle Lowerer::at_declared_rank(const Value* value) const {
  if (!has_open_rank(value)) return lookup(value);
  return with_known_rank(lookup(value).terms.front(), *value, value->rank());
}

Results Lowerer::apply_at_any_rank(const Operation& op) {
  const ValueRange operands = op.operands();
  const auto found =
      std::ranges::find_if(operands, [&](const Value* operand) { return has_open_rank(operand); });
  if (found == operands.end()) return apply_rule(op);
  const Value& open = **found;
  if (!gives_real_tensors(op)) return apply_at_rank(op, open, open.rank());

  const std::int64_t doubtful = doubtful_axes_.at(&open);
  std::optional<Results> results = tried([&] { return apply_rule(op); });
  if (!results) {
    Ints ranks = axes_between(std::max<std::int64_t>(open.rank() - doubtful, 0), open.rank());
    std::erase_if(ranks, [&](std::int64_t rank) {
      return !tried([&] { return apply_at_rank(op, open, rank); });
    });
    ranks.push_back(open.rank());
    results = apply_at_ranks(op, open, ranks);
  }
  for (const Value* result : op.results()) {
    leave_rank_open(*result, doubtful);
  }
  return *results;
}

Results Lowerer::apply_at_ranks(const Operation& op, const Value& open,
                                std::span<const std::int64_t> ranks) {
  if (ranks.size() == 1) return apply_at_rank(op, open, ranks.front());
  const Terms terms = graph_.branch(
      numel(shape_of(lookup(&open).terms.front())) == ranks.front(),
      [&] { return used_terms(op, apply_at_rank(op, open, ranks.front())); },
      [&] { return used_terms(op, apply_at_ranks(op, open, ranks.subspan(1))); });
  Results results;
  auto next = terms.begin();
  for (const Value* result : op.results()) {
    results.push_back(result->has_uses() ? Bundle(*next++) : Bundle());
  }
  return results;
}

Results Lowerer::apply_at_rank(const Operation& op, const Value& open, std::int64_t rank) {
  /// Puts the term of any rank back, for the ops that follow.
  struct Restorer {
    Bundle& bundle;
    Term unranked;
    ~Restorer() { bundle.terms.front() = unranked; }
  };
  Bundle& bundle = bundles_.at(open.id());
  const Restorer restorer = {bundle, bundle.terms.front()};
  bundle.terms.front() = with_known_rank(restorer.unranked, open, rank);
  return apply_at_any_rank(op);
}

}  // namespace pirkit::onnx
