#include "pirkit/diff.h"

#include <algorithm>
#include <cmath>

#include "diff/attributes.h"
#include "diff/matching.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/interface.h"
#include "pirkit/text.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

using Kind = Difference::Kind;
using Minor = Difference::Minor;
using comparison::is_floating;

/// `text` up to its first line end, and no longer than a reader wants.
std::string abridged(const std::string& text) {
  constexpr std::size_t kLength = 300;
  const std::size_t end = std::min(text.find('\n'), kLength);
  return end < text.size() ? printable(text.substr(0, end)) + " ..." : text;
}

std::string spell(const Value* value) {
  return value ? "%" + printable(value->name()) : "nothing";
}

std::string place_of(const Operation* op) {
  if (!op) return "the top block";
  if (op->num_results() == 0) return describe(*op);
  return strformat("{} ({})", spell(op->result()), printable(op->name()));
}

/// The types of a block's arguments; the order of keyword arguments does not count.
std::string spell_arguments(const Block& block) {
  std::vector<std::string> parts;
  for (const Value* argument : block.keyword_arguments()) {
    parts.push_back(quote(argument->keyword()) + " = " + to_string(argument->type()));
  }
  std::ranges::sort(parts);
  const auto spell_type = [](const Value* argument) { return to_string(argument->type()); };
  if (!block.arguments().empty()) {
    parts.insert(parts.begin(), join(block.arguments(), ", ", spell_type));
  }
  return '(' + join(parts, ", ") + ')';
}

std::string how_values_differ(const Tensor& a, const Tensor& b) {
  const std::size_t width = size_of(a.dtype());
  const auto element = [&](const Tensor& tensor, std::size_t index) {
    return tensor.bytes().subspan(index * width, width);
  };
  std::size_t count = 0;
  for (std::int64_t i = 0; i < a.size(); ++i) {
    if (!std::ranges::equal(element(a, i), element(b, i))) ++count;
  }
  std::string text = strformat("{} of {} differ", count, count_of(a.size(), "element"));
  if (is_complex(a.dtype()) || (is_float(a.dtype()) && width == 1)) return text;

  const std::vector<double> first = a.to_doubles();
  const std::vector<double> second = b.to_doubles();
  double largest = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (std::isnan(first[i]) != std::isnan(second[i])) return text + ", some as NaN";
    largest = std::fmax(largest, std::abs(first[i] - second[i]));
  }
  return strformat("{}, by at most {:.6g}", text, largest);
}

bool have_same_operand_types(const Operation& a, const Operation& b) {
  const auto type_of = [](const Value* value) { return value ? value->type() : Type(); };
  return std::ranges::equal(a.operands(), b.operands(), {}, type_of, type_of);
}

class Comparer {
 public:
  Comparer(Program& before, Program& after)
      : before_(before), after_(after), matching_(before, after) {}

  std::vector<Difference> run() {
    compare_arguments(before_.body(), after_.body());
    walk(before_, [this](const Operation& op) {
      const Operation* other = matching_.counterpart(op);
      if (!other) return report_whole(Kind::Removed, op);
      compare_ops(op, *other);
      return WalkResult::Continue;
    });
    walk(after_, [this](const Operation& op) {
      return matching_.counterpart(op) ? WalkResult::Continue : report_whole(Kind::Added, op);
    });
    compare_weights();
    return std::move(differences_);
  }

 private:
  WalkResult report_whole(Kind kind, const Operation& op) {
    const bool is_removed = kind == Kind::Removed;
    differences_.push_back({kind, is_removed ? &op : nullptr, is_removed ? nullptr : &op,
                            (is_removed ? "removed " : "added ") + abridged(to_text(op))});
    return WalkResult::Skip;
  }

  void report(Kind kind, const Operation* a, const Operation* b, std::string_view what,
              const std::string& was, const std::string& is, Minor minor = Minor::No) {
    differences_.push_back(
        {kind, a, b, strformat("{}: {}: {} -> {}", place_of(a), what, abridged(was), abridged(is)),
         minor});
  }

  /// Returns whether they are equal.
  bool compare_counts(Kind kind, const Operation& a, const Operation& b, std::string_view what,
                      std::size_t was, std::size_t is) {
    if (was != is) report(kind, &a, &b, what, std::to_string(was), std::to_string(is));
    return was == is;
  }

  void compare_ops(const Operation& a, const Operation& b) {
    if (matching_.is_moved(a)) {
      differences_.push_back({Kind::Moved, &a, &b, "moved " + abridged(to_text(a))});
    }
    if (a.name() != b.name()) {
      report(Kind::Name, &a, &b, "replaced", to_text(a), to_text(b));
      if (a.num_regions() == 0) return;
    }
    compare_operands(a, b);
    compare_attributes(a, b);
    compare_results(a, b);
    compare_regions(a, b);
  }

  void compare_operands(const Operation& a, const Operation& b) {
    if (!compare_counts(Kind::Operand, a, b, "operands", a.num_operands(), b.num_operands())) {
      return;
    }
    for (std::size_t i = 0; i < a.num_operands(); ++i) {
      const Value* was = a.operand(i);
      const Value* is = b.operand(i);
      if (correspond(was, is) || is_explained(was, is) || is_explained(is, was)) continue;
      report(Kind::Operand, &a, &b, strformat("operand {}", i), spell(was), spell(is));
    }
  }

