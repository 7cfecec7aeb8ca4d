// Tensors made from numbers and sizes.

#include "decompose/math/random.h"
#include "pirkit/ops/constants.h"
#include "targets/onnx/hooks.h"

namespace pirkit::onnx {
namespace {

/// A larger `full` is made when the model runs, so that the file stays small.
constexpr std::int64_t kLargestStoredFill = 1 << 10;

Expr filled(Graph& g, Expr sizes, Expr value) {
  if (sizes.size(0) == 0) return value;
  // Several runtimes misread the value of a ConstantOfShape in other dtypes.
  const bool is_common =
      value.dtype() == DType::F32 || value.dtype() == DType::I32 || value.dtype() == DType::I64;
  if (!value.real() || !is_common) return g.node("Expand", {value, sizes});
  Context& context = value.builder().context();
  const Attribute number = is_float(value.dtype()) ? context.attribute(*value.real())
                                                   : context.attribute(*value.integer());
  return g.node("ConstantOfShape", {sizes},
                {{"value", context.attribute(Scalar{value.dtype(), number})}});
}

/// It becomes an initializer in the end.
Exprs lower_literal(Graph& /*g*/, const OpView& op) {
  if (!literal_tensor(op.operation().result())) refuse("its values do not fit its shape");
  return {};
}

Exprs lower_full(Graph& g, const OpView& op) {
  if (element_count(op.ints("shape")).value_or(kEnd) <= kLargestStoredFill) return {};
  if (!g.form(op.builder().context(), "ConstantOfShape")) return lower_literal(g, op);
  return {filled(g, op.int_list("shape"), op.scalar("value", op.dtype("dtype")))};
}

Exprs lower_full_with_tensor(Graph& g, const OpView& op) {
  return {filled(g, op.int_list("shape"), op.scalar("value", op.dtype("dtype")))};
}

Exprs lower_arange(Graph& g, const OpView& op) {
  const DType dtype = op.dtype("dtype");
  const DType working = is_float(dtype) && size_of(dtype) < 4 ? DType::F32 : dtype;
  const Expr start = op.scalar("start", working);
  const Expr end = op.scalar("end", working);
  const Expr step = op.scalar("step", working);
  if (is_integer(dtype) || step.real() == 1.0 || !g.quirks().miscounts_float_ranges) {
    return {cast(assume(g.node("Range", {start, end, step}), {kDynamic}), dtype)};
  }
  const Expr steps = op.builder().range(0, to_index(ceil((end - start) / step)));
  return {cast(cast(steps, working) * step + start, dtype)};
}

/// The numbers follow Paddle's distribution, but no seed gives Paddle's.
Exprs lower_random(Graph& g, const OpView& op) {
  const bool is_uniform = op.is("uniform");
  const DType dtype = op.dtype("dtype");
  if (!is_standard_draw(op)) refuse("its numbers have to be scaled");
  std::vector<Setting> attributes = {{"dtype", dtype}};
  if (op.integer("seed") != 0) attributes.push_back({"seed", op.real("seed")});
  return {g.node(is_uniform ? "RandomUniformLike" : "RandomNormalLike",
                 {op.builder().full(op.int_list("shape"), 0, dtype)}, attributes)};
}

}  // namespace

HookTable<Lowering> creation_lowerings() {
  return {
      {"full", lower_full},       {"full_with_tensor", lower_full_with_tensor},
      {"literal", lower_literal}, {"arange", lower_arange},
      {"random", lower_random},
  };
}

}  // namespace pirkit::onnx
