#include "pirkit/ops/constants.h"

#include <algorithm>

#include "pirkit/ops/access.h"
#include "pirkit/support/limits.h"

namespace pirkit {
namespace {

/// A longer literal cannot be a list of sizes or axes, so `constant_ints` does not read it.
constexpr std::int64_t kLongestList = 4096;

bool has_arithmetic(DType dtype) {
  return dtype == DType::Bool || is_integer(dtype) || (is_float(dtype) && size_of(dtype) > 1);
}

/// Integers stay integers all the way, since a double would round the large ones.
Tensor encoded(DType dtype, Ints dims, Attribute values) {
  if (std::ranges::all_of(values.as_array(), &Attribute::is_integral)) {
    return Tensor::from_ints(dtype, std::move(dims), values.as_ints());
  }
  return Tensor::from_doubles(dtype, std::move(dims), values.as_doubles());
}

std::optional<Tensor> tensor_of(DType dtype, Ints dims, Attribute values) {
  const std::optional<std::int64_t> count = element_count(dims);
  if (!count || *count > limits::kConstantElements || !has_arithmetic(dtype)) return std::nullopt;
  if (!std::ranges::all_of(values.as_array(), &Attribute::is_real)) return std::nullopt;
  const bool is_large_fill = *count > kLongestList && values.as_array().size() == 1;
  if (!is_large_fill) return encoded(dtype, std::move(dims), values);

  // A large fill is computed only on demand, since most callers need only its size.
  const Tensor element = encoded(dtype, {}, values);
  const auto repeat = [element, times = *count](FunctionRef<void(Bytes)> consume) {
    for (std::int64_t i = 0; i < times; ++i) {
      consume(element.bytes());
    }
  };
  return Tensor::computed(dtype, std::move(dims), repeat);
}

std::optional<Tensor> single_element(const Value* value) {
  std::optional<Tensor> tensor = literal_tensor(value);
  return tensor && tensor->size() == 1 ? tensor : std::nullopt;
}

}  // namespace

std::optional<Tensor> literal_tensor(const Value* value) {
  const Operation* op = value ? value->defining_op() : nullptr;
  if (!op) return std::nullopt;
  const bool is_full = op->is("pd_op.full");
  const bool is_int_array = op->is("pd_op.full_int_array");
  const bool is_assign = op->is("pd_op.assign_value") || op->is("pd_op.assign_value_");
  if (!(is_full || is_int_array || is_assign) || is_overwritten(*value)) return std::nullopt;

  const DType dtype = op->attr("dtype").as_dtype();
  if (is_int_array) {
    const Attribute values = op->attr("value");
    return tensor_of(dtype, {std::ssize(values.as_array())}, values);
  }
  const Attribute values =
      is_full ? op->context().attribute(ArrayAttr{op->attr("value")}) : op->attr("values");
  return tensor_of(dtype, op->attr("shape").as_ints(), values);
}

std::optional<Tensor> constant_tensor(const Value* value) {
  const Operation* parameter = defined_by(value, "builtin.parameter");
  if (!parameter) return literal_tensor(value);
  const Weights& weights = parameter->program().weights();
  const auto found = weights.find(parameter->attr("parameter_name").as_string());
  if (found == weights.end() || is_overwritten(*value)) return std::nullopt;
  return found->second;
}

std::optional<Ints> constant_ints(const Value* value) {
  const std::optional<ValueRange> parts = combined_values(value);
  if (!parts) {
    const std::optional<Tensor> tensor = literal_tensor(value);
    if (!tensor || tensor->size() > kLongestList) return std::nullopt;
    return tensor->to_ints();
  }
  Ints values;
  for (const Value* part : *parts) {
    const std::optional<std::int64_t> element = constant_int(part);
    if (!element) return std::nullopt;
    values.push_back(*element);
  }
  return values;
}

std::optional<std::int64_t> constant_int(const Value* value) {
  const std::optional<Tensor> tensor = single_element(value);
  return tensor ? std::optional(tensor->to_ints()[0]) : std::nullopt;
}

std::optional<double> constant_double(const Value* value) {
  const std::optional<Tensor> tensor = single_element(value);
  return tensor ? std::optional(tensor->to_doubles()[0]) : std::nullopt;
}

}  // namespace pirkit
