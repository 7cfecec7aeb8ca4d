#include "decompose/math/complex.h"

#include <algorithm>

#include "decompose/tensors/creation.h"
#include "ops/control_flow.h"

namespace pirkit {
namespace {

Type type_of_parts(Context& context, Type type) {
  if (const auto* list = type.get_if<VectorType>()) {
    VectorType parts = *list;
    for (Type& element : parts.elements) {
      element = type_of_parts(context, element);
    }
    return context.type(std::move(parts));
  }
  const bool has_parts = type.is<TensorType>() && is_complex(type.dtype());
  return has_parts ? context.tensor_type(real_part(type.dtype()), type.dims()) : type;
}

bool holds_complex(const Value* value) {
  const auto is_such = [](Type type) { return type.is<TensorType>() && is_complex(type.dtype()); };
  const auto* list = value ? value->type().get_if<VectorType>() : nullptr;
  return list ? std::ranges::any_of(list->elements, is_such) : value && is_such(value->type());
}

/// The larger part, or 1 for 0. Divided by it, the squares of the parts neither overflow nor
/// vanish.
Expr scale_of(ComplexExpr z) {
  const Expr larger = maximum(abs(z.real), abs(z.imaginary));
  return where(larger > 0 && larger < kInfinity, larger, 1);
}

Expr squared_magnitude(ComplexExpr z) {
  return z.real * z.real + z.imaginary * z.imaginary;
}

ComplexExpr as_result(const OpView& op, ComplexExpr z) {
  const DType dtype = real_part(op.result_type().dtype());
  return {cast(z.real, dtype), cast(z.imaginary, dtype)};
}

Exprs decompose_complex(const OpView& op) {
  const Exprs parts = broadcast_together({op["real"], op["imag"]});
  return {ComplexExpr{parts[0], parts[1]}};
}

Exprs decompose_real(const OpView& op) {
  return {ComplexExpr::of(op["x"]).real};
}

Exprs decompose_imag(const OpView& op) {
  return {ComplexExpr::of(op["x"]).imaginary};
}

Exprs decompose_complex_abs(const OpView& op) {
  const ComplexExpr z = ComplexExpr::of(op["x"]);
  const Expr scale = scale_of(z);
  return {sqrt(squared_magnitude({z.real / scale, z.imaginary / scale})) * scale};
}

Exprs decompose_complex_cast(const OpView& op) {
  const ComplexExpr z = ComplexExpr::of(op["x"]);
  const DType dtype = op.dtype("dtype");
  if (is_complex(dtype)) return {as_result(op, z)};
  return {dtype == DType::Bool ? z.real || z.imaginary : cast(z.real, dtype)};
}

Exprs decompose_complex_divide(const OpView& op) {
  const ComplexExpr divisor = ComplexExpr::of(op["y"]);
  const Expr scale = scale_of(divisor);
  const ComplexExpr conjugate = {divisor.real / scale, -divisor.imaginary / scale};
  const Expr size = squared_magnitude(conjugate) * scale;
  const ComplexExpr z = ComplexExpr::of(op["x"]);
  return {as_result(op, {(z.real * conjugate.real - z.imaginary * conjugate.imaginary) / size,
                         (z.real * conjugate.imaginary + z.imaginary * conjugate.real) / size})};
}

Complex<double> complex_number(Attribute number) {
  if (const auto* wide = number.get_if<Complex<double>>()) return *wide;
  if (const auto* narrow = number.get_if<Complex<float>>())
    return {narrow->real, narrow->imaginary};
  return {number.as_double(), 0};
}

Exprs decompose_complex_literal(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Operation& source = op.operation();
  ArrayAttr reals;
  ArrayAttr imaginaries;
  for (const Attribute number :
       op.has("values") ? source.attr("values").as_array() : ArrayAttr{source.attr("value")}) {
    reals.push_back(source.context().attribute(complex_number(number).real));
    imaginaries.push_back(source.context().attribute(complex_number(number).imaginary));
  }
  const DType dtype = real_part(op.dtype("dtype"));
  const Ints dims = op.ints("shape");
  return {ComplexExpr{literal_of(b, dtype, dims, reals), literal_of(b, dtype, dims, imaginaries)}};
}

Exprs decompose_complex_full(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr sizes = op.has("x") ? shape_of(ComplexExpr::of(op["x"]).real) : op.int_list("shape");
  const ComplexExpr fill = ComplexExpr::of(op["value"]);
  const DType dtype = op.result_type().dtype();
  if (!is_complex(dtype)) return {b.full(sizes, fill.real, dtype)};
  return {ComplexExpr{b.full(sizes, fill.real, real_part(dtype)),
                      b.full(sizes, fill.imaginary, real_part(dtype))}};
}

/// For an op that reads only the shape of its operand.
Exprs decompose_on_real_part(const OpView& op) {
  return op.remake(ComplexExpr::of(op.input()).real);
}

Exprs decompose_complex_sum(const OpView& op) {
  const ComplexExpr z = ComplexExpr::of(op["x"]);
  const Ints axes = axes_or_all(z.real, op.ints("axis"));
  const auto reducer = op.is("sum") ? reduce_sum : reduce_mean;
  const bool keep_dims = op.flag("keepdim");
  if (!is_complex(op.result_type().dtype())) refuse("it sums complex numbers as real ones");
  return {as_result(op, {reducer(z.real, axes, keep_dims), reducer(z.imaginary, axes, keep_dims)})};
}

/// A branch or a loop carries a complex tensor as a real one, with a last axis for the two parts.
Exprs decompose_complex_region(const OpView& view) {
  ExprBuilder& b = view.builder();
  Operation& op = view.operation();
  const auto stack_parts = [&](Operation& user) {
    b.set_insertion_before(user);
    for (std::size_t i = 0; i < user.num_operands(); ++i) {
      if (!holds_complex(user.operand(i))) continue;
      user.set_operand(i, apply("as_real", b.wrap(user.operand(i))).value());
    }
  };
  const auto stacked_type = [&](const Value* value) {
    if (!holds_complex(value)) return value->type();
    Ints dims = value->dims();
    dims.push_back(2);
    return b.context().tensor_type(real_part(value->dtype()), dims);
  };
  for_each_block(op, [&](Block& block) {
    stack_parts(*block.last_op());
    b.set_insertion_before(*block.first_op());
    for (Value* argument : block.arguments()) {
      if (!holds_complex(argument)) continue;
      argument->set_type(stacked_type(argument));
      Value* joined = apply("as_complex", b.wrap(argument)).value();
      argument->replace_uses_if(
          joined, [&](const Use& use) { return &use.user() != joined->defining_op(); });
    }
  });
  stack_parts(op);
  std::vector<Type> types;
  std::ranges::transform(op.results(), std::back_inserter(types), stacked_type);
  Operation& real =
      b.ops().insert(op.program().create_op(op.name(), op.operands(), types, {}, op.num_regions()));
  for (std::size_t i = 0; i < op.num_regions(); ++i) {
    real.region(i).take_blocks(op.region(i));
  }
  Exprs results = b.wrap(real.results());
  for (const Value* old : op.results()) {
    if (holds_complex(old)) results[old->index()] = apply("as_complex", results[old->index()]);
  }
  return results;
}

/// The op once on the real parts and once on the imaginary parts. Real operands are passed to both,
/// so this suits ops that move data.
Exprs decompose_by_parts(const OpView& op) {
  ExprBuilder& b = op.builder();
  const auto tensors_of = [&](Expr x) { return x.has_rank() ? Exprs{x} : b.parts(x); };
  const auto on_part = [&](Expr ComplexExpr::* part) {
    std::vector<Value*> operands = op.operation().operands().to_vector();
    for (Value*& operand : operands) {
      if (!holds_complex(operand)) continue;
      Exprs tensors = tensors_of(b.wrap(operand));
      for (Expr& z : tensors) {
        z = ComplexExpr::of(z).*part;
      }
      operand = (operand->type().is<VectorType>() ? b.list(tensors) : tensors.front()).value();
    }
    std::vector<Type> types = types_of(op.operation().results());
    for (Type& type : types) {
      type = type_of_parts(b.context(), type);
    }
    return b.wrap(
        b.ops().create(op.operation().name(), operands, types, op.operation().attrs()).results());
  };
  if (op.has("pad_value") && op.real("pad_value") != 0)
    refuse("it pads complex numbers with something other than 0");
  Exprs results = on_part(&ComplexExpr::real);
  const Exprs imaginary = on_part(&ComplexExpr::imaginary);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!holds_complex(op.operation().result(i))) continue;
    Exprs tensors = tensors_of(results[i]);
    std::ranges::transform(tensors, tensors_of(imaginary[i]), tensors.begin(),
                           [](Expr real, Expr other) -> Expr { return ComplexExpr{real, other}; });
    results[i] = results[i].has_rank() ? tensors.front() : b.list(tensors);
  }
  return results;
}

}  // namespace

