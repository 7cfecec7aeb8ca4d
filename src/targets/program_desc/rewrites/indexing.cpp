// Reading parts of tensors, in the forms that the legacy ops take.

#include "targets/program_desc/rewrites/indexing.h"

#include <algorithm>

#include "pirkit/ops/constants.h"
#include "targets/program_desc/forms.h"

namespace pirkit::legacy {
namespace {

/// The runtimes differ from Paddle on an index of another rank than 1.
Exprs gather_by_a_vector(const OpView& op) {
  const Expr index = op["index"];
  if (index.rank() == 1) return {};
  const Expr gathered = op.remake({{"index", flatten(index)}}).front();
  return {index.rank() == 0 ? squeeze(gathered, {op.integer("axis")}) : gathered};
}

Exprs axes_from_the_front(const OpView& op) {
  const std::string_view name = op.has("axes") ? "axes" : "axis";
  Ints axes = op.ints(name);
  if (axes.empty() && name == "axes") return {op.input()};
  for (std::int64_t& axis : axes) {
    axis = op.input().axis(axis);
  }
  op.set({name, axes});
  if (op.is("slice")) op.set({"decrease_axis", sorted_axes(op.input(), op.ints("decrease_axis"))});
  return {};
}

/// Paddle 3 takes negative indices and axes, and Paddle 2.6 neither.
Exprs gather_from_the_front(const OpView& op) {
  const Expr x = op["x"];

  const std::int64_t axis = x.rank() == 1 ? 0 : x.axis(op.integer("axis"));
  if (op.known_ints("axis") != Ints{axis}) op.set({"axis", axis});
  if (!counts_from_the_front(op["index"]))
    op.set({"index", from_the_front(op["index"], dim(x, axis))});
  return {};
}

Exprs coordinates_from_the_front(const OpView& op) {
  const Expr index = op["index"];
  if (counts_from_the_front(index) || index.size(-1) < 1) return {};
  op.set({"index", from_the_front(index, shape_of(op["x"], 0, index.size(-1)))});
  return {};
}

}  // namespace

bool counts_from_the_front(Expr index) {
  while (const std::optional<OpView> op = producer_with(index, "rearranges")) {
    index = op->input();
  }
  if (const std::optional<Tensor> constant = constant_tensor(index.value())) {
    return std::ranges::all_of(constant->to_ints(), [](std::int64_t place) { return place >= 0; });
  }
  if (is_counted_from_the_front(index)) return true;
  if (const std::optional<OpView> range = producer(index, {"arange"}))
    return (*range)["start"].real() >= 0 && (*range)["step"].real() > 0;
  const std::optional<OpView> op = producer_with(index, "gives_positions");
  // Of several results, the first holds the values that were found.
  return op && (op->operation().num_results() == 1 || index.value()->index() > 0);
}

RewriteTable indexing_rewrites() {
  return {
      {"gather_by_a_vector", gather_by_a_vector},
      {"axes_from_the_front", axes_from_the_front},
      {"gather_from_the_front", gather_from_the_front},
      {"coordinates_from_the_front", coordinates_from_the_front},
  };
}

}  // namespace pirkit::legacy
