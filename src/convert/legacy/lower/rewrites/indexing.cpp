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

/// The value of a `set_value`, as a tensor that broadcasts to the part that it replaces.
Expr assigned_value(OpBuilder& b, const Operation& op) {
  const DType dtype = op.operand(0)->dtype();
  if (!op.has_attr("values")) return Expr(b, op.operand(1)).cast(dtype);
  const Attribute values = op.attr("values");
  const Ints dims = values.as_array().size() == 1 ? Ints{} : op.attr("shape").as_ints();
  const bool is_whole = std::ranges::all_of(values.as_array(), &Attribute::is_integral);
  return {b, b.constant(is_whole ? Tensor::from_ints(dtype, dims, values.as_ints())
                                 : Tensor::from_doubles(dtype, dims, values.as_doubles()))};
}

/// The place in the flattened `x` of each element that a `set_value` replaces.
Expr assigned_places(Expr x, const Operation& op) {
  const Expr places = iota(product_of(x.builder(), x.sizes())).reshape(x.sizes());
  const Ints axes = op.attr("axes").as_ints();
  if (axes.empty()) return places;
  const Expr part = places.with("strided_slice", op.operands().last(3), {{"axes", axes}});
  return part.squeeze(op.attr("decrease_axes").as_ints());
}

/// Where the `None`s of the index stand among the axes that remain.
Ints new_axes_of(const Operation& op) {
  const Ints dropped = op.attr("decrease_axes").as_ints();
  Ints axes = op.attr("none_axes").as_ints();
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t place = axes[i];
    axes[i] += static_cast<std::int64_t>(i) -
               std::ranges::count_if(dropped, [&](std::int64_t axis) { return axis < place; });
  }
  return axes;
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

Expr spread_to(Expr value, Expr shaped) {
  return value.squeeze(axes_between(0, value.rank() - shaped.rank())).expand(shaped.sizes());
}

/// The runtimes' own ops get some bounds wrong. What both can do is add at places.
Values set_value_as_choice(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr value = assigned_value(b, op);
  Expr places = assigned_places(x, op);
  if (value.rank() > 0) places = places.unsqueeze(new_axes_of(op));
  if (element_count(places.dims()) == 0) return {x};
  // As columns, since Paddle-Lite scatters into no vector.
  const Ints column = {-1, 1};
  const Expr updates = spread_to(value, places).reshape(column);
  const Expr data = x.reshape(column);
  const auto scattered = [&](Expr values) {
    const Expr zeros = values.constant(0).expand(data.sizes());
    return zeros.with("scatter_nd_add", {places.reshape(column), values});
  };
  const Expr marks = places.constant(1).expand(updates.sizes());
  return {where(scattered(marks) > 0.0, scattered(updates), data).reshape(x.sizes())};
}

/// Without axes, the legacy op keeps the shape of its first run.
Values whole_assignment_as_expand(OpBuilder& b, Operation& op) {
  if (!op.attr("axes").as_array().empty()) return {};
  const Expr x(b, op.operand(0));
  return {spread_to(assigned_value(b, op), x.unsqueeze(new_axes_of(op))).reshape(x.sizes())};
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
  const bool is_plain = is_settled(op) || counts_from_the_front(op.operand(1));
  if (!axis || (is_plain && *axis >= 0)) return {};
  std::vector<Value*> operands = op.operands().to_vector();
  if (!is_plain) operands[1] = from_the_front(Expr(b, operands[1]), x.size(*axis));
  return settled(remake(b, op, operands, {{"axis", x.axis(*axis)}}));
}

Values gather_nd_from_the_front(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr index(b, op.operand(1));
  if (is_settled(op) || counts_from_the_front(index) || index.dim(-1) < 1) return {};
  const Expr sizes = x.apply("shape").slice(0, 0, index.dim(-1));
  return settled(remake(b, op, {x, from_the_front(index, sizes)}));
}

/// The legacy op reads the bounds of a backward slice otherwise than Python does.
Values backward_slice_by_flip(OpBuilder& b, Operation& op) {
  std::optional<Ints> steps = constant_ints(op.operand(3));
  if (!steps || std::ranges::all_of(*steps, [](std::int64_t step) { return step >= 0; })) return {};
  const Expr x(b, op.operand(0));
  const Ints axes = op.attr("axes").as_ints();
  std::array bounds = {numbers_of(b, op.operand(1)), numbers_of(b, op.operand(2))};
  Ints flipped;
  for (std::size_t i = 0; i < steps->size(); ++i) {
    if ((*steps)[i] >= 0) continue;
    if (i >= std::min({axes.size(), bounds[0].size(), bounds[1].size()}))
      refuse("it lacks a bound");
    flipped.push_back(x.axis(axes[i]));
    (*steps)[i] = -clamp_to_int32((*steps)[i]);
    for (std::vector<Expr>& side : bounds) {
      side[i] = -1.0 - side[i];
    }
  }
  return remake(b, op,
                {x.apply("flip", {{"axis", flipped}}), array_of(b, bounds[0]),
                 array_of(b, bounds[1]), b.int_array(*steps)});
}

/// Paddle-Lite's op neither clamps its bounds nor takes computed steps.
Values strided_slice_as_gather(OpBuilder& b, Operation& op) {
  Expr x(b, op.operand(0));
  const Ints axes = op.attr("axes").as_ints();
  const std::vector<Expr> starts = numbers_of(b, op.operand(1));
  const std::vector<Expr> ends = numbers_of(b, op.operand(2));
  const std::optional<Ints> steps = constant_ints(op.operand(3));
  if (!steps) refuse("Paddle-Lite takes only constant steps");
  if (std::min({starts.size(), ends.size(), steps->size()}) < axes.size())
    refuse("it lacks a bound");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    x = x.slice(axes[i], starts[i], ends[i]);
    if ((*steps)[i] == 1) continue;
    const Expr step = size_literal(b, (*steps)[i]);
    x = x.gather(axes[i], iota(floor_divide(x.size(axes[i]) + step - 1.0, step)) * step);
  }
  return {x};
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
      {"set_value_as_choice", set_value_as_choice},
      {"whole_assignment_as_expand", whole_assignment_as_expand},
      {"gather_from_the_front", gather_from_the_front},
      {"gather_nd_from_the_front", gather_nd_from_the_front},
      {"backward_slice_by_flip", backward_slice_by_flip},
      {"strided_slice_as_gather", strided_slice_as_gather},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
