// Casts, of which each runtime has fewer than Paddle, or other ones.

#include <algorithm>
#include <array>

#include "convert/legacy/lower/forms.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

Values cast_to_bool_by_comparison(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const DType dtype = op.result()->dtype();
  if (x.dtype() == dtype) return {x};
  if (dtype == DType::Bool) return {x.with("not_equal", {x.constant(0)})};
  return {};
}

/// From a wider integer Paddle keeps the low bits, and the runtimes take the nearest value.
Values wrapped_before_narrowing(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const DType dtype = op.result()->dtype();
  const bool narrows = is_integer(x.dtype()) && is_integer(dtype) && size_of(dtype) <= 2;
  if (!narrows || x.dtype() == dtype || is_settled(op)) return {};
  const double count = 1 << (8 * size_of(dtype));
  const double least = dtype == DType::U8 || dtype == DType::U16 ? 0 : -count / 2;
  const Expr wide = size_of(x.dtype()) <= 2 ? x.cast(DType::I32) : x;
  const Expr wrapped = (wide - least).with("remainder", {wide.constant(count)}) + least;
  return settled({wrapped.cast(dtype)});
}

/// Paddle-Lite casts among float32 and the two common integers, and to and from uint8 by float32.
Values cast_among_common_dtypes(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const DType dtype = op.result()->dtype();
  if (dtype != DType::F32 && dtype != DType::I32 && dtype != DType::I64 && dtype != DType::U8) {
    refuse("Paddle-Lite does not cast to {}", long_name(dtype));
  }
  const bool is_direct = dtype == DType::F32 || x.dtype() == DType::F32 ||
                         (dtype != DType::U8 && x.dtype() != DType::U8);
  return is_direct ? Values() : Values{x.cast(DType::F32).cast(dtype)};
}

/// Paddle-Lite's Python API gives the first element of an output of bools for all of them. As
/// uint8 the output has the same bytes.
Values bools_fetched_as_bytes(OpBuilder& b, Operation& op) {
  const TensorType* type = op.operand(0)->type().get_if<TensorType>();
  if (type && type->dtype == DType::Bool) {
    op.set_operand(0, Expr(b, op.operand(0)).cast(DType::U8));
    op.result()->set_type(op.operand(0)->type());
  }
  return {};
}

Values rounded_to_bf16_already(OpBuilder&, Operation& op) {
  if (op.result()->dtype() == DType::BF16 && !is_settled(op)) {
    refuse("OpenVINO does not cast to bfloat16 as Paddle does");
  }
  return {};
}

}  // namespace

HookTable<Rewrite> cast_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"cast_to_bool_by_comparison", cast_to_bool_by_comparison},
      {"wrapped_before_narrowing", wrapped_before_narrowing},
      {"cast_among_common_dtypes", cast_among_common_dtypes},
      {"bools_fetched_as_bytes", bools_fetched_as_bytes},
      {"rounded_to_bf16_already", rounded_to_bf16_already},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
