// Reading and writing parts of tensors, in the forms that the runtimes take.

#include <algorithm>
#include <array>
#include <cmath>

#include "convert/legacy/lower/forms.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// The runtimes differ from Paddle on an index of another rank than 1.
Values gather_by_a_vector(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr index(b, op.operand(1));
  const std::optional<std::int64_t> axis = constant_int(op.operand(2));
  if (index.rank() == 1) return {};
  if (!axis)
    return index.rank() == 0 ? Values()
                             : remake(b, op, {x, index.reshape(Ints{-1}), op.operand(2)});
  const Expr gathered = x.gather(*axis, index.reshape(Ints{-1}));
  return {index.rank() == 0 ? gathered.squeeze({x.axis(*axis)}) : gathered};
}

Values index_select_as_gather(OpBuilder& b, Operation& op) {
  return settled({Expr(b, op.operand(0)).gather(op.attr("axis").as_int(), Expr(b, op.operand(1)))});
}

/// Paddle-Lite reads the ids as int64, and has no rank 0 to look up.
Values ids_as_int64(OpBuilder& b, Operation& op) {
  const Expr ids(b, op.operand(0));
  if (ids.rank() == 0) return {Expr(b, remake_on(ids.reshape(Ints{1}), op).front()).squeeze({0})};
  return ids.dtype() == DType::I64 ? Values() : remake_on(ids.cast(DType::I64), op);
}

Values one_hot_as_comparison(OpBuilder& b, Operation& op) {
  const Expr ids(b, op.operand(0));
  const Expr classes = iota(number_of(b, op.operand(1)).cast(ids.dtype()));
  return {equal(ids.unsqueeze({ids.rank()}), classes).cast(op.result()->dtype())};
}

/// Where the result has rank 0, Paddle-Lite needs an axis to keep.
Values gather_nd_of_one_element(OpBuilder& b, Operation& op) {
  if (op.result()->rank() > 0) return {};
  const Expr index = Expr(b, op.operand(1)).unsqueeze({0});
  return {Expr(b, op.operand(0)).with("gather_nd", {index}).reshape(Ints{})};
}

Values axes_from_the_front(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const std::string_view name = op.has_attr("axes") ? "axes" : "axis";
  Ints axes = op.attr(name).as_ints();
  if (axes.empty() && name == "axes") return {x};
  if (std::ranges::none_of(axes, [](std::int64_t axis) { return axis < 0; })) return {};
  for (std::int64_t& axis : axes) {
    axis = x.axis(axis);
  }
  return remake_on(x, op, {{name, axes}});
}

Values roll_as_concat(OpBuilder& b, Operation& op) {
  const Expr whole(b, op.operand(0));
  const Ints given = op.attr("axis").as_ints();
  const Ints axes = given.empty() ? Ints{0} : given;
  const std::vector<Expr> shifts = numbers_of(b, op.operand(1));
  if (shifts.size() != axes.size()) refuse("it needs a shift for each axis");
  Expr x = given.empty() ? whole.reshape(Ints{-1}) : whole;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Expr size = x.size(axes[i]);
    // The cut lies in the first of two copies, so that no part is ever empty.
    const Expr back = -shifts[i];
    const Expr cut = back - floor_divide(back, size) * size;
    x = concat({x, x}, axes[i]).slice(axes[i], cut, cut + size);
  }
  return {given.empty() ? x.reshape(whole.sizes()) : x};
}

/// Whether `index` is sure to hold no negative number.
bool counts_from_the_front(const Value* index) {
  static constexpr auto kReshapers = std::to_array<std::string_view>(
      {"reshape", "squeeze", "unsqueeze", "flatten", "cast", "slice", "expand", "tile", "assign"});
  static constexpr auto kFinders = std::to_array<std::string_view>(
      {"nonzero", "argmax", "argmin", "topk", "argsort", "multiclass_nms3", "nms"});
  const Operation* op = index->defining_op();
  while (op && std::ranges::count(kReshapers, op->short_name()) > 0) {
    index = op->operand(0);
    op = index->defining_op();
  }
  if (const std::optional<Tensor> constant = constant_tensor(index)) {
    return std::ranges::all_of(constant->to_ints(), [](std::int64_t place) { return place >= 0; });
  }
  const bool gives_values = op && op->num_results() > 1 && index->index() == 0;
  return op && !gives_values && std::ranges::count(kFinders, op->short_name()) > 0;
}

/// Paddle 3 takes negative indices and axes, and Paddle 2.6 neither.
Values gather_from_the_front(OpBuilder& b, Operation& op) {
  const std::optional<std::int64_t> axis =
      op.has_attr("axis") ? op.attr("axis").as_int() : constant_int(op.operand(2));
  const Expr x(b, op.operand(0));
  if (!axis && x.rank() == 1) return remake_on(x, op, {{"axis", 0}});
  const bool is_plain = is_settled(op) || counts_from_the_front(op.operand(1));
  if (is_plain && axis.value_or(0) >= 0) return {};
  std::vector<Value*> operands = op.operands().to_vector();
  if (!axis) {
    const Expr place = from_the_front(number_of(b, op.operand(2)), size_literal(b, x.rank()));
    const Expr size = x.apply("shape").slice(0, place, place + 1.0).reshape(Ints{});
    return settled(
        remake(b, op, {x, from_the_front(Expr(b, operands[1]), size), place.reshape(Ints{1})}));
  }
  if (!is_plain) operands[1] = from_the_front(Expr(b, operands[1]), x.size(*axis));
  return settled(remake(b, op, operands, {{"axis", x.axis(*axis)}}));
}

Values coordinates_from_the_front(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr index(b, op.operand(1));
  if (counts_from_the_front(index) || index.dim(-1) < 1) return {};
  const Expr sizes = x.apply("shape").slice(0, 0, index.dim(-1));
  op.set_operand(1, from_the_front(index, sizes));
  return {};
}

Values one_hot_of_a_scalar(OpBuilder& b, Operation& op) {
  return op.operand(0)->rank() == 0 ? one_hot_as_comparison(b, op) : Values();
}

/// For the other ops whose second operand holds places along one axis.
Values places_from_the_front(OpBuilder& b, Operation& op) {
  const Expr index(b, op.operand(1));
  if (counts_from_the_front(index)) return {};
  const std::int64_t axis = op.has_attr("axis") ? op.attr("axis").as_int() : 0;
  op.set_operand(1, from_the_front(index, Expr(b, op.operand(0)).size(axis)));
  return {};
}

}  // namespace

HookTable<Rewrite> indexing_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"gather_by_a_vector", gather_by_a_vector},
      {"index_select_as_gather", index_select_as_gather},
      {"ids_as_int64", ids_as_int64},
      {"one_hot_as_comparison", one_hot_as_comparison},
      {"gather_nd_of_one_element", gather_nd_of_one_element},
      {"axes_from_the_front", axes_from_the_front},
      {"roll_as_concat", roll_as_concat},
      {"gather_from_the_front", gather_from_the_front},
      {"coordinates_from_the_front", coordinates_from_the_front},
      {"one_hot_of_a_scalar", one_hot_of_a_scalar},
      {"places_from_the_front", places_from_the_front},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
