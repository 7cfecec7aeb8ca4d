// Complex tensors. ONNX Runtime has none, so each is a pair of real ones.

#include <array>
#include <numbers>

#include "convert/onnx/hooks/axes.h"
#include "convert/onnx/hooks/creation.h"
#include "convert/onnx/special_functions.h"

namespace pirkit::onnx {
namespace {

DType part_dtype(DType complex) {
  return complex == DType::C128 ? DType::F64 : DType::F32;
}

ComplexTerm product(ComplexTerm a, ComplexTerm b, FunctionRef<Term(Term, Term)> times) {
  return {times(a.real, b.real) - times(a.imaginary, b.imaginary),
          times(a.real, b.imaginary) + times(a.imaginary, b.real)};
}

ComplexTerm product(ComplexTerm a, ComplexTerm b) {
  return product(a, b, [](Term x, Term y) { return x * y; });
}

/// In double, so that the squares of float32 parts neither overflow nor vanish.
ComplexTerm widened(ComplexTerm z) {
  return {cast(z.real, DType::F64), cast(z.imaginary, DType::F64)};
}

Term squared_magnitude(ComplexTerm z) {
  return z.real * z.real + z.imaginary * z.imaginary;
}

ComplexTerm as_result(const SourceOp& op, ComplexTerm z) {
  const DType dtype = part_dtype(op.result_type().dtype());
  return {cast(z.real, dtype), cast(z.imaginary, dtype)};
}

Results lower_complex(Graph&, const SourceOp& op) {
  return {broadcast_together({op["real"], op["imag"]})};
}

Results lower_as_complex(Graph&, const SourceOp& op) {
  return {ComplexTerm{gather(op["x"], 0, -1), gather(op["x"], 1, -1)}};
}

Results lower_as_real(Graph&, const SourceOp& op) {
  const ComplexTerm z = op.complex("x");
  return {stack({z.real, z.imaginary}, -1)};
}

Results lower_real(Graph&, const SourceOp& op) {
  return {op.complex("x").real};
}

Results lower_imag(Graph&, const SourceOp& op) {
  return {op.complex("x").imaginary};
}

Results lower_conj(Graph&, const SourceOp& op) {
  const ComplexTerm z = op.complex("x");
  return {ComplexTerm{z.real, -z.imaginary}};
}

Results lower_angle_of_real(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  return {where(x < 0, g.constant(std::numbers::pi, x.dtype()), where(x >= 0, 0, x))};
}

Results lower_angle(Graph&, const SourceOp& op) {
  const ComplexTerm z = op.complex("x");
  return {atan2(z.imaginary, z.real)};
}

Results lower_complex_abs(Graph&, const SourceOp& op) {
  const ComplexTerm z = op.complex("x");
  return {cast(sqrt(squared_magnitude(widened(z))), z.real.dtype())};
}

Results lower_complex_cast(Graph&, const SourceOp& op) {
  const ComplexTerm z = op.complex("x");
  const DType dtype = op.dtype("dtype");
  if (is_complex(dtype)) return {as_result(op, z)};
  return {dtype == DType::Bool ? z.real || z.imaginary : cast(z.real, dtype)};
}

Results lower_complex_add(Graph&, const SourceOp& op) {
  const ComplexTerm a = op.complex("x");
  const ComplexTerm b = op.complex("y");
  if (op.is("subtract")) return {ComplexTerm{a.real - b.real, a.imaginary - b.imaginary}};
  return {ComplexTerm{a.real + b.real, a.imaginary + b.imaginary}};
}

Results lower_complex_multiply(Graph&, const SourceOp& op) {
  return {product(op.complex("x"), op.complex(op.is("square") ? "x" : "y"))};
}

Results lower_complex_divide(Graph&, const SourceOp& op) {
  const ComplexTerm divisor = widened(op.complex("y"));
  const Term size = squared_magnitude(divisor);
  const ComplexTerm reciprocal = {divisor.real / size, -divisor.imaginary / size};
  return {as_result(op, product(widened(op.complex("x")), reciprocal))};
}

Results lower_complex_matmul(Graph&, const SourceOp& op) {
  const auto oriented = [&](Term x, std::string_view flag) {
    return op.flag(flag) && x.rank() > 1 ? swap_axes(x, -2, -1) : x;
  };
  return {product(op.complex("x"), op.complex("y"), [&](Term a, Term b) {
    return matmul(oriented(a, "transpose_x"), oriented(b, "transpose_y"));
  })};
}

Results lower_complex_scale(Graph&, const SourceOp& op) {
  const ComplexTerm z = op.complex("x");
  const Term factor = op.scalar("scale", z.real.dtype());
  const Term bias = op.scalar("bias", z.real.dtype());
  const Term real = op.flag("bias_after_scale") ? z.real * factor + bias : (z.real + bias) * factor;
  return {ComplexTerm{real, z.imaginary * factor}};
}

Results lower_complex_exp(Graph&, const SourceOp& op) {
  const ComplexTerm z = op.complex("x");
  const Term size = exp(z.real);
  return {ComplexTerm{size * apply("Cos", z.imaginary), size * apply("Sin", z.imaginary)}};
}

Results lower_complex_equal(Graph&, const SourceOp& op) {
  const ComplexTerm a = op.complex("x");
  const ComplexTerm b = op.complex("y");
  const Term is_equal = a.real == b.real && a.imaginary == b.imaginary;
  return {op.is("equal") ? is_equal : !is_equal};
}

Complex<double> complex_number(Attribute number) {
  if (const auto* wide = number.get_if<Complex<double>>()) return *wide;
  if (const auto* narrow = number.get_if<Complex<float>>())
    return {narrow->real, narrow->imaginary};
  return {number.as_double(), 0};
}

Results lower_complex_literal(Graph& g, const SourceOp& op) {
  const Operation& source = op.operation();
  ArrayAttr reals;
  ArrayAttr imaginaries;
  for (const Attribute number :
       op.has("values") ? source.attr("values").as_array() : ArrayAttr{source.attr("value")}) {
    reals.push_back(source.context().attribute(complex_number(number).real));
    imaginaries.push_back(source.context().attribute(complex_number(number).imaginary));
  }
  const DType dtype = part_dtype(op.dtype("dtype"));
  const Ints dims = op.ints("shape");
  return {ComplexTerm{literal_of(g, dtype, dims, reals), literal_of(g, dtype, dims, imaginaries)}};
}

Results lower_complex_full(Graph& g, const SourceOp& op) {
  const Term sizes = op.has("x") ? shape_of(op.complex("x").real) : op.int_list("shape");
  const ComplexTerm fill = op.complex("value");
  const DType dtype = op.result_type().dtype();
  if (!is_complex(dtype)) return {g.full(sizes, fill.real, dtype)};
  return {ComplexTerm{g.full(sizes, fill.real, part_dtype(dtype)),
                      g.full(sizes, fill.imaginary, part_dtype(dtype))}};
}

Results lower_complex_shape(Graph&, const SourceOp& op) {
  if (op.is("numel")) return {numel(op.complex("x").real)};
  return {cast(shape_of(op.complex("input").real), op.result_type().dtype())};
}

Results lower_complex_sum(Graph&, const SourceOp& op) {
  const ComplexTerm z = op.complex("x");
  const Ints axes = axes_or_all(z.real, op.ints("axis"));
  const auto reducer = op.is("sum") ? reduce_sum : reduce_mean;
  const bool keep_dims = op.flag("keepdim");
  if (!is_complex(op.result_type().dtype())) refuse("it sums complex numbers as real ones");
  return {as_result(op, {reducer(z.real, axes, keep_dims), reducer(z.imaginary, axes, keep_dims)})};
}

}  // namespace

HookTable<Lowering> complex_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"complex", lower_complex},
      {"as_complex", lower_as_complex},
      {"as_real", lower_as_real},
      {"real", lower_real},
      {"imag", lower_imag},
      {"conj", lower_conj},
      {"angle_of_real", lower_angle_of_real},
      {"angle", lower_angle},
      {"complex_abs", lower_complex_abs},
      {"complex_cast", lower_complex_cast},
      {"complex_add", lower_complex_add},
      {"complex_multiply", lower_complex_multiply},
      {"complex_divide", lower_complex_divide},
      {"complex_matmul", lower_complex_matmul},
      {"complex_scale", lower_complex_scale},
      {"complex_exp", lower_complex_exp},
      {"complex_equal", lower_complex_equal},
      {"complex_literal", lower_complex_literal},
      {"complex_full", lower_complex_full},
      {"complex_shape", lower_complex_shape},
      {"complex_sum", lower_complex_sum},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