ComplexExpr ComplexExpr::of(Expr z) {
  if (!is_complex(z.dtype())) return {z, full_like(z, 0)};
  if (const auto pair = producer(z, {"pirkit.complex_pair"}))
    return {(*pair)["real"], (*pair)["imag"]};
  if (z.builder().capabilities().has_complex) return {apply("real", z), apply("imag", z)};
  const Exprs parts = z.builder().results("pirkit.complex_parts", {z});
  return {parts[0], parts[1]};
}

ComplexExpr::operator Expr() const {
  const bool has_complex = real.builder().capabilities().has_complex;
  return apply(has_complex ? "complex" : "pirkit.complex_pair", {real, imaginary});
}

bool is_on_complex(const Operation& op) {
  return std::ranges::any_of(op.operands(), holds_complex) ||
         std::ranges::any_of(op.results(), holds_complex);
}

bool accept_complex_label(Lexer& lexer) {
  Lexer ahead = lexer;
  if (!ahead.accept("complex") || !ahead.accept(":")) return false;
  lexer = ahead;
  return true;
}

RewriteTable complex_decompositions() {
  return {
      {"complex", decompose_complex},
      {"real", decompose_real},
      {"imag", decompose_imag},
      {"complex_abs", decompose_complex_abs},
      {"complex_cast", decompose_complex_cast},
      {"complex_divide", decompose_complex_divide},
      {"complex_literal", decompose_complex_literal},
      {"complex_full", decompose_complex_full},
      {"on_real_part", decompose_on_real_part},
      {"complex_sum", decompose_complex_sum},
      {"complex_region", decompose_complex_region},
      {"by_parts", decompose_by_parts},
  };
}

}  // namespace pirkit
