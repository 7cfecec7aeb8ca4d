// Writing constants. `fill_constant` has its value as a float, and exactly only as a string that
// Paddle alone reads; `assign_value` has a list for each of a few dtypes.

#include <algorithm>
#include <cmath>

#include "pirkit/ops/constants.h"
#include "support/format.h"
#include "targets/program_desc/emitter.h"

namespace pirkit::legacy {
namespace {

/// The most times that one number, which no fill gives exactly, is repeated in a list.
constexpr std::int64_t kLongestSpelledFill = 1 << 16;

/// The dtype in which `runtime` can be given a constant of `dtype`, which is then cast.
DType carrier_of(DType dtype, const Runtime& runtime, bool is_fill) {
  if (is_complex(dtype) && (!runtime.is_framework || !is_fill)) {
    refuse("{} takes no complex constant", runtime.name);
  }
  if (dtype == DType::F64 && !runtime.quirks.has_float64) refuse("{} has no float64", runtime.name);
  if (dtype == DType::F32 || dtype == DType::I32 || dtype == DType::I64) return dtype;
  if (runtime.is_framework && (is_fill || dtype == DType::F64 || dtype == DType::Bool)) {
    return dtype;
  }
  if (is_fill && dtype == DType::Bool) return dtype;
  // Paddle-Lite casts to uint8 only from float32.
  return is_float(dtype) || dtype == DType::U8 ? DType::F32 : DType::I32;
}

void set_fill_value(Draft& draft, Attribute value, DType dtype) {
  if (const auto* tagged = value.get_if<Scalar>()) value = tagged->value;
  if (!value.is_real()) refuse("the legacy op fills only with real numbers");
  double number = value.as_double();
  if (dtype == DType::Bool) number = number != 0;
  if (is_integer(dtype)) number = std::trunc(number);
  draft.set("value", number).set("dtype", dtype);
  // The string is read as a double, so it holds no more than that.
  if (std::isfinite(number)) draft.set("str_value", strformat("{}", number));
}

/// Whether `fill_constant` gives exactly this value in `runtime`.
bool can_fill(Attribute value, DType dtype, const Runtime& runtime) {
  if (!is_integer(dtype) || !value.is_real()) return true;
  const double bound = runtime.is_framework ? 0x1p53 : 0x1p24;
  return std::abs(value.as_double()) < bound;
}

/// Appends `draft`, which makes a constant of dtype `carrier`, and a cast if the result has
/// another.
void write_through(Emitter& emitter, const Operation& op, DType carrier, Draft draft) {
  const Value& result = *op.result();
  const Identifier variable =
      op.num_operands() > 0 ? emitter.read(op.operand(0)) : emitter.define(result).at(0);
  emitter.bind(result, {variable});
  if (carrier == result.dtype()) return emitter.append(draft.output("Out", {variable}));
  const Identifier carried =
      emitter.temporary("constant", op.context().tensor_type(carrier, result.dims()));
  emitter.append(draft.output("Out", {carried}));
  emitter.cast(carried, variable);
}

void write_elements(Emitter& emitter, const Operation& op, const Tensor& tensor) {
  const DType carrier = carrier_of(tensor.dtype(), emitter.runtime(), false);
  Draft draft = emitter.draft("assign_value");
  draft.set("shape", emitter.held_dims(tensor.dims())).set("dtype", carrier);
  if (!emitter.runtime().is_framework) draft.remove("fp64_values");
  if (is_float(carrier)) {
    draft.set(carrier == DType::F32 ? "fp32_values" : "fp64_values", tensor.to_doubles());
  } else if (carrier == DType::Bool) {
    draft.set("bool_values", tensor.to_ints());
  } else {
    draft.set(carrier == DType::I32 ? "int32_values" : "int64_values", tensor.to_ints());
  }
  write_through(emitter, op, carrier, std::move(draft));
}

void write_fill(Emitter& emitter, const Operation& op, const Ints& dims, Attribute value) {
  const DType carrier = carrier_of(op.result()->dtype(), emitter.runtime(), true);
  Draft draft = emitter.draft("fill_constant").set("shape", emitter.held_dims(dims));
  set_fill_value(draft, value, carrier);
  write_through(emitter, op, carrier, std::move(draft));
}

void literal(Emitter& emitter, Operation& op) {
  const DType dtype = op.attr("dtype").as_dtype();
  const bool is_full = op.is("pd_op.full");
  const Attribute values = op.attr(op.has_attr("values") ? "values" : "value");
  const Ints dims =
      op.has_attr("shape") ? op.attr("shape").as_ints() : Ints{std::ssize(values.as_array())};
  const std::optional<std::int64_t> count = element_count(dims);
  if (!count) refuse("its shape is not static");

  const bool loses_rank = dims.empty() && emitter.runtime().quirks.fill_loses_rank_0;
  const Attribute list = is_full ? op.context().attribute(ArrayAttr{values}) : values;
  const bool is_fill = is_full || (list.as_array().size() == 1 && *count > 1);
  if (is_fill && !loses_rank && can_fill(list.as_array()[0], dtype, emitter.runtime())) {
    return write_fill(emitter, op, dims, list.as_array()[0]);
  }
  if (*count == 0) return write_fill(emitter, op, dims, op.context().attribute(0));
  if (*count > std::max<std::int64_t>(kLongestSpelledFill, std::ssize(list.as_array()))) {
    refuse("it must be written as a list, and is past the limit of {} elements",
           kLongestSpelledFill);
  }
  if (is_complex(dtype)) refuse("the legacy op holds no complex numbers");

  const bool is_whole = std::ranges::all_of(list.as_array(), &Attribute::is_integral);
  write_elements(emitter, op,
                 is_whole ? Tensor::from_ints(dtype, dims, list.as_ints())
                          : Tensor::from_doubles(dtype, dims, list.as_doubles()));
}

/// `full_with_tensor` with a constant value, and `full_batch_size_like`.
void fill_computed_shape(Emitter& emitter, Operation& op) {
  Draft draft = draft_by_rule(emitter, op);
  const Attribute value = op.has_attr("value")
                              ? op.attr("value")
                              : op.context().attribute(constant_double(op.operand(0)).value());
  if (!can_fill(value, op.result()->dtype(), emitter.runtime())) refuse("its value is too large");
  set_fill_value(draft, value, op.result()->dtype());
  emitter.append(std::move(draft));
}

}  // namespace

HookTable<Writer> literal_writers() {
  return {
      {"literal", literal},
      {"fill_computed_shape", fill_computed_shape},
  };
}

}  // namespace pirkit::legacy
