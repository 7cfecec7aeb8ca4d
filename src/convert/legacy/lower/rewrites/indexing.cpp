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
  if (index.rank() == 1) return axis && *axis < 0 ? Values{x.gather(*axis, index)} : Values();
  if (!axis)
    return index.rank() == 0 ? Values()
                             : remake(b, op, {x, index.reshape(Ints{-1}), op.operand(2)});
  const Expr gathered = x.gather(*axis, index.reshape(Ints{-1}));
  return {index.rank() == 0 ? gathered.squeeze({x.axis(*axis)}) : gathered};
}

Values index_select_as_gather(OpBuilder& b, Operation& op) {
  return {Expr(b, op.operand(0)).gather(op.attr("axis").as_int(), Expr(b, op.operand(1)))};
}

/// Paddle-Lite reads the ids as int64, and has no rank 0 to look up.
Values ids_as_int64(OpBuilder& b, Operation& op) {
  const Expr ids(b, op.operand(0));
  if (ids.rank() == 0) return {Expr(b, remake_on(ids.reshape(Ints{1}), op).front()).squeeze({0})};
  return ids.dtype() == DType::I64 ? Values() : remake_on(ids.cast(DType::I64), op);
}

Values one_hot_as_comparison(OpBuilder& b, Operation& op) {
  const Expr ids(b, op.operand(0));
  const Expr classes = iota(numbers_of(b, op.operand(1)).at(0).cast(ids.dtype()));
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

/// `put` gives the flattened data with these updates at these places, which are all different.
Values assigned_by(OpBuilder& b, const Operation& op, FunctionRef<Expr(Expr, Expr, Expr)> put) {
  const Expr x(b, op.operand(0));
  Expr value = assigned_value(b, op);
  Expr places = assigned_places(x, op);
  if (value.rank() > 0) places = places.unsqueeze(new_axes_of(op));
  if (value.rank() > places.rank()) {
    value = value.squeeze(axes_between(0, value.rank() - places.rank()));
  }
  const Expr updates = value.expand(places.sizes()).reshape(Ints{-1});
  return {put(x.reshape(Ints{-1}), places.reshape(Ints{-1}), updates).reshape(x.sizes())};
}

/// OpenVINO's own op gets some bounds wrong, and comes down to the same scatter.
Values set_value_as_scatter(OpBuilder& b, Operation& op) {
  return assigned_by(b, op, [](Expr data, Expr places, Expr updates) {
    return data.with("scatter", {places, updates});
  });
}

/// Paddle-Lite can only add at places.
Values set_value_as_choice(OpBuilder& b, Operation& op) {
  return assigned_by(b, op, [](Expr data, Expr places, Expr updates) {
    const auto spread = [&](Expr values) {
      const Expr zeros = values.constant(0).expand(data.sizes());
      return zeros.with("scatter_nd_add", {places.unsqueeze({1}), values});
    };
    return where(spread(places.filled(1)) > 0.0, spread(updates), data);
  });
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

constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
    {"gather_by_a_vector", gather_by_a_vector},
    {"index_select_as_gather", index_select_as_gather},
    {"ids_as_int64", ids_as_int64},
    {"one_hot_as_comparison", one_hot_as_comparison},
    {"gather_nd_of_one_element", gather_nd_of_one_element},
    {"axes_from_the_front", axes_from_the_front},
    {"set_value_as_scatter", set_value_as_scatter},
    {"set_value_as_choice", set_value_as_choice},
    {"roll_as_concat", roll_as_concat},
});

}  // namespace

HookTable<Rewrite> indexing_rewrites() {
  return kHooks;
}

}  // namespace pirkit::legacy
