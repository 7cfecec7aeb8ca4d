// Ops that the legacy format spells in another way, or with narrower attributes.

#include <algorithm>
#include <array>
#include <cmath>

#include "convert/legacy/lower/forms.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// Whether a float attribute carries `number` to a kernel of `dtype` without harm.
bool suits_float_attribute(double number, DType dtype) {
  if (dtype != DType::F64 && !is_integer(dtype)) return true;
  if (is_integer(dtype)) return std::abs(number) < 0x1p24;
  return !std::isfinite(number) || static_cast<double>(static_cast<float>(number)) == number;
}

bool is_suitable_constant(const Value* value, DType dtype) {
  const std::optional<double> number = constant_double(value);
  return number && suits_float_attribute(*number, dtype);
}

/// A mutable attribute as the kernel sees it: a number of its own dtype.
Expr number_as(OpBuilder& b, Value* value, DType dtype) {
  const std::optional<Tensor> literal = literal_tensor(value);
  if (!literal || literal->size() != 1) return Expr(b, value).cast(dtype).reshape(Ints{});
  const Tensor number = is_float(literal->dtype())
                            ? Tensor::from_doubles(dtype, {}, literal->to_doubles())
                            : Tensor::from_ints(dtype, {}, literal->to_ints());
  return {b, b.constant(number)};
}

Values same_value(OpBuilder&, Operation& op) {
  return is_settled(op) ? Values() : Values{op.operand(0)};
}

Values shape_in_32_bits(OpBuilder& b, Operation& op) {
  return {Expr(b, b.value("shape", op.operands())).cast(DType::I64)};
}

Values scale_as_arithmetic(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr bias = x.constant(op.attr("bias"));
  const auto scaled = [&](Expr y) {
    return constant_double(op.operand(1)) == 1.0 ? y : y * number_as(b, op.operand(1), x.dtype());
  };
  if (op.attr("bias").as_double() == 0) return {scaled(x)};
  return {op.attr("bias_after_scale").as_bool() ? scaled(x) + bias : scaled(x + bias)};
}

Values wide_scale(OpBuilder& b, Operation& op) {
  const DType dtype = op.operand(0)->dtype();
  const bool suits = suits_float_attribute(op.attr("bias").as_double(), dtype) &&
                     suits_float_attribute(constant_double(op.operand(1)).value_or(1), dtype);
  return suits ? Values() : scale_as_arithmetic(b, op);
}

/// The runtimes ignore a scale that is a tensor, or take integers through floats.
Values unusual_scale(OpBuilder& b, Operation& op) {
  // Paddle-Lite would drop this itself, and with it the name of an input.
  if (constant_double(op.operand(1)) == 1.0 && op.attr("bias").as_double() == 0)
    return {op.operand(0)};
  const bool is_usual = is_float(op.operand(0)->dtype()) && constant_double(op.operand(1));
  return is_usual ? Values() : scale_as_arithmetic(b, op);
}

Values clip_as_extrema(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  return {minimum(maximum(x, number_as(b, op.operand(1), x.dtype())),
                  number_as(b, op.operand(2), x.dtype()))};
}

Values wide_clip(OpBuilder& b, Operation& op) {
  const auto suits = [&](const Value* bound) {
    return bound->dtype() == DType::F32 ||
           suits_float_attribute(constant_double(bound).value_or(0), op.operand(0)->dtype());
  };
  return suits(op.operand(1)) && suits(op.operand(2)) ? Values() : clip_as_extrema(b, op);
}

Values unusual_clip(OpBuilder& b, Operation& op) {
  const bool is_usual = is_float(op.operand(0)->dtype()) && constant_double(op.operand(1)) &&
                        constant_double(op.operand(2));
  return is_usual ? Values() : clip_as_extrema(b, op);
}

Values fill_as_expand(OpBuilder& b, Operation& op) {
  const DType dtype = op.result()->dtype();
  if (op.is("pd_op.full_with_tensor")) {
    return {number_as(b, op.operand(0), dtype).with("expand", {op.operand(1)})};
  }
  return {number_as(b, op.operand(1), dtype).expand(Expr(b, op.operand(0)).sizes())};
}

Values wide_fill(OpBuilder& b, Operation& op) {
  const bool has_shape = op.is("pd_op.full_with_tensor");
  const Value* value = op.operand(has_shape ? 0 : 1);
  const DType dtype = op.result()->dtype();
  if (!is_suitable_constant(value, dtype)) return fill_as_expand(b, op);
  const std::optional<Ints> dims = has_shape ? constant_ints(op.operand(1)) : std::nullopt;
  return dims ? Values{b.full(dtype, *dims, *constant_double(value))} : Values();
}

/// The runtimes fill only with the three common dtypes, and want to be told which.
Values unusual_fill(OpBuilder& b, Operation& op) {
  const DType dtype = op.result()->dtype();
  if (dtype != DType::F32 && dtype != DType::I32 && dtype != DType::I64)
    return fill_as_expand(b, op);
  if (op.attr("dtype").as_dtype() == dtype) return {};
  return remake(b, op, op.operands().to_vector(), {{"dtype", dtype}});
}

