// Slices with steps, read and written. Paddle 3 takes their bounds as Python does. The legacy ops
// agree with that only for bounds that lie in order inside the axis.

#include <algorithm>
#include <array>

#include "convert/legacy/lower/forms.h"
#include "convert/legacy/lower/operands.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// The bounds that an op gives for one axis.
struct Bounds {
  std::int64_t axis;
  Expr start;
  Expr end;
  Expr step;
};

/// The numbers of a list of bounds, cut down to where sums of them fit in 32 bits.
std::vector<Expr> limited_numbers(OpBuilder& b, Value* array) {
  std::vector<Expr> numbers;
  const Operation* stack = defined_by(array, "pd_op.stack");
  if (const std::optional<Ints> constant = constant_ints(array)) {
    for (const std::int64_t number : *constant) {
      numbers.push_back(size_literal(b, std::clamp(number, -kFarBound, kFarBound)));
    }
  } else if (stack || array->type().is<VectorType>()) {
    for (Value* part : b.split(stack ? stack->operand(0) : array)) {
      std::ranges::copy(limited_numbers(b, part), std::back_inserter(numbers));
    }
  } else {
    numbers = numbers_of(b, limited_bound(Expr(b, array)));
  }
  return numbers;
}

/// Of a `strided_slice` or a `set_value`, whose last three operands they are.
std::vector<Bounds> bounds_of(OpBuilder& b, const Operation& op) {
  const ValueRange lists = op.operands().last(3);
  const std::vector<Expr> starts = limited_numbers(b, lists[0]);
  const std::vector<Expr> ends = limited_numbers(b, lists[1]);
  const std::vector<Expr> steps = limited_numbers(b, lists[2]);
  const Ints axes = op.attr("axes").as_ints();
  if (std::min({starts.size(), ends.size(), steps.size()}) < axes.size())
    refuse("it lacks a bound");
  std::vector<Bounds> bounds;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (constant_int(steps[i]) == 0) refuse("a step is zero");
    bounds.push_back({Expr(b, op.operand(0)).axis(axes[i]), starts[i], ends[i], steps[i]});
  }
  return bounds;
}

/// The places that bounds select: `first`, and on by `stride` in `direction` for less than `span`.
struct Selection {
  Expr first;
  Expr direction;  ///< 1 or -1.
  Expr stride;
  Expr span;

  Expr count() const { return floor_divide(span + stride - 1.0, stride); }
};

Selection selection_of(Expr x, const Bounds& bounds) {
  const Expr zero = size_literal(x.builder(), 0);
  const Expr size = x.size(bounds.axis);
  const Expr direction = maximum(minimum(bounds.step, zero + 1.0), zero - 1.0);
  // Going backwards, a bound lies between the place before the first and the last.
  const Expr least = minimum(direction, zero);
  const auto inside = [&](Expr bound) {
    return minimum(maximum(from_the_front(bound, size), least), size + least);
  };
  const Expr first = inside(bounds.start);
  const Expr span = maximum((inside(bounds.end) - first) * direction, zero);
  return {first, direction, bounds.step * direction, span};
}

/// Whether the bounds on this axis go forwards, and in no run start past their end.
bool are_in_order(const Operation& op, std::size_t index) {
  const auto constant = [&](std::size_t list) -> std::optional<std::int64_t> {
    const std::optional<Ints> numbers = constant_ints(op.operands().last(3)[list]);
    return numbers && index < numbers->size() ? std::optional((*numbers)[index]) : std::nullopt;
  };
  const std::optional<std::int64_t> start = constant(0);
  const std::optional<std::int64_t> end = constant(1);
  if (constant(2).value_or(0) <= 0) return false;
  if (start == 0) return true;
  if (!start || !end) return false;
  return (*start < 0) == (*end < 0) ? *start <= *end : *end >= kFarBound - 1;
}

/// Gives the op bounds inside their axes that select the same. Going backwards, an end of -1 there
/// means "through the first element".
void move_bounds_inside(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  std::array<std::vector<Expr>, 3> lists;
  for (const Bounds& bounds : bounds_of(b, op)) {
    const Selection selection = selection_of(x, bounds);
    const Expr start = maximum(selection.first, size_literal(b, 0));
    lists[0].push_back(start);
    lists[1].push_back(start + selection.span * selection.direction);
    lists[2].push_back(bounds.step);
  }
  for (std::size_t i = 0; i < lists.size(); ++i) {
    op.set_operand(op.num_operands() - lists.size() + i, array_of(b, lists[i]));
  }
}

