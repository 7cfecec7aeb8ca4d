// Arithmetic, casts and changes of shape that Paddle-Lite computes otherwise than Paddle does.

#include <algorithm>

#include "decompose/forms.h"
#include "decompose/tensors/scatter.h"
#include "passes/sizes.h"
#include "targets/lite/rewrites.h"

namespace pirkit::legacy {
namespace {

/// Paddle-Lite calls floats equal that are within 1e-8, and infinities unequal.
Exprs float_equality_by_order(const OpView& op) {
  if (!is_float(op["x"].dtype())) return {};
  return {op.is("equal") ? op["x"] == op["y"] : op["x"] != op["y"]};
}

/// Paddle-Lite's logical ops do not broadcast, and its arithmetic does.
Exprs logic_as_arithmetic(const OpView& op) {
  if (have_one_shape(op["x"], op["y"])) return {};
  const Expr first = to_index(op["x"]);
  const Expr count = first + to_index(op["y"]);
  return {op.is("logical_xor") ? count == 1 : count > (op.is("logical_and") ? 1 : 0)};
}

/// Paddle-Lite broadcasts to the larger of two sizes. So it would invent a row where a selection,
/// such as a detector's boxes, turns out empty.
Exprs selection_without_broadcast(const OpView& op) {
  const Expr x = op["x"];
  const Expr y = op["y"];
  const bool has_selection = is_sized_by_data(x.value()) || is_sized_by_data(y.value());
  return has_selection && !have_one_shape(x, y) ? with_operands_broadcast(op) : Exprs();
}

Exprs float_remainder_by_floor(const OpView& op) {
  const Expr x = op["x"];
  return is_float(x.dtype()) ? Exprs{x - floor(x / op["y"]) * op["y"]} : Exprs();
}

/// For a kernel that rounds towards zero: what is divided is first made a multiple.
Exprs quotient_rounded_down(const OpView& op) {
  const Expr x = op["x"];
  const Expr y = op["y"];
  return {is_float(x.dtype()) ? floor(x / y) : (x - x % y) / y};
}

/// Paddle-Lite casts among float32 and the two common integers, and to and from uint8 by float32.
Exprs cast_among_common_dtypes(const OpView& op) {
  const Expr x = op["x"];
  const DType dtype = op.dtype("dtype");
  if (dtype != DType::F32 && dtype != DType::I32 && dtype != DType::I64 && dtype != DType::U8) {
    refuse("Paddle-Lite does not cast to {}", long_name(dtype));
  }
  const bool is_direct = dtype == DType::F32 || x.dtype() == DType::F32 ||
                         (dtype != DType::U8 && x.dtype() != DType::U8);
  return is_direct ? Exprs() : op.remake(apply("cast", x, {{"dtype", DType::F32}}));
}

/// Paddle-Lite's Python API gives the first element of an output of bools for all of them. As uint8
/// the output has the same bytes.
Exprs bools_fetched_as_bytes(const OpView& op) {
  if (!op["x"].has_rank() || op["x"].dtype() != DType::Bool) return {};
  op.set({"x", cast(op["x"], DType::U8)});
  op.operation().result()->set_type(op["x"].type());
  return {};
}

/// Paddle-Lite empties the array that it joins.
Exprs joining_a_copy(const OpView& op) {
  Value* array = op["x"].value();
  const Operation* source = array->defining_op();
  if (array->sole_user() && source && source->block() == op.operation().block()) return {};
  op.operation().set_operand(
      0, op.builder().ops().op("assign_array", {array}, {}, {array->type()}).result());
  return {};
}

/// Where the result has rank 0, Paddle-Lite needs an axis to keep.
Exprs gather_nd_of_one_element(const OpView& op) {
  if (op.result_type().rank() > 0) return {};
  return {to_scalar(op.remake({{"index", unsqueeze(op["index"], {0})}}).front())};
}

/// Paddle-Lite scatters only whole rows, by one coordinate.
Exprs scatter_of_rows(const OpView& op) {
  const Expr x = op["x"];
  if (op["index"].rank() == 2 && op["index"].size(-1) == 1 && x.rank() > 1) return {};
  return {scatter_as_rows(x, op["index"], op["updates"], [&](Expr all, Expr rows, Expr updates) {
    const Ints added = all.rank() == 1 ? Ints{1} : Ints{};
    return squeeze(
        scatter_rows(unsqueeze(all, added), rows, unsqueeze(updates, added), Combine::Add), added);
  })};
}

/// Paddle-Lite leaves the result unwritten above rank 4.
Exprs reduction_in_low_rank(const OpView& op) {
  const Expr x = op["x"];
  if (x.rank() <= 4) return {};
  const Ints axes =
      axes_or_all(x, op.has("reduce_all") && op.flag("reduce_all") ? Ints{} : op.ints("axis"));
  const Ints kept = other_axes(x, axes);
  Ints order = kept;
  order.insert(order.end(), axes.begin(), axes.end());
  const Expr rows = reshape(transpose(x, order), {size_of_axes(x, kept), -1});
  Exprs sizes;
  for (const std::int64_t axis : op.flag("keepdim") ? axes_between(0, x.rank()) : kept) {
    sizes.push_back(std::ranges::count(axes, axis) > 0 ? op.builder().index(1) : dim(x, axis));
  }
  return {reshape(op.remake(rows, {{"axis", Ints{1}}}).front(), sizes)};
}

/// Among equals Paddle-Lite finds the last, and Paddle the first.
Exprs argmax_from_the_end(const OpView& op) {
  const std::int64_t axis = op.integer("axis");
  const Expr last = op.remake(flip(op["x"], {axis})).front();
  return {dim(op["x"], axis) - 1 - last};
}

/// Numbers in the opposite order. No integer overflows, as the least would if it were negated.
Expr reversed_order(Expr x) {
  if (is_float(x.dtype())) return -x;
  return -1 - (size_of(x.dtype()) < size_of(DType::I32) ? cast(x, DType::I32) : x);
}

Exprs argmin_as_argmax(const OpView& op) {
  return op.remake_as("argmax", {{"x", reversed_order(op["x"])}});
}

Exprs smallest_as_largest(const OpView& op) {
  if (op.flag("largest")) return {};
  const Exprs found = op.remake(reversed_order(op["x"]), {{"largest", true}});
  return {reversed_order(found[0]), found[1]};
}

Exprs stack_of_scalars(const OpView& op) {
  if (op.result_type().rank() != 1) return {};
  Exprs parts = op.list("x");
  std::ranges::transform(parts, parts.begin(), flatten);
  return {concat(parts, 0)};
}

Exprs scalar_drawn_as_vector(const OpView& op) {
  if (op.result_type().rank() > 0) return {};
  return {to_scalar(op.remake({{"shape", Ints{1}}}).front())};
}

Exprs static_shape(const OpView& op) {
  return op.input().rank() > 0 ? Exprs() : Exprs{shape_of(op.input())};
}

/// Paddle-Lite takes a transpose between two reshapes for a shuffle of channels once it swaps the
/// axes 1 and 2, whatever else the three do.
Exprs apart_unless_a_channel_shuffle(const OpView& op) {
  const Expr x = op["x"];
  const Ints order = op.ints("perm");
  const std::optional<OpView> before = producer(x, {"reshape"});
  const Operation* after = op.operation().result()->sole_user();
  if (!before || x.rank() < 5 || order.size() < 5 || order[1] != 2 || order[2] != 1) return {};
  if (!after || !after->is("pd_op.reshape")) return {};
  const Ints& image = (*before)["x"].dims();
  const Ints regrouped = {x.size(0), x.size(1) * x.size(2), x.size(3), x.size(4)};
  if (order == Ints{0, 2, 1, 3, 4} && image == regrouped && image == after->result()->dims())
    return {};
  return op.remake(kept_apart(x));
}

}  // namespace

RewriteTable lite_tensor_rewrites() {
  return {
      {"apart_unless_a_channel_shuffle", apart_unless_a_channel_shuffle},
      {"float_equality_by_order", float_equality_by_order},
      {"selection_without_broadcast", selection_without_broadcast},
      {"logic_as_arithmetic", logic_as_arithmetic},
      {"float_remainder_by_floor", float_remainder_by_floor},
      {"quotient_rounded_down", quotient_rounded_down},
      {"cast_among_common_dtypes", cast_among_common_dtypes},
      {"bools_fetched_as_bytes", bools_fetched_as_bytes},
      {"joining_a_copy", joining_a_copy},
      {"gather_nd_of_one_element", gather_nd_of_one_element},
      {"scatter_of_rows", scatter_of_rows},
      {"reduction_in_low_rank", reduction_in_low_rank},
      {"argmax_from_the_end", argmax_from_the_end},
      {"argmin_as_argmax", argmin_as_argmax},
      {"smallest_as_largest", smallest_as_largest},
      {"stack_of_scalars", stack_of_scalars},
      {"scalar_drawn_as_vector", scalar_drawn_as_vector},
      {"static_shape", static_shape},
  };
}

}  // namespace pirkit::legacy
