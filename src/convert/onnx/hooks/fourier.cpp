// Discrete Fourier transforms.

#include <array>
#include <bit>
#include <numbers>

#include "convert/onnx/hooks/axes.h"
#include "convert/onnx/hooks/manipulation.h"

namespace pirkit::onnx {
namespace {

ComplexTerm each_part(ComplexTerm z, FunctionRef<Term(Term)> change) {
  return {change(z.real), change(z.imaginary)};
}

ComplexTerm by_dft_node(ComplexTerm z, std::int64_t axis) {
  Graph& g = z.real.graph();
  // The first axis of a DFT is its batch.
  const Ints added = axis == 0 ? Ints{0} : Ints{};
  const std::int64_t signal_axis = axis + std::ssize(added);
  const Term pairs = unsqueeze(stack({z.real, z.imaginary}, -1), added);
  const Term spectrum = g.opset() >= 20 ? g.op("DFT", {pairs, Term(), signal_axis})
                                        : apply("DFT", pairs, {{"axis", signal_axis}});
  const Term parts = squeeze(assume(spectrum, Ints(pairs.dims())), added);
  return {gather(parts, 0, -1), gather(parts, 1, -1)};
}

ComplexTerm by_matrix(ComplexTerm z, std::int64_t axis) {
  const Term size = dim(z.real, axis);
  const Term index = positions(z.real, axis);
  const Term angles = cast(index, DType::F64) * (2 * std::numbers::pi / cast(size, DType::F64));
  const Term turns = unsqueeze(index, {1}) * index % size;
  const Term cosines = gather(apply("Sin", angles + std::numbers::pi / 2), turns);
  const Term sines = gather(apply("Sin", angles), turns);
  z = each_part(z, [&](Term part) { return move_axis(part, axis, -1); });
  z = {matmul(z.real, cosines) + matmul(z.imaginary, sines),
       matmul(z.imaginary, cosines) - matmul(z.real, sines)};
  return each_part(z, [&](Term part) { return move_axis(part, -1, axis); });
}

/// The transform along one axis, not normalised.
ComplexTerm transform(ComplexTerm z, std::int64_t axis, bool forward) {
  if (!forward) {
    const ComplexTerm swapped = transform({z.imaginary, z.real}, axis, true);
    return {swapped.imaginary, swapped.real};
  }
  // In float32, ONNX Runtime is off by up to 1e-3 unless the size is a power of two.
  const bool has_node = z.real.graph().opset() >= 17;
  const std::int64_t size = z.real.size(axis);
  const bool is_accurate =
      has_node && size > 0 && std::has_single_bit(static_cast<std::uint64_t>(size));
  const DType dtype = z.real.dtype();
  if (!is_accurate) z = each_part(z, [](Term part) { return cast(part, DType::F64); });
  z = (has_node ? by_dft_node : by_matrix)(z, z.real.axis(axis));
  return each_part(z, [&](Term part) { return cast(part, dtype); });
}

ComplexTerm transform_all(ComplexTerm z, const Ints& axes, bool forward) {
  for (const std::int64_t axis : axes)
    z = transform(z, axis, forward);
  return z;
}

/// The half of a real signal's spectrum that the other half mirrors.
ComplexTerm one_side(ComplexTerm z, std::int64_t axis) {
  return each_part(z, [&](Term part) { return narrow(part, axis, 0, dim(z.real, axis) / 2 + 1); });
}

/// `x` scaled as the op asks, for a transform of `size` elements.
Term normalized(const SourceOp& op, Term x, Term size) {
  const std::string& mode = op.text("normalization");
  if (mode == "ortho") return x / sqrt(cast(size, x.dtype()));
  if (mode != "forward" && mode != "backward") refuse("its normalization is \"{}\"", mode);
  return (mode == "forward") == op.flag("forward") ? x / cast(size, x.dtype()) : x;
}

Ints transformed_axes(const SourceOp& op) {
  Ints axes = op.ints("axes");
  if (axes.empty() || axes.size() > limits::kRank) refuse("it has {} axes", axes.size());
  return axes;
}

Results lower_fft(Graph&, const SourceOp& op) {
  const ComplexTerm signal = op.complex("x");
  Ints axes = transformed_axes(op);
  const Term size = size_of_axes(signal.real, axes);
  ComplexTerm z = transform(signal, axes.back(), op.flag("forward"));
  if (op.has("onesided") && op.flag("onesided")) z = one_side(z, axes.back());
  axes.pop_back();
  z = transform_all(z, axes, op.flag("forward"));
  return {each_part(z, [&](Term part) { return normalized(op, part, size); })};
}

Results lower_fft_to_real(Graph& g, const SourceOp& op) {
  Ints axes = transformed_axes(op);
  const std::int64_t last = axes.back();
  axes.pop_back();
  const ComplexTerm half = transform_all(op.complex("x"), axes, op.flag("forward"));

  const Term size = op.integer("last_dim_size") > 0 ? op.scalar("last_dim_size", DType::I64)
                                                    : (dim(half.real, last) - 1) * 2;
  const Term index = g.range(0, size);
  const Term mirrored = size - index;
  ComplexTerm whole =
      each_part(half, [&](Term part) { return gather(part, minimum(index, mirrored), last); });
  const Term signs = cast(where(mirrored < index, -1, 1), half.real.dtype());
  whole.imaginary = whole.imaginary * along_axis(signs, last, half.real.rank());
  const Term signal = transform(whole, last, op.flag("forward")).real;
  return {normalized(op, signal, size_of_axes(signal, axes) * size)};
}

Results lower_stft(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  const Term size = op.scalar("n_fft", DType::I64);
  const Term frames =
      gather(x, frame_positions(dim(x, -1), size, op.integer("hop_length")), -1) * op["window"];
  ComplexTerm z = transform({frames, full_like(frames, 0)}, -1, true);
  if (op.flag("onesided")) z = one_side(z, -1);
  return {each_part(z, [&](Term part) {
    return swap_axes(op.flag("normalized") ? part / sqrt(cast(size, x.dtype())) : part, -2, -1);
  })};
}

}  // namespace

HookTable<Lowering> fourier_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"fft", lower_fft},
      {"fft_to_real", lower_fft_to_real},
      {"stft", lower_stft},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