Values fill_by_sizes(OpBuilder& b, Operation& op) {
  std::vector<Expr> sizes = numbers_of(b, b.int_array(op.attr("shape").as_ints()));
  if (sizes.empty()) refuse("its shape has no axis for the batch");
  sizes.at(normalize_axis(op.attr("output_dim_idx").as_int(), std::ssize(sizes))) =
      Expr(b, op.operand(0)).size(op.attr("input_dim_idx").as_int());
  const DType dtype = op.result()->dtype();
  return {b.value("full_with_tensor", {b.scalar(dtype, op.attr("value")), array_of(b, sizes)},
                  {{"dtype", dtype}})};
}

/// The legacy op takes its dtype from its operands, which have shape [1].
Values range_in_one_dtype(OpBuilder& b, Operation& op) {
  const DType dtype = op.result()->dtype();
  const auto fits = [&](const Value* bound) {
    return bound->dtype() == dtype && bound->rank() == 1;
  };
  if (std::ranges::all_of(op.operands(), fits)) return {};
  std::vector<Value*> bounds;
  for (Value* bound : op.operands()) {
    const std::optional<Tensor> literal =
        literal_tensor(bound) ? literal_tensor(number_as(b, bound, dtype)) : std::nullopt;
    bounds.push_back(literal ? b.constant(literal->reshaped({1}))
                             : Expr(b, bound).cast(dtype).reshape(Ints{1}));
  }
  return remake(b, op, bounds, {{"dtype", dtype}});
}

/// `sum` widens small integers by default, which not every reader of the legacy op does.
Values sum_in_its_own_dtype(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const DType dtype = op.result()->dtype();
  if (x.dtype() == dtype) return {};
  const Expr total(b, remake_on(x.cast(dtype), op, {{"dtype", DType::Undefined}}).front());
  return {total.cast(dtype)};
}

Values cumprod_plain(OpBuilder& b, Operation& op) {
  const bool is_reverse = op.attr("reverse").as_bool();
  const bool is_exclusive = op.attr("exclusive").as_bool();
  if (!is_reverse && !is_exclusive) return {};
  Expr x(b, op.operand(0));
  const std::int64_t axis = x.axis(op.attr("dim").as_int());
  const auto turned = [&](Expr y) {
    return is_reverse ? y.apply("flip", {{"axis", Ints{axis}}}) : y;
  };
  x = turned(x);
  if (is_exclusive) x = concat({x.slice(axis, 0, 1).filled(1), x}, axis).slice(axis, 0, -1);
  return {turned(x.apply("cumprod", {{"dim", axis}}))};
}

/// Paddle 3 keeps the range in attributes; the legacy op has that of its bit length.
Values linear_quantization_range(OpBuilder&, Operation& op) {
  const std::int64_t bits = op.attr("bit_length").as_int();
  const std::int64_t half = bits >= 1 && bits <= 32 ? std::int64_t{1} << (bits - 1) : 0;
  const bool has_least = op.short_name() == "dequantize_linear" ||
                         op.attr("round_type").as_int() != 0 || op.attr("qmin").as_int() == -half;
  if (!has_least || op.attr("qmax").as_int() != half - 1) {
    refuse("the legacy op has only the range of its bit length");
  }
  return {};
}

/// The legacy op lines a vector of weights up with an axis itself, and fusions look for that form.
Values weights_along_an_axis(OpBuilder& b, Operation& op) {
  const Operation* unsqueeze = defined_by(op.operand(1), "pd_op.unsqueeze");
  Value* weights = unsqueeze ? unsqueeze->operand(0) : nullptr;
  if (!defined_by(weights, "builtin.parameter") || weights->rank() != 1 ||
      weights->dtype() != DType::F32)
    return {};
  const Expr x(b, op.operand(0));
  const Expr spread(b, op.operand(1));
  const std::int64_t axis = x.rank() - spread.rank();
  if (axis < 0 || spread.dim(0) != weights->dims()[0] || x.dim(axis) != spread.dim(0)) return {};
  Operation& aligned = b.op(op.name(), {x, weights}, {}, {op.result()->type()});
  aligned.set_attr(kAlignedAxisAttr, b.context().attribute(axis));
  return {aligned.result()};
}

Values without_positive_weight(OpBuilder&, Operation& op) {
  if (operand(op, "pos_weight")) refuse("the legacy op applies pos_weight in another way");
  return {};
}

Values whole_already(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  return is_float(x.dtype()) ? Values() : Values{x.cast(op.result()->dtype())};
}

Values choice_of_bools_as_logic(OpBuilder& b, Operation& op) {
  if (op.result()->dtype() != DType::Bool) return {};
  const Expr holds(b, op.operand(0));
  const Expr otherwise = holds.apply("logical_not").with("logical_and", {op.operand(2)});
  return {holds.with("logical_and", {op.operand(1)}).with("logical_or", {otherwise})};
}

