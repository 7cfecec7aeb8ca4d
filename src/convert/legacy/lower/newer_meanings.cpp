// What Paddle 3 defines in ops that it shares with Paddle 2, and a legacy op does not.

#include <limits>

#include "convert/legacy/lower/forms.h"
#include "passes/decompose/expression.h"
#include "pirkit/ir/walk.h"

namespace pirkit::legacy {
namespace {

bool takes_floats(const Operation& op) {
  const Value* x = op.num_operands() > 0 ? op.operand(0) : nullptr;
  const TensorType* type = x ? x->type().get_if<TensorType>() : nullptr;
  return type && (type->dtype == DType::F32 || type->dtype == DType::F64);
}

bool is_extremum(const Operation& op) {
  return op.is("pd_op.max") || op.is("pd_op.min") || op.is("pd_op.amax") || op.is("pd_op.amin");
}

/// The legacy ops may pass over a NaN. A sum of magnitudes is NaN just where they meet one.
Value* extremum_or_nan(OpBuilder& b, const Operation& op) {
  const Expr extremum(b, remake(b, op, op.operands().to_vector()).front());
  const Expr magnitudes = Expr(b, op.operand(0)).apply("abs");
  const Expr total =
      op.has_attr("axis")
          ? magnitudes.reduce("sum", op.attr("axis").as_ints(), op.attr("keepdim").as_bool())
          : magnitudes.with("sum", {op.operand(1)}, {{"keepdim", op.attr("keepdim")}});
  return total.with("greater_equal", {total.constant(0)}).with("where", {extremum, total});
}

/// The legacy cast cuts bits off, so they are rounded away first, by Veltkamp's splitting.
Value* cast_to_nearest_bf16(OpBuilder& b, const Operation& op) {
  const Expr x = Expr(b, op.operand(0)).cast(DType::F32);
  const Expr size = x.apply("abs");
  // The splitting must not overflow.
  const Expr is_large = size > 0x1p100;
  const Expr small = where(is_large, x * 0x1p-20, x);
  const Expr spread = small * small.constant(0x1p16 + 1);
  const Expr head = spread - (spread - small);
  const Expr rounded = where(is_large, head * 0x1p20, head);
  const Expr is_finite = size < std::numeric_limits<double>::infinity();
  return settled({where(is_finite, rounded, x).cast(DType::BF16)}).front();
}

}  // namespace

void spell_out_newer_meanings(Program& program) {
  Obstacles obstacles;
  walk(program, [&](Operation& op) {
    if (!takes_floats(op)) return;
    const bool is_to_bf16 = op.is("pd_op.cast") && op.attr("dtype").as_dtype() == DType::BF16;
    if (!is_to_bf16 && !is_extremum(op)) return;
    obstacles.attempt(op, [&] {
      OpBuilder b(op);
      op.replace_with({is_to_bf16 ? cast_to_nearest_bf16(b, op) : extremum_or_nan(b, op)});
    });
  });
  obstacles.throw_if_any("convert for Paddle 2");
}

}  // namespace pirkit::legacy