  bool correspond(const Value* a, const Value* b) const {
    if (!a || !b) return a == b;
    const Operation* a_op = a->defining_op();
    const Operation* b_op = b->defining_op();
    if (!a_op || !b_op) return !a_op && !b_op && arguments_correspond(*a, *b);
    if (matching_.counterpart(*a_op) == b_op) return a->index() == b->index();
    // One constant is as good as another that is equal to it.
    return is_floating(*a_op) && !is_overwritten(*a) && !is_overwritten(*b) &&
           matching_.fingerprint_of(*a_op) == matching_.fingerprint_of(*b_op);
  }

  bool arguments_correspond(const Value& a, const Value& b) const {
    const Operation* a_parent = a.block()->parent_op();
    const Operation* b_parent = b.block()->parent_op();
    const bool parents_correspond =
        a_parent && b_parent ? matching_.counterpart(*a_parent) == b_parent : a_parent == b_parent;
    if (!parents_correspond || a.keyword() != b.keyword()) return false;
    const bool are_positional = a.keyword().empty();
    return !are_positional || a.index() == b.index();
  }

  bool comes_of_unmatched_op(const Value* value) const {
    return value && value->defining_op() && !matching_.counterpart(*value->defining_op());
  }

  /// Whether an op that is reported as added or removed accounts for the change of an operand: it
  /// replaces another such op, or it stands between the user and `other`.
  bool is_explained(const Value* value, const Value* other) const {
    if (!comes_of_unmatched_op(value)) return false;
    const auto is_other = [&](const Value* operand) { return correspond(operand, other); };
    return comes_of_unmatched_op(other) ||
           std::ranges::any_of(value->defining_op()->operands(), is_other);
  }

  void compare_attributes(const Operation& a, const Operation& b) {
    const auto compare = [&](std::string_view name) {
      if (!comparison::attribute_differs(a, b, name)) return;
      const auto spell_in = [&](const Operation& op) {
        return op.has_attr(name) ? to_string(op.attr(name)) : "absent";
      };
      Minor minor = Minor::No;
      if (name == "stop_gradient") minor = Minor::StopGradient;
      if (name == "parameter_name" && a.is("builtin.parameter")) minor = Minor::RenamedParameter;
      report(Kind::Attribute, &a, &b, "attribute " + quote(name), spell_in(a), spell_in(b), minor);
    };
    for (const NamedAttribute& attr : a.attrs()) {
      compare(attr.name);
    }
    for (const NamedAttribute& attr : b.attrs()) {
      if (!a.has_attr(attr.name)) compare(attr.name);
    }
  }

  void compare_results(const Operation& a, const Operation& b) {
    if (!compare_counts(Kind::Structure, a, b, "results", a.num_results(), b.num_results())) return;
    for (const Value* was : a.results()) {
      const Type type = b.result(was->index())->type();
      if (was->type() == type) continue;
      const std::string what =
          a.num_results() == 1 ? "type" : strformat("type of result {}", was->index());
      report(Kind::Type, &a, &b, what, to_string(was->type()), to_string(type),
             have_same_operand_types(a, b) ? Minor::No : Minor::FollowingType);
    }
  }

  void compare_regions(const Operation& a, const Operation& b) {
    compare_counts(Kind::Structure, a, b, "regions", a.num_regions(), b.num_regions());
    for (std::size_t i = 0; i < std::min(a.num_regions(), b.num_regions()); ++i) {
      const std::span<Block* const> was = a.region(i).blocks();
      const std::span<Block* const> is = b.region(i).blocks();
      compare_counts(Kind::Structure, a, b, strformat("blocks of region {}", i), was.size(),
                     is.size());
      for (std::size_t j = 0; j < std::min(was.size(), is.size()); ++j) {
        compare_arguments(*was[j], *is[j]);
      }
    }
  }

  void compare_arguments(const Block& a, const Block& b) {
    std::string was = spell_arguments(a);
    std::string is = spell_arguments(b);
    if (was == is) return;
    report(Kind::Structure, a.parent_op(), b.parent_op(), "arguments", was, is);
  }

  void compare_weights() {
    walk(before_, [this](const Operation& op) {
      const Operation* other = matching_.counterpart(op);
      const Tensor* was = weight_of(op);
      const Tensor* is = other ? weight_of(*other) : nullptr;
      if (!was || !is || *was == *is) return;
      const bool are_alike = was->dtype() == is->dtype() && was->dims() == is->dims();
      // `compare_results` has reported a change of type already.
      if (!are_alike && op.result()->type() != other->result()->type()) return;
      const std::string how = are_alike ? how_values_differ(*was, *is) : "its shape differs";
      differences_.push_back(
          {Kind::Weight, &op, other, strformat("{}: weight: {}", place_of(&op), how)});
    });
  }

  static const Tensor* weight_of(const Operation& op) {
    if (!op.is("builtin.parameter") && !op.is("pd_op.data")) return nullptr;
    const Weights& weights = op.program().weights();
    const auto found =
        weights.find(op.attr(op.is("pd_op.data") ? "name" : "parameter_name").as_string());
    return found == weights.end() ? nullptr : &found->second;
  }

  Program& before_;
  Program& after_;
  comparison::Matching matching_;
  std::vector<Difference> differences_;
};

}  // namespace

std::vector<Difference> diff(Program& before, Program& after) {
  if (&before.context() != &after.context()) {
    fail(ErrorKind::Usage, "only programs of one context can be compared");
  }
  if (&before == &after) return {};
  name_values(before);
  name_values(after);
  return Comparer(before, after).run();
}

}  // namespace pirkit