Values sliced_bounds_inside(OpBuilder& b, Operation& op) {
  // The legacy op also miscounts from a start beyond the axis.
  const Ints axes = op.attr("axes").as_ints();
  const Ints starts = constant_ints(op.operand(1)).value_or(Ints{});
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t least_size = std::abs(Expr(b, op.operand(0)).dim(axes[i]));
    if (are_in_order(op, i) && starts[i] <= least_size) continue;
    move_bounds_inside(b, op);
    break;
  }
  return {};
}

Values strided_slice_as_gather(OpBuilder& b, Operation& op) {
  Expr x(b, op.operand(0));
  for (const Bounds& bounds : bounds_of(b, op)) {
    if (constant_int(bounds.step) == 1) {
      x = x.slice(bounds.axis, bounds.start, bounds.end);
      continue;
    }
    const Selection selection = selection_of(x, bounds);
    x = x.gather(bounds.axis, iota(selection.count()) * bounds.step + selection.first);
  }
  return {x};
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

/// That value with the axes of the target: without those that a `None` in the index adds, and with
/// those that a number drops.
Expr aligned_value(OpBuilder& b, const Operation& op) {
  const Expr value = assigned_value(b, op);
  const std::int64_t rank = op.operand(0)->rank();
  const Ints dropped = op.attr("decrease_axes").as_ints();
  const Ints added = op.attr("none_axes").as_ints();
  std::vector<Expr> sizes(static_cast<std::size_t>(rank), size_literal(b, 1));
  Ints dims(sizes.size(), 1);
  std::int64_t own_axis = value.rank();
  for (std::int64_t axis = rank - 1; axis >= 0; --axis) {
    own_axis -= std::ranges::count(added, axis + 1);
    if (std::ranges::count(dropped, axis) > 0 || --own_axis < 0) continue;
    sizes[axis] = value.size(own_axis);
    dims[axis] = value.dim(own_axis);
  }
  if (dims == value.dims() && added.empty() && dropped.empty()) return value;
  const Expr aligned = value.reshape(sizes);
  static_cast<Value*>(aligned)->set_type(b.context().tensor_type(value.dtype(), dims));
  return aligned;
}

/// The runtimes' own ops get some bounds wrong. Here each element chooses between its old value and
/// the one that would land on it, so that nothing is empty even if nothing is selected.
Values set_value_as_choice(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (element_count(assigned_value(b, op).dims()) == 0) return {x};
  Expr value = aligned_value(b, op);
  const Expr zero = size_literal(b, 0);
  Expr misses = zero;
  for (const Bounds& bounds : bounds_of(b, op)) {
    const Selection selection = selection_of(x, bounds);
    const Expr distance = (iota(x.size(bounds.axis)) - selection.first) * selection.direction;
    const Expr nearest = floor_divide(maximum(distance, zero), selection.stride);
    const Expr offset = distance - nearest * selection.stride;
    const Expr miss = maximum(maximum(offset, -offset), distance - selection.span + 1.0);
    misses = misses + miss.along(bounds.axis, x.rank());
    if (value.dim(bounds.axis) == 1) continue;
    value = value.gather(bounds.axis, minimum(nearest, value.size(bounds.axis) - 1.0));
  }
  return {where((misses > 0.0).expand(x.sizes()), x, value.expand(x.sizes()))};
}

/// Without axes, the legacy op keeps the shape of its first run.
Values whole_assignment_as_expand(OpBuilder& b, Operation& op) {
  if (!op.attr("axes").as_array().empty()) return {};
  return {aligned_value(b, op).expand(Expr(b, op.operand(0)).sizes())};
}

/// Simpler than moving the bounds inside, which takes the size of the axis.
Values backward_slice_by_flip(OpBuilder& b, Operation& op) {
  const Ints steps = constant_ints(op.operand(3)).value_or(Ints{});
  if (std::ranges::all_of(steps, [](std::int64_t step) { return step >= 0; })) return {};
  Ints flipped;
  std::array<std::vector<Expr>, 3> lists;
  for (const auto& [axis, start, end, step] : bounds_of(b, op)) {
    const bool is_backward = constant_int(step) < 0;
    if (is_backward) flipped.push_back(axis);
    lists[0].push_back(is_backward ? -1.0 - start : start);
    lists[1].push_back(is_backward ? -1.0 - end : end);
    lists[2].push_back(is_backward ? -step : step);
  }
  const Expr x = Expr(b, op.operand(0)).apply("flip", {{"axis", flipped}});
  return remake(b, op, {x, array_of(b, lists[0]), array_of(b, lists[1]), array_of(b, lists[2])});
}

Values assigned_bounds_inside(OpBuilder& b, Operation& op) {
  const Ints axes = op.attr("axes").as_ints();
  const auto is_plain = [&](std::int64_t index) { return are_in_order(op, index); };
  if (std::ranges::all_of(axes_between(0, std::ssize(axes)), is_plain)) return {};
  // An axis that a number drops must keep one element, and these bounds may select none.
  const Expr value = aligned_value(b, op);
  if (!op.has_attr("values")) {
    op.set_operand(1, value);
  } else if (op.attr("values").as_array().size() > 1) {
    op.set_attr("shape", b.context().array_attribute<std::int64_t>(value.dims()));
  }
  for (const std::string_view name : {"decrease_axes", "none_axes"}) {
    op.set_attr(name, b.context().attribute(ArrayAttr{}));
  }
  move_bounds_inside(b, op);
  return {};
}

Values computed_steps_as_gather(OpBuilder& b, Operation& op) {
  return constant_ints(op.operand(3)) ? Values() : strided_slice_as_gather(b, op);
}

/// `x[i]` is the slice from `i` to `i + 1`, in which OpenVINO finds nothing if `i` is -1.
Values computed_index_from_the_front(OpBuilder& b, Operation& op) {
  const Ints dropped = op.attr("decrease_axis").as_ints();
  if (dropped.empty() || constant_ints(op.operand(1))) return {};
  const Expr x(b, op.operand(0));
  const Ints axes = op.attr("axes").as_ints();
  std::vector<Expr> starts = limited_numbers(b, op.operand(1));
  std::vector<Expr> ends = limited_numbers(b, op.operand(2));
  if (std::min(starts.size(), ends.size()) < axes.size()) refuse("it lacks a bound");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (std::ranges::count(dropped, axes[i]) == 0) continue;
    starts[i] = from_the_front(starts[i], x.size(axes[i]));
    ends[i] = starts[i] + 1.0;
  }
  op.set_operand(1, array_of(b, starts));
  op.set_operand(2, array_of(b, ends));
  return {};
}