/// The legacy op wants the same size wherever a letter stands.
Values einsum_without_broadcast(OpBuilder& b, Operation& op) {
  const std::string& equation = op.attr("equation").as_string();
  const std::size_t comma = equation.find(',');
  const std::vector<Value*> factors = b.split(op.operand(0));
  if (factors.size() != 2 || equation.find_first_of(". ") != std::string::npos) return {};
  const std::array terms = {equation.substr(0, comma),
                            equation.substr(comma + 1, equation.find('-') - comma - 1)};
  const auto spread = [&](Expr x, std::size_t index) {
    const Expr other(b, factors[1 - index]);
    if (std::ssize(terms[index]) != x.rank()) refuse("its equation does not fit its operands");
    std::vector<Expr> sizes = x.sizes();
    bool grows = false;
    for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
      const auto twin = static_cast<std::int64_t>(terms[1 - index].find(terms[index][axis]));
      if (x.dim(axis) != 1 || twin < 0 || other.dim(twin) == 1) continue;
      sizes[axis] = other.size(twin);
      grows = true;
    }
    return grows ? x.expand(sizes) : x;
  };
  op.set_operand(0, map_tensors(b, op.operand(0), spread));
  return {};
}

/// For a legacy op that Paddle 2.6 has no kernel for, or checks more narrowly than Paddle 3.
Values decomposed(OpBuilder& b, Operation& op) {
  return find_decomposition(*form_of(op)->def)(b, op);
}

/// The legacy op may crash at a negative axis.
Values repeated_axis_from_the_front(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const std::int64_t axis = op.attr("axis").as_int();
  return axis < 0 ? remake_on(x, op, {{"axis", x.axis(axis)}}) : Values();
}

/// The legacy op reads the number of points as an int32.
Values point_count_as_int32(OpBuilder& b, Operation& op) {
  op.set_operand(2, Expr(b, op.operand(2)).cast(DType::I32));
  return {};
}

/// For a single matrix, the legacy op gives a status of shape [1].
Values lone_status_as_scalar(OpBuilder& b, Operation& op) {
  Value* status = result(op, "infos");
  if (status->rank() != 0 || !status->has_uses()) return {};
  status->set_type(b.context().tensor_type(status->dtype(), {1}));
  b.set_insertion_after(op);
  Value* scalar = Expr(b, status).reshape(Ints{});
  status->replace_uses_if(scalar,
                          [&](const Use& use) { return &use.user() != scalar->defining_op(); });
  return {};
}

/// OpenVINO keeps an axis as it is where it is to have the size 0.
Values empty_expansion_as_fill(OpBuilder& b, Operation& op) {
  if (std::ranges::count(op.result()->dims(), 0) == 0) return {};
  const Expr x(b, op.operand(0));
  std::vector<Expr> sizes = numbers_of(b, op.operand(1));
  const std::int64_t rank = std::ssize(sizes);
  for (std::int64_t axis = rank - x.rank(); axis < rank; ++axis) {
    if (constant_int(sizes.at(axis)) == -1) sizes[axis] = x.size(axis - rank);
  }
  const Expr zero(b, b.scalar(DType::F32, 0));
  return {
      zero.with("full_with_tensor", {array_of(b, sizes)}, {{"dtype", DType::F32}}).cast(x.dtype())};
}

}  // namespace

HookTable<Rewrite> paddle_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"without_positive_weight", without_positive_weight},
      {"same_value", same_value},
      {"shape_in_32_bits", shape_in_32_bits},
      {"scale_as_arithmetic", scale_as_arithmetic},
      {"wide_scale", wide_scale},
      {"unusual_scale", unusual_scale},
      {"clip_as_extrema", clip_as_extrema},
      {"wide_clip", wide_clip},
      {"unusual_clip", unusual_clip},
      {"fill_as_expand", fill_as_expand},
      {"wide_fill", wide_fill},
      {"unusual_fill", unusual_fill},
      {"fill_by_sizes", fill_by_sizes},
      {"range_in_one_dtype", range_in_one_dtype},
      {"sum_in_its_own_dtype", sum_in_its_own_dtype},
      {"cumprod_plain", cumprod_plain},
      {"linear_quantization_range", linear_quantization_range},
      {"weights_along_an_axis", weights_along_an_axis},
      {"whole_already", whole_already},
      {"choice_of_bools_as_logic", choice_of_bools_as_logic},
      {"einsum_without_broadcast", einsum_without_broadcast},
      {"decomposed", decomposed},
      {"repeated_axis_from_the_front", repeated_axis_from_the_front},
      {"point_count_as_int32", point_count_as_int32},
      {"lone_status_as_scalar", lone_status_as_scalar},
      {"empty_expansion_as_fill", empty_expansion_as_fill},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
