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
  bool grows = false;
  for (std::int64_t axis = -rank; axis < 0; ++axis) {
    grows = grows || (dim_of(x, axis) == 1 && dim_of(y, axis) != 1);
  }
  if (!grows) return {};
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

/// oneDNN's pad reads its widths as those of `pad3d`.
Values float_pad_decomposed(OpBuilder& b, Operation& op) {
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
      {"dividend_expanded", dividend_expanded},
      {"lone_element_by_gather", lone_element_by_gather},
      {"vectors_as_dot", vectors_as_dot},
      {"with_every_section", with_every_section},
      {"float_pad_decomposed", float_pad_decomposed},
      {"magnitude_from_parts", magnitude_from_parts},
  });
  return kHooks;
}

}  // namespace pirkit::versions
