#include "passes/decompose/roundings.h"

#include "passes/decompose/sizes.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// The binary op `name` on `x` and a number.
Value* with(OpBuilder& b, std::string_view name, Value* x, double number) {
  return b.value(name, {x, b.scalar(x->dtype(), number)});
}

/// 1 where `x` and `number` compare so, else 0.
Value* indicator(OpBuilder& b, std::string_view comparison, Value* x, double number) {
  return cast_to(b, with(b, comparison, x, number), x->dtype());
}

Value* fraction_of(OpBuilder& b, Value* x) {
  return b.value("subtract", {x, b.value("floor", {x})});
}

Value* with_sign_of(OpBuilder& b, Value* size, Value* x) {
  return b.value("multiply", {size, b.value("sign", {x})});
}

constexpr double kLargestF16 = 65504;
constexpr double kSmallestNormalF16 = 0x1p-14;
constexpr double kSmallestF16 = 0x1p-24;

/// Rounds f32 values that are not negative to the precision of f16, by adding something so large
/// that the other bits fall off, and taking it away again (Veltkamp's splitting).
Value* nearest_f16(OpBuilder& b, Value* size) {
  constexpr double kSubnormalOffset = 0.75;  // The spacing of f32 there is the smallest f16.
  Value* is_subnormal = with(b, "less_than", size, kSmallestNormalF16);
  Value* scaled = with(b, "multiply", size, 0x1p13 + 1);
  Value* sum = b.value("where", {is_subnormal, with(b, "add", size, kSubnormalOffset), scaled});
  Value* offset =
      b.value("full_like", {size}, {{"value", kSubnormalOffset}, {"dtype", DType::F32}});
  offset = b.value("where", {is_subnormal, offset, b.value("subtract", {scaled, size})});
  return b.value("subtract", {sum, offset});
}

/// `rounded` with the sign of `x`, which an f16 holds exactly; an infinity where `fits` is false.
Value* exactly_as_f16(OpBuilder& b, Value* x, Value* rounded, Value* fits) {
  Value* chosen =
      b.value("where", {fits, with_sign_of(b, rounded, x), with(b, "multiply", x, 0x1p120)});
  return cast_to(b, chosen, DType::F16);
}

/// The sizes of the sampled axes, in the order in which a grid has its coordinates.
Value* sampled_sizes(OpBuilder& b, Value* x, DType dtype) {
  std::vector<Value*> sizes;
  for (std::int64_t axis = x->rank() - 1; axis >= 2; --axis) {
    sizes.push_back(size_of_axes(b, x, {axis}));
  }
  return cast_to(b, b.value("concat", {b.combine(sizes)}, {{"axis", 0}}), dtype);
}

/// Folds `position` back and forth into [0, span].
Value* reflected(OpBuilder& b, Value* position, Value* span) {
  Value* period = with(b, "maximum", with(b, "multiply", span, 2), 1);
  Value* distance = b.value("abs", {position});
  Value* periods = b.value("floor", {b.value("divide", {distance, period})});
  Value* rest = b.value("subtract", {distance, b.value("multiply", {periods, period})});
  return b.value("minimum", {rest, b.value("subtract", {period, rest})});
}

/// The grid in pixels, by the kernel's own steps, so that it meets a half where the kernel does.
Value* grid_in_pixels(OpBuilder& b, const Operation& op, Value* sizes, Value* last) {
  const bool aligns_corners = op.attr("align_corners").as_bool();
  const std::string& padding = op.attr("padding_mode").as_string();
  Value* span = aligns_corners ? last : sizes;
  Value* position =
      b.value("multiply", {with(b, "add", op.operand(1), 1), with(b, "multiply", span, 0.5)});
  if (!aligns_corners) position = with(b, "subtract", position, 0.5);
  if (padding == "zeros") return position;

  if (padding == "reflection" && aligns_corners) {
    position = reflected(b, position, span);
  } else if (padding == "reflection") {
    position = with(b, "subtract", reflected(b, with(b, "add", position, 0.5), span), 0.5);
  } else if (padding != "border") {
    refuse("its padding mode is unknown");
  }
  return b.value("minimum", {with(b, "maximum", position, 0), last});
}

}  // namespace

