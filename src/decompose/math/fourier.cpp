// Discrete Fourier transforms.

#include <numbers>

#include "decompose/families.h"
#include "decompose/math/complex.h"
#include "decompose/tensors/manipulation.h"
#include "pirkit/support/limits.h"

namespace pirkit {
namespace {

ComplexExpr each_part(ComplexExpr z, FunctionRef<Expr(Expr)> change) {
  return {change(z.real), change(z.imaginary)};
}

/// A product with the matrix of the roots of unity.
Exprs decompose_dft(const OpView& op) {
  const std::int64_t axis = op.integer("axis");
  const DType wide = widest_float(op["real"]);
  const Expr size = dim(op["real"], axis);
  const Expr index = positions(op["real"], axis);
  const Expr angles = cast(index, wide) * (2 * std::numbers::pi / cast(size, wide));
  const Expr turns = unsqueeze(index, {1}) * index % size;
  const Expr cosines = gather(apply("sin", angles + std::numbers::pi / 2), turns);
  const Expr sines = gather(apply("sin", angles), turns);
  ComplexExpr z = each_part({op["real"], op["imag"]},
                            [&](Expr part) { return move_axis(cast(part, wide), axis, -1); });
  z = {matmul(z.real, cosines) + matmul(z.imaginary, sines),
       matmul(z.imaginary, cosines) - matmul(z.real, sines)};
  z = each_part(z, [&](Expr part) { return cast(move_axis(part, -1, axis), op["real"].dtype()); });
  return {z.real, z.imaginary};
}

/// The transform along one axis, not normalised.
ComplexExpr transform(ComplexExpr z, std::int64_t axis, bool forward) {
  if (!forward) {
    const ComplexExpr swapped = transform({z.imaginary, z.real}, axis, true);
    return {swapped.imaginary, swapped.real};
  }
  const Exprs parts =
      z.real.builder().results("pirkit.dft", {z.real, z.imaginary}, {{"axis", z.real.axis(axis)}});
  return {parts[0], parts[1]};
}

ComplexExpr transform_all(ComplexExpr z, const Ints& axes, bool forward) {
  for (const std::int64_t axis : axes)
    z = transform(z, axis, forward);
  return z;
}

/// The half of a real signal's spectrum that the other half mirrors.
ComplexExpr one_side(ComplexExpr z, std::int64_t axis) {
  return each_part(z, [&](Expr part) { return narrow(part, axis, 0, dim(z.real, axis) / 2 + 1); });
}

/// `x` scaled as the op asks, for a transform of `size` elements.
Expr normalized(const OpView& op, Expr x, Expr size) {
  const std::string& mode = op.text("normalization");
  if (mode == "ortho") return x / sqrt(cast(size, x.dtype()));
  if (mode != "forward" && mode != "backward") refuse("its normalization is \"{}\"", mode);
  return (mode == "forward") == op.flag("forward") ? x / cast(size, x.dtype()) : x;
}

Ints transformed_axes(const OpView& op) {
  Ints axes = op.ints("axes");
  if (axes.empty() || axes.size() > limits::kRank) refuse("it has {} axes", axes.size());
  return axes;
}

Exprs decompose_fft(const OpView& op) {
  const ComplexExpr signal = ComplexExpr::of(op["x"]);
  Ints axes = transformed_axes(op);
  const Expr size = size_of_axes(signal.real, axes);
  ComplexExpr z = transform(signal, axes.back(), op.flag("forward"));
  if (op.has("onesided") && op.flag("onesided")) z = one_side(z, axes.back());
  axes.pop_back();
  z = transform_all(z, axes, op.flag("forward"));
  return {each_part(z, [&](Expr part) { return normalized(op, part, size); })};
}

Exprs decompose_fft_to_real(const OpView& op) {
  ExprBuilder& b = op.builder();
  Ints axes = transformed_axes(op);
  const std::int64_t last = axes.back();
  axes.pop_back();
  const ComplexExpr half = transform_all(ComplexExpr::of(op["x"]), axes, op.flag("forward"));

  const Expr size =
      op.integer("last_dim_size") > 0 ? op.index("last_dim_size") : (dim(half.real, last) - 1) * 2;
  const Expr index = b.range(0, size);
  const Expr mirrored = size - index;
  ComplexExpr whole =
      each_part(half, [&](Expr part) { return gather(part, minimum(index, mirrored), last); });
  const Expr signs = cast(where(mirrored < index, -1, 1), half.real.dtype());
  whole.imaginary = whole.imaginary * along_axis(signs, last, half.real.rank());
  const Expr signal = transform(whole, last, op.flag("forward")).real;
  return {normalized(op, signal, size_of_axes(signal, axes) * size)};
}

Exprs decompose_stft(const OpView& op) {
  const Expr x = op["x"];
  const Expr size = op.index("n_fft");
  const Expr frames =
      gather(x, frame_positions(dim(x, -1), size, op.integer("hop_length")), -1) * op["window"];
  ComplexExpr z = transform({frames, full_like(frames, 0)}, -1, true);
  if (op.flag("onesided")) z = one_side(z, -1);
  return {each_part(z, [&](Expr part) {
    return swap_axes(op.flag("normalized") ? part / sqrt(cast(size, x.dtype())) : part, -2, -1);
  })};
}

}  // namespace

RewriteTable fourier_decompositions() {
  return {
      {"dft", decompose_dft},
      {"fft", decompose_fft},
      {"fft_to_real", decompose_fft_to_real},
      {"stft", decompose_stft},
  };
}

}  // namespace pirkit
