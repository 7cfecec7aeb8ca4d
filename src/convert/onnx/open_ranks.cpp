// Values whose rank is known only at run time, as after a `squeeze` of dynamic axes.
//
// Many ONNX ops take any rank, as Paddle's do, and their rules never ask for it. A rule that does
// ask is applied once for each rank that its operand may have, and an If picks among the results.
// The declared sizes of all that is computed from such a value are in doubt, and go unused.

#include <algorithm>

#include "convert/onnx/lowerer.h"
#include "convert/onnx/vocabulary.h"
#include "ops/shape/clause.h"
#include "ops/shape/local_shapes.h"
#include "pirkit/support/limits.h"
#include "support/format.h"

namespace pirkit::onnx {
namespace {

/// `x` where the builder knows its rank. A run in which it has another fails.
Term with_known_rank(Term x, std::int64_t rank) {
  const Term ranked = reshape_exactly(x, reshape_exactly(shape_of(x), {rank}));
  if (!ranked.has_rank()) refuse("the rank of an operand is known only at run time");
  return ranked;
}

/// Nothing if the op cannot take the rank that is tried. What it has built by then is swept away.
std::optional<Results> tried(FunctionRef<Results()> apply_rule) {
  try {
    return apply_rule();
  } catch (const Error& error) {
    rethrow_if_internal(error);
    return std::nullopt;
  }
}

bool gives_real_tensors(const Operation& op) {
  const auto is_real_tensor = [](const Value* result) {
    return !result->has_uses() || (result->type().is<TensorType>() && !is_complex(result->dtype()));
  };
  return op.num_regions() == 0 && std::ranges::all_of(op.results(), is_real_tensor);
}

/// Whether Paddle could run `op` if its operand `open` had this rank.
bool takes_rank(const Operation& op, Value& open, std::int64_t rank) {
  if (!has_shape_rule(op)) return true;
  const Type declared = open.type();
  open.set_type(op.context().tensor_type(declared.dtype(), Ints(rank, kDynamic)));
  const auto infer = [&] {
    local_result_shapes(op);
    return Results();
  };
  const bool fits = tried(infer).has_value();
  open.set_type(declared);
  return fits;
}

}  // namespace

void Lowerer::leave_rank_open(const Value& value, Leeway leeway) {
  Leeway& known = leeways_[&value];
  known = {std::max(known.fewer, leeway.fewer), std::max(known.more, leeway.more)};
}

void Lowerer::pass_leeway_on(const Operation& op) {
  const auto is_doubtful = [&](const Value* operand) { return leeways_.contains(operand); };
  if (leeways_.empty() || std::ranges::none_of(op.operands(), is_doubtful)) return;
  Leeway widest;
  for (const Value* operand : op.operands()) {
    if (!has_open_rank(operand) || !gives_real_tensors(op)) continue;
    const Leeway each = leeways_.at(operand);
    widest = {std::max(widest.fewer, each.fewer), std::max(widest.more, each.more)};
  }
  for (const Value* result : op.results()) {
    Leeway& own = leeways_[result];  // A second squeeze has some already.
    own = {own.fewer + widest.fewer, own.more + widest.more};
  }
}

void Lowerer::assume_declared(Term term, const Value& value, const Ints& dims) const {
  const auto leeway = leeways_.find(&value);
  if (leeway == leeways_.end()) {
    assume(term, dims);
  } else if (leeway->second.fewer == 0 && leeway->second.more == 0) {
    assume(term, Ints(dims.size(), kDynamic));
  }
}

bool Lowerer::has_open_rank(const Value* value) const {
  if (!leeways_.contains(value)) return false;
  const Terms& terms = lookup(value).terms;
  return terms.size() == 1 && !terms.front().is_sequence() && !terms.front().has_rank();
}

Bundle Lowerer::at_declared_rank(const Value* value) const {
  if (!has_open_rank(value)) return lookup(value);
  return with_known_rank(lookup(value).terms.front(), value->rank());
}

Results Lowerer::apply_at_any_rank(const Operation& op) {
  const ValueRange operands = op.operands();
  const auto found =
      std::ranges::find_if(operands, [&](const Value* operand) { return has_open_rank(operand); });
  if (found == operands.end()) return apply_rule(op);
  Value& open = **found;
  if (!gives_real_tensors(op)) return apply_at_rank(op, open, open.rank());

  if (const std::optional<Results> results = tried([&] { return apply_rule(op); })) return *results;

  const Leeway leeway = leeways_.at(&open);
  Ints ranks = axes_between(std::max<std::int64_t>(open.rank() - leeway.fewer, 0),
                            std::min<std::int64_t>(open.rank() + leeway.more, limits::kRank) + 1);
  std::erase_if(ranks, [&](std::int64_t rank) {
    return rank == open.rank() || !takes_rank(op, open, rank) ||
           !tried([&] { return apply_at_rank(op, open, rank); });
  });
  ranks.push_back(open.rank());
  return apply_at_ranks(op, open, ranks);
}

Results Lowerer::apply_at_ranks(const Operation& op, const Value& open,
                                std::span<const std::int64_t> ranks) {
  if (ranks.size() == 1) return apply_at_rank(op, open, ranks.front());
  const Terms terms = graph_.branch(
      numel(shape_of(lookup(&open).terms.front())) == ranks.front(),
      [&] { return used_terms(op, apply_at_rank(op, open, ranks.front())); },
      [&] { return used_terms(op, apply_at_ranks(op, open, ranks.subspan(1))); });
  return as_used_results(op, terms);
}

Results Lowerer::apply_at_rank(const Operation& op, const Value& open, std::int64_t rank) {
  Bundle& bundle = bundles_.at(open.id());
  const Rebinding rebinding(bundle, with_known_rank(bundle.terms.front(), rank));
  return apply_at_any_rank(op);
}

}  // namespace pirkit::onnx
