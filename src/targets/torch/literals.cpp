#include "targets/torch/literals.h"

#include <algorithm>
#include <cmath>

#include "support/format.h"

namespace pirkit::torch {
namespace {

Code bool_literal(bool value) {
  return value ? "True" : "False";
}

}  // namespace

Code dtype_literal(DType dtype) {
  using enum DType;
  constexpr std::array kComputed = {Bool, I8, I16, I32, I64, U8, F16, BF16, F32, F64, C64, C128};
  if (std::ranges::count(kComputed, dtype) == 0)
    refuse("PyTorch does not compute in {}", long_name(dtype));
  return strformat("torch.{}", long_name(dtype));
}

Code real_literal(double number, DType dtype) {
  if (std::isnan(number)) return "torch.nan";
  if (std::isinf(number)) return number < 0 ? "-torch.inf" : "torch.inf";
  // Python reads the shortest digits of the largest float32 as a slightly larger double, which
  // PyTorch rejects as an overflow.
  const bool is_short = dtype != DType::F64 && std::abs(number) < 3.4e38;
  const Code digits =
      is_short ? strformat("{}", static_cast<float>(number)) : strformat("{}", number);
  return digits.find_first_of(".e") == Code::npos ? digits + ".0" : digits;
}

std::vector<Code> literals_of(const Ints& numbers) {
  std::vector<Code> literals;
  for (const std::int64_t number : numbers) {
    literals.push_back(std::to_string(number));
  }
  return literals;
}

std::vector<Code> literals_of(const Tensor& tensor) {
  if (is_integer(tensor.dtype())) return literals_of(tensor.to_ints());
  std::vector<Code> literals;
  for (const double number : tensor.to_doubles()) {
    literals.push_back(tensor.dtype() == DType::Bool ? bool_literal(number != 0)
                                                     : real_literal(number, tensor.dtype()));
  }
  return literals;
}

Code attribute_literal(Attribute attribute) {
  if (const auto* scalar = attribute.get_if<Scalar>()) return attribute_literal(scalar->value);
  if (attribute.is<bool>()) return bool_literal(attribute.as_bool());
  if (attribute.is_integral()) return std::to_string(attribute.as_int());
  if (attribute.is_real()) {
    const double number = attribute.as_double();
    const bool was_float32 = number == static_cast<double>(static_cast<float>(number));
    return real_literal(number, was_float32 ? DType::F32 : DType::F64);
  }
  if (attribute.is<std::string>()) return python::string_literal(attribute.as_string());
  if (attribute.is<DType>()) return dtype_literal(attribute.as_dtype());
  if (attribute.is<IntArray>()) return tuple_of(literals_of(attribute.as_ints()));
  std::vector<Code> items;
  std::ranges::transform(attribute.as_array(), std::back_inserter(items), attribute_literal);
  return tuple_of(items);
}

Code one_or_tuple(const Ints& numbers) {
  return numbers.size() == 1 ? std::to_string(numbers.front()) : tuple_of(literals_of(numbers));
}

Code same_or_tuple(const Ints& numbers) {
  const bool are_equal = std::ranges::count(numbers, numbers.at(0)) == std::ssize(numbers);
  return one_or_tuple(are_equal ? Ints{numbers.front()} : numbers);
}

Code keyword(std::string_view name, const Code& value, std::string_view default_value) {
  return value == default_value ? Code() : strformat("{}={}", name, value);
}

Code keyword(std::string_view name, bool value, bool default_value) {
  return keyword(name, bool_literal(value), bool_literal(default_value));
}

}  // namespace pirkit::torch