// It compares the fraction, which is exact, where floor(size + 0.5) would round twice.
Value* round_to_whole(OpBuilder& b, Value* x, Halves halves) {
  Value* size = b.value("abs", {x});
  Value* whole = b.value("floor", {size});
  Value* fraction = b.value("subtract", {size, whole});
  const bool to_even = halves == Halves::ToEven;
  Value* step = indicator(b, to_even ? "greater_than" : "greater_equal", fraction, 0.5);
  if (to_even) {
    Value* is_odd =
        indicator(b, "greater_than", fraction_of(b, with(b, "multiply", whole, 0.5)), 0);
    // `equal` is no use here: Paddle lets floats differ by 1e-8.
    Value* reaches_half = indicator(b, "greater_equal", fraction, 0.5);
    step = b.value("maximum", {step, b.value("multiply", {reaches_half, is_odd})});
  }
  return with_sign_of(b, b.value("add", {whole, step}), x);
}

bool casts_on_cpu_to(const Operation& op, DType narrow) {
  if (!op.is("pd_op.cast")) return false;
  const auto* dtype = op.find_attr("dtype").get_if<DType>();
  if (!dtype || *dtype != narrow) return false;
  if (op.num_operands() != 1 || op.num_results() != 1 || !op.operand(0)) return false;
  const auto* from = op.operand(0)->type().get_if<TensorType>();
  if (!from || from->dtype == narrow || size_of(from->dtype) < 2 || is_complex(from->dtype)) {
    return false;
  }
  for (const Use& use : op.result()->uses()) {
    const Operation& user = use.user();
    if (!user.is("pd_op.cast") && !user.is("pd_op.fetch")) return false;
  }
  return true;
}

Value* cast_to_nearest_f16(OpBuilder& b, Value* x) {
  x = cast_to(b, x, DType::F32);
  Value* size = b.value("abs", {x});
  Value* rounded = nearest_f16(b, size);
  return exactly_as_f16(b, x, rounded, with(b, "less_equal", rounded, kLargestF16));
}

Value* cast_to_f16_toward_zero(OpBuilder& b, Value* x) {
  x = cast_to(b, x, DType::F32);
  Value* size = b.value("abs", {x});
  Value* nearest = nearest_f16(b, size);
  // More than half of the way to the f16 below, and no further than that.
  Value* step = with(b, "maximum", with(b, "multiply", nearest, 0x1p-11), kSmallestF16);
  Value* below = nearest_f16(b, b.value("subtract", {nearest, step}));
  Value* rounded = b.value("where", {b.value("greater_than", {nearest, size}), below, nearest});
  return exactly_as_f16(b, x, rounded, with(b, "less_equal", size, kLargestF16));
}

Value* sample_nearest(OpBuilder& b, const Operation& op, Halves halves) {
  Value* x = op.operand(0);
  if (x->rank() != 4 && x->rank() != 5) refuse("it samples {}", to_string(x->type()));
  Value* sizes = sampled_sizes(b, x, op.operand(1)->dtype());
  Value* last = with(b, "subtract", sizes, 1);
  Value* position = grid_in_pixels(b, op, sizes, last);
  Value* pixel = round_to_whole(b, position, halves);
  if (halves == Halves::AwayFromZero && x->rank() == 5) {
    // For volumes, those releases test the bounds before they round.
    Value* is_outside = b.value("logical_or", {with(b, "less_than", position, 0),
                                               b.value("greater_than", {position, last})});
    Value* outside = b.value("full_like", {pixel}, {{"value", -2}, {"dtype", pixel->dtype()}});
    pixel = b.value("where", {is_outside, outside, pixel});
  }
  // The new grid points a quarter of a pixel inward of each centre, far from any half or bound.
  Value* inward = b.value("sign", {b.value("subtract", {with(b, "multiply", last, 0.5), pixel})});
  Value* aim = b.value("add", {pixel, with(b, "multiply", inward, 0.25)});
  Value* doubled = with(b, "add", with(b, "multiply", aim, 2), 1);
  Value* grid = with(b, "subtract", b.value("divide", {doubled, sizes}), 1);
  return b.value("grid_sample", {x, grid},
                 {{"mode", "nearest"}, {"padding_mode", "zeros"}, {"align_corners", false}});
}

}  // namespace pirkit
