#include "targets/paddle2/rewrites.h"

#include <algorithm>
#include <cmath>

#include "decompose/tensors/arrays.h"
#include "decompose/tensors/slicing.h"
#include "targets/program_desc/rewrites/indexing.h"

namespace pirkit::legacy {
namespace {

/// For the ops whose second operand holds places along one axis.
Exprs places_from_the_front(const OpView& op) {
  const std::string_view name = op.def().operands[1].name;
  if (counts_from_the_front(op[name])) return {};
  op.set(
      {name, from_the_front(op[name], dim(op.input(), op.has("axis") ? op.integer("axis") : 0))});
  return {};
}

/// Paddle 2.6 leaves the sizes of the joined elements unwritten.
Exprs joined_sizes_by_a_loop(const OpView& op) {
  return op.is_used("out_index") ? concatenate_in_a_loop(op) : Exprs();
}

/// Whether the bounds go forwards, and in no run start past their end.
bool are_in_order(const SliceBounds& bounds) {
  const std::optional<std::int64_t> start = bounds.start.integer();
  const std::optional<std::int64_t> end = bounds.end.integer();
  if (bounds.step.integer().value_or(0) <= 0) return false;
  if (start == 0) return true;
  if (!start || !end) return false;
  return (*start < 0) == (*end < 0) ? *start <= *end : *end >= kFarBound - 1;
}

/// Gives the op bounds inside their axes that select the same. Going backwards, an end of -1 there
/// means "through the first element".
void move_bounds_inside(const OpView& op, const std::vector<SliceBounds>& all_bounds) {
  IntList starts;
  IntList ends;
  IntList steps;
  for (const SliceBounds& bounds : all_bounds) {
    const Selection selection(op["x"], bounds);
    const Expr start = maximum(selection.first, 0);
    starts.push_back(start);
    ends.push_back(start + selection.span * selection.direction);
    steps.push_back(bounds.step);
  }
  op.set({"starts", op.builder().int_array(starts)});
  op.set({"ends", op.builder().int_array(ends)});
  op.set({op.has("steps") ? "steps" : "strides", op.builder().int_array(steps)});
}

Exprs sliced_bounds_inside(const OpView& op) {
  const std::vector<SliceBounds> all_bounds = bounds_of(op);
  // The legacy op also miscounts from a start beyond the axis.
  const auto is_plain = [&](const SliceBounds& bounds) {
    return are_in_order(bounds) && bounds.start.integer() <= std::abs(op["x"].size(bounds.axis));
  };
  if (!std::ranges::all_of(all_bounds, is_plain)) move_bounds_inside(op, all_bounds);
  return {};
}

Exprs assigned_bounds_inside(const OpView& op) {
  const std::vector<SliceBounds> all_bounds = bounds_of(op);
  if (std::ranges::all_of(all_bounds, are_in_order)) return {};
  // An axis that a number drops must keep one element, and these bounds may select none.
  const Expr values = aligned_values(op);
  if (!op.is("set_value")) {
    op.set({"values", values});
  } else if (op.attr("values").as_array().size() > 1) {
    op.set({"shape", values.dims()});
  }
  op.set({"decrease_axes", Ints{}});
  op.set({"none_axes", Ints{}});
  move_bounds_inside(op, all_bounds);
  return {};
}

/// The kernel is chosen by the result's dtype, and there is none for int8.
Exprs int8_fill_by_shape(const OpView& op) {
  return op.result_type().dtype() == DType::I8 ? decompose(op) : Exprs();
}

}  // namespace

RewriteTable paddle2_rewrites() {
  return {
      {"places_from_the_front", places_from_the_front},
      {"int8_fill_by_shape", int8_fill_by_shape},
      {"joined_sizes_by_a_loop", joined_sizes_by_a_loop},
      {"sliced_bounds_inside", sliced_bounds_inside},
      {"assigned_bounds_inside", assigned_bounds_inside},
  };
}

}  // namespace pirkit::legacy
