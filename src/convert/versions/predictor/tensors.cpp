// Arithmetic and changes of shape that go wrong in the predictor.

#include <algorithm>
#include <array>
#include <numeric>

#include "convert/versions/predictor/workarounds.h"
#include "passes/decompose/expression.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/registry.h"

namespace pirkit::versions {
namespace {

bool is_f32(const Value* value) {
  return value->type().is<TensorType>() && value->dtype() == DType::F32;
}

/// The predictor fuses a transpose with the change of shape after it, and declares the fused op
/// with the shape of the transpose. A list or a region that takes the result rejects that. There is
/// no fusion unless the shape is a literal.
Values unfused_from_transpose(OpBuilder& b, Operation& op) {
  Value* shape = op.operand(1);
  if (!defined_by(op.operand(0), "pd_op.transpose") || !defined_by(shape, "pd_op.full_int_array")) {
    return {};
  }
  for (const Use& use : op.result()->uses()) {
    if (use.user().dialect() == "pd_op" && use.user().num_regions() == 0) continue;
    op.set_operand(1, b.value("assign", {shape}));
    break;
  }
  return {};
}

/// Paddle 2 puts such a scale before each output, and oneDNN's fails on an empty tensor.
Values idle_scale_as_copy(OpBuilder& b, Operation& op) {
  const bool is_idle = constant_double(op.operand(1)) == 1 && op.attr("bias").as_double() == 0;
  return is_idle && is_f32(op.operand(0)) ? Values{b.value("assign", {op.operand(0)})} : Values();
}

/// A fusion reads the bias as an f32, whatever its width. The kernel rounds it to one anyway.
Values with_f32_bias(OpBuilder& b, Operation& op) {
  if (is_f32(op.operand(0))) {
    op.set_attr("bias", b.context().attribute(static_cast<float>(op.attr("bias").as_double())));
  }
  return {};
}

/// oneDNN ignores the dtype that is asked for.
Values cast_before_summing(OpBuilder& b, Operation& op) {
  if (!is_f32(op.operand(0)) || is_f32(op.result())) return {};
  return remake_on(Expr(b, op.operand(0)).cast(op.result()->dtype()), op);
}

/// oneDNN cannot flatten a tensor of rank 0.
Values scalar_unsqueezed(OpBuilder& b, Operation& op) {
  if (!is_f32(op.operand(0)) || op.operand(0)->rank() != 0) return {};
  return {Expr(b, op.operand(0)).unsqueeze({0})};
}

/// oneDNN leaves the result unset where a transposed factor has an inner size of 1.
Values outer_product_as_multiply(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  const bool transposes_x = op.attr("transpose_x").as_bool();
  const bool transposes_y = op.attr("transpose_y").as_bool();
  if (!is_f32(x) || x.rank() < 2 || y.rank() < 2 || !(transposes_x || transposes_y)) return {};
  if (x.dim(transposes_x ? -2 : -1) != 1 && y.dim(transposes_y ? -1 : -2) != 1) return {};
  const Expr column = transposes_x ? x.move_axis(-1, -2) : x;
  return {column * (transposes_y ? y.move_axis(-1, -2) : y)};
}

/// The gradient of a matrix with one column is such a product.
Values gradient_as_products(OpBuilder& b, Operation& op) {
  const auto is_matrix = [](const Value* value) { return is_f32(value) && value->rank() == 2; };
  const bool is_plain = !op.attr("transpose_x").as_bool() && !op.attr("transpose_y").as_bool();
  if (!is_plain || !std::ranges::all_of(op.operands(), is_matrix)) return {};
  Value* gradient = operand(op, "out_grad");
  if (std::ranges::count(gradient->dims(), 1) == 0) return {};
  Values results(2);
  if (op.result(0)->has_uses()) {
    results[0] = b.value("matmul", {gradient, operand(op, "y")}, {{"transpose_y", true}});
  }
  if (op.result(1)->has_uses()) {
    results[1] = b.value("matmul", {operand(op, "x"), gradient}, {{"transpose_x", true}});
  }
  return results;
}

/// Whether `result` has more axes than `operand`, or may be larger along one of size 1.
bool grows(const Value& operand, const Value& result) {
  if (operand.rank() != result.rank()) return true;
  const auto keeps = [](std::int64_t from, std::int64_t to) { return from != 1 || to == 1; };
  return !std::ranges::equal(operand.dims(), result.dims(), keeps);
}

/// The predictor fuses a sum into the layer before it, and gives it the shape of that layer.
Values unfused_from_smaller_layer(OpBuilder& b, Operation& op) {
  for (std::size_t i = 0; i < op.num_operands(); ++i) {
    Value* term = op.operand(i);
    if (!is_f32(term) || !term->defining_op() || !runs_in_onednn(*term->defining_op())) continue;
    if (definition(*term->defining_op())->find_clause("linear") && grows(*term, *op.result())) {
      op.set_operand(i, b.value("assign", {term}));
    }
  }
  return {};
}

/// The predictor fuses a product and a sum into a layer that remembers where its weight is. A
/// weight that a loop makes is gone by the next trip.
Values unfused_from_passing_weight(OpBuilder& b, Operation& op) {
  for (std::size_t i = 0; i < op.num_operands(); ++i) {
    const Operation* product = defined_by(op.operand(i), "pd_op.matmul");
    const Value* weight = product ? product->operand(1) : nullptr;
    if (weight && is_f32(weight) && weight->rank() == 2 && weight->block()->parent_op()) {
      op.set_operand(i, b.value("assign", {op.operand(i)}));
    }
  }
  return {};
}

/// oneDNN broadcasts only the second operand, and the predictor swaps the two to suit it.
Values dividend_expanded(OpBuilder& b, Operation& op) {
  if (!is_f32(op.operand(0)) || !is_f32(op.operand(1))) return {};
  if (defined_by(op.operand(0), "pd_op.expand")) return {};
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  const std::int64_t rank = std::max(x.rank(), y.rank());
  const auto dim_of = [](Expr of, std::int64_t axis) {
    return -axis > of.rank() ? 1 : of.dim(axis);
  };
  bool is_broadcast = false;
  for (std::int64_t axis = -rank; axis < 0; ++axis) {
    is_broadcast = is_broadcast || (dim_of(x, axis) == 1 && dim_of(y, axis) != 1);
  }
  if (!is_broadcast) return {};
  std::vector<Expr> sizes;
  for (std::int64_t axis = -rank; axis < 0; ++axis) {
    const Expr own = -axis > x.rank() ? size_literal(b, 1) : x.size(axis);
    sizes.push_back(-axis > y.rank() ? own : broadcast_size(own, y.size(axis)));
  }
  op.set_operand(0, x.with("expand", {array_of(b, sizes)}));
  return {};
}

/// oneDNN's slice gives shape [1] for rank 0.
Values lone_element_by_gather(OpBuilder& b, Operation& op) {
  if (!is_f32(op.operand(0)) || op.result()->rank() != 0) return {};
  const Expr kept(b, remake_on(Expr(b, op.operand(0)), op, {{"decrease_axis", Ints{}}}).front());
  return {kept.reshape(Ints{1}).gather(0, size_literal(b, 0))};
}

/// So does its product of two vectors.
Values vectors_as_dot(OpBuilder& b, Operation& op) {
  if (!is_f32(op.operand(0)) || op.result()->rank() != 0) return {};
  return {b.value("dot", op.operands())};
}

/// oneDNN takes a size of -1 as it stands, and misplaces the parts after it.
Values with_every_section(OpBuilder& b, Operation& op) {
  const Ints sections = constant_ints(op.operand(1)).value_or(Ints());
  const std::optional<std::int64_t> axis = constant_int(op.operand(2));
  const auto open = std::ranges::find(sections, -1);
  if (!axis || open == sections.end() || open + 1 == sections.end()) return {};
  const Expr x(b, op.operand(0));
  const std::int64_t others = std::accumulate(sections.begin(), sections.end(), std::int64_t{1});
  std::vector<Expr> sizes;
  for (const std::int64_t size : sections) {
    sizes.push_back(size == -1 ? x.size(*axis) - size_literal(b, others) : size_literal(b, size));
  }
  op.set_operand(1, array_of(b, sizes));
  return {};
}

/// oneDNN's pad reads its widths as those of `pad3d`, and its `round` takes halves to even.
Values decomposed_for_f32(OpBuilder& b, Operation& op) {
  return is_f32(op.operand(0)) ? find_decomposition(*definition(op))(b, op) : Values();
}

/// The predictor ends the process at the `abs` of a complex tensor.
Values magnitude_from_parts(OpBuilder& b, Operation& op) {
  if (!op.operand(0)->type().is<TensorType>() || !is_complex(op.operand(0)->dtype())) return {};
  const Expr parts = Expr(b, op.operand(0)).apply("as_real");
  return {(parts * parts).reduce("sum", {-1}, false).apply("sqrt")};
}

}  // namespace

HookTable<Workaround> tensor_workarounds() {
  static constexpr auto kHooks = std::to_array<Hook<Workaround>>({
      {"unfused_from_transpose", unfused_from_transpose},
      {"idle_scale_as_copy", idle_scale_as_copy},
      {"with_f32_bias", with_f32_bias},
      {"cast_before_summing", cast_before_summing},
      {"scalar_unsqueezed", scalar_unsqueezed},
      {"outer_product_as_multiply", outer_product_as_multiply},
      {"gradient_as_products", gradient_as_products},
      {"unfused_from_smaller_layer", unfused_from_smaller_layer},
      {"unfused_from_passing_weight", unfused_from_passing_weight},
      {"dividend_expanded", dividend_expanded},
      {"lone_element_by_gather", lone_element_by_gather},
      {"vectors_as_dot", vectors_as_dot},
      {"with_every_section", with_every_section},
      {"decomposed_for_f32", decomposed_for_f32},
      {"magnitude_from_parts", magnitude_from_parts},
  });
  return kHooks;
}

}  // namespace pirkit::versions