/// Paddle 2.6 fails at a start that lies past the end, where Paddle 3 gives an empty tensor.
Values reversed_bounds_as_empty(OpBuilder& b, Operation& op) {
  std::optional<Ints> starts = constant_ints(op.operand(1));
  std::optional<Ints> ends = constant_ints(op.operand(2));
  const Ints axes = op.attr("axes").as_ints();
  if (!starts || !ends || starts->size() != axes.size() || ends->size() != axes.size()) return {};
  const Ints dropped = op.attr("decrease_axis").as_ints();
  bool has_changed = false;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t size = Expr(b, op.operand(0)).dim(axes[i]);
    std::int64_t& start = (*starts)[i];
    std::int64_t& end = (*ends)[i];
    const auto counted = [&](std::int64_t bound) { return bound < 0 ? bound + size : bound; };
    const bool is_reversed = size != kDynamic
                                 ? counted(start) > std::min(counted(end), size)
                                 : end == 0 || ((start < 0) == (end < 0) && start > end);
    if (!is_reversed || std::ranges::count(dropped, axes[i]) > 0) continue;
    start = end = 0;
    has_changed = true;
  }
  if (has_changed) op.set_operands({op.operand(0), b.int_array(*starts), b.int_array(*ends)});
  return {};
}

}  // namespace

HookTable<Rewrite> slicing_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"sliced_bounds_inside", sliced_bounds_inside},
      {"strided_slice_as_gather", strided_slice_as_gather},
      {"set_value_as_choice", set_value_as_choice},
      {"whole_assignment_as_expand", whole_assignment_as_expand},
      {"backward_slice_by_flip", backward_slice_by_flip},
      {"assigned_bounds_inside", assigned_bounds_inside},
      {"computed_steps_as_gather", computed_steps_as_gather},
      {"computed_index_from_the_front", computed_index_from_the_front},
      {"reversed_bounds_as_empty", reversed_bounds_as_empty},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
