// Ops that the legacy format spells in another way, or with narrower attributes.

#include <cmath>

#include "pirkit/decompose.h"
#include "pirkit/ops/access.h"
#include "targets/program_desc/forms.h"

namespace pirkit::legacy {
namespace {

/// Whether a float attribute carries `number` to a kernel of `dtype` without harm.
bool suits_float_attribute(double number, DType dtype) {
  if (dtype != DType::F64 && !is_integer(dtype)) return true;
  if (is_integer(dtype)) return std::abs(number) < 0x1p24;
  return !std::isfinite(number) || static_cast<double>(static_cast<float>(number)) == number;
}

Exprs same_value(const OpView& op) {
  return {op.input()};
}

Exprs shape_in_32_bits(const OpView& op) {
  // It is not folded, since a squeeze before it may keep an axis that its type lacks.
  OpBuilder& b = op.builder().ops();
  return {op.builder().wrap(
      b.value("cast", {b.value("shape", op.operation().operands())}, {{"dtype", DType::I64}}))};
}

Expr scale_as_arithmetic(const OpView& op) {
  const Expr x = op["x"];
  const Expr factor = op.scalar("scale", x.dtype());
  const Expr bias = op.scalar("bias", x.dtype());
  return op.flag("bias_after_scale") ? x * factor + bias : (x + bias) * factor;
}

Exprs wide_scale(const OpView& op) {
  const DType dtype = op["x"].dtype();
  const bool suits = suits_float_attribute(op.real("bias"), dtype) &&
                     suits_float_attribute(op["scale"].real().value_or(1), dtype);
  return suits ? Exprs() : Exprs{scale_as_arithmetic(op)};
}

/// The runtimes ignore a scale that is a tensor, or take integers through floats.
Exprs unusual_scale(const OpView& op) {
  // Paddle-Lite would drop this itself, and with it the name of an input.
  const bool is_idle = op["scale"].real() == 1 && op.real("bias") == 0;
  const bool is_usual = is_float(op["x"].dtype()) && op["scale"].real() && !is_idle;
  return is_usual ? Exprs() : Exprs{scale_as_arithmetic(op)};
}

Exprs wide_clip(const OpView& op) {
  const auto suits = [&](Expr bound) {
    return bound.dtype() == DType::F32 ||
           suits_float_attribute(bound.real().value_or(0), op["x"].dtype());
  };
  return suits(op["min"]) && suits(op["max"]) ? Exprs() : decompose(op);
}

Exprs unusual_clip(const OpView& op) {
  return is_float(op["x"].dtype()) && op["min"].real() && op["max"].real() ? Exprs()
                                                                           : decompose(op);
}

Expr fill_as_expand(const OpView& op) {
  return expand(op.scalar("value", op.result_type().dtype()),
                op.has("x") ? IntList(sizes_of(op["x"])) : op["shape"]);
}

Exprs wide_fill(const OpView& op) {
  const DType dtype = op.result_type().dtype();
  const std::optional<double> number = op["value"].real();
  if (!number || !suits_float_attribute(*number, dtype)) return {fill_as_expand(op)};
  const std::optional<Ints> dims = op.has("x") ? std::nullopt : op.known_ints("shape");
  return dims ? Exprs{op.builder().full(*dims, *number, dtype)} : Exprs();
}

/// The runtimes fill only with the three common dtypes, and want to be told which.
Exprs unusual_fill(const OpView& op) {
  const DType dtype = op.result_type().dtype();
  if (dtype != DType::F32 && dtype != DType::I32 && dtype != DType::I64)
    return {fill_as_expand(op)};
  op.set({"dtype", dtype});
  return {};
}

/// The legacy op takes its dtype from its operands, which have shape [1].
Exprs range_in_one_dtype(const OpView& op) {
  const DType dtype = op.result_type().dtype();
  for (const std::string_view name : {"start", "end", "step"}) {
    if (op[name].dtype() != dtype || op[name].rank() != 1)
      op.set({name, flatten(op.scalar(name, dtype))});
  }
  return {};
}

/// `sum` widens small integers by default, which not every reader of the legacy op does.
Exprs sum_in_its_own_dtype(const OpView& op) {
  const DType dtype = op.result_type().dtype();
  if (op["x"].dtype() == dtype) return {};
  return op.remake(cast(op["x"], dtype), {{"dtype", is_float(dtype) ? DType::Undefined : dtype}});
}

/// Paddle 3 keeps the range in attributes; the legacy op has that of its bit length.
Exprs linear_quantization_range(const OpView& op) {
  const std::int64_t bits = op.integer("bit_length");
  const std::int64_t half = bits >= 1 && bits <= 32 ? std::int64_t{1} << (bits - 1) : 0;
  const bool has_least =
      !op.is("quantize_linear") || op.integer("round_type") != 0 || op.integer("qmin") == -half;
  if (!has_least || op.integer("qmax") != half - 1)
    refuse("the legacy op has only the range of its bit length");
  return {};
}

/// The legacy op lines a vector of weights up with an axis itself, and fusions look for that form.
Exprs weights_along_an_axis(const OpView& op) {
  const Operation* unsqueeze = defined_by(op["y"].value(), "pd_op.unsqueeze");
  Value* weights = unsqueeze ? unsqueeze->operand(0) : nullptr;
  if (!defined_by(weights, "builtin.parameter") || weights->rank() != 1 ||
      weights->dtype() != DType::F32)
    return {};
  const Expr x = op["x"];
  const Expr spread = op["y"];
  const std::int64_t axis = x.rank() - spread.rank();
  if (axis < 0 || spread.size(0) != weights->dims()[0] || x.size(axis) != spread.size(0)) return {};
  op.operation().set_operand(1, weights);
  op.operation().set_attr(kAlignedAxisAttr, op.builder().context().attribute(axis));
  return {};
}

Exprs choice_of_bools_as_logic(const OpView& op) {
  if (op.result_type().dtype() != DType::Bool) return {};
  const Expr if_true = op["condition"] && op["x"];
  return {if_true || (!op["condition"] && op["y"])};
}

/// The legacy op reads the number of points as an int32.
Exprs point_count_as_int32(const OpView& op) {
  const std::string_view name = op.has("num") ? "num" : "number";
  op.set({name, cast(op[name], DType::I32)});
  return {};
}

/// The last operand says how many boxes each image has, and Paddle 3 takes it in either width.
Exprs box_counts_as_int32(const OpView& op) {
  const std::string_view name = op.def().operands.back().name;
  if (op.has(name)) op.set({name, cast(op[name], DType::I32)});
  return {};
}

/// For a single matrix, the legacy op gives a status of shape [1].
Exprs lone_status_as_scalar(const OpView& op) {
  ExprBuilder& b = op.builder();
  Value* status = result(op.operation(), "infos");
  if (status->rank() != 0 || !status->has_uses()) return {};
  status->set_type(b.context().tensor_type(status->dtype(), {1}));
  b.set_insertion_after(op.operation());
  Value* scalar = to_scalar(b.wrap(status)).value();
  status->replace_uses_if(scalar,
                          [&](const Use& use) { return &use.user() != scalar->defining_op(); });
  return {};
}

/// Paddle 2.6 turns down an epsilon above 0.001.
Exprs large_epsilon_as_arithmetic(const OpView& op) {
  return op.real("epsilon") >= 0 && op.real("epsilon") <= 0.001F ? Exprs() : decompose(op);
}

Exprs index_as_int64_vector(const OpView& op) {
  op.set({"i", flatten(cast(op["i"], DType::I64))});
  return {};
}

/// At a negative axis, Paddle 2.6 hangs or crashes, and Paddle-Lite overruns its memory.
Exprs result_axis_from_the_front(const OpView& op) {
  op.set({"axis", normalize_axis(op.integer("axis"), op.result_type().rank())});
  return {};
}

}  // namespace

RewriteTable attribute_rewrites() {
  return {
      {"same_value", same_value},
      {"shape_in_32_bits", shape_in_32_bits},
      {"wide_scale", wide_scale},
      {"unusual_scale", unusual_scale},
      {"wide_clip", wide_clip},
      {"unusual_clip", unusual_clip},
      {"wide_fill", wide_fill},
      {"unusual_fill", unusual_fill},
      {"range_in_one_dtype", range_in_one_dtype},
      {"sum_in_its_own_dtype", sum_in_its_own_dtype},
      {"linear_quantization_range", linear_quantization_range},
      {"weights_along_an_axis", weights_along_an_axis},
      {"choice_of_bools_as_logic", choice_of_bools_as_logic},
      {"point_count_as_int32", point_count_as_int32},
      {"box_counts_as_int32", box_counts_as_int32},
      {"lone_status_as_scalar", lone_status_as_scalar},
      {"large_epsilon_as_arithmetic", large_epsilon_as_arithmetic},
      {"index_as_int64_vector", index_as_int64_vector},
      {"result_axis_from_the_front", result_axis_from_the_front},
  };
}

}  // namespace pirkit::legacy
