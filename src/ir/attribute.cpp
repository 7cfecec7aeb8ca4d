#include "pirkit/ir/attribute.h"

#include <cmath>

#include "support/format.h"

namespace pirkit {
namespace {

[[noreturn]] void fail_expected(std::string_view wanted, Attribute found) {
  fail_invalid("expected {}, found {}", wanted, to_string(found));
}

template <class T>
const T& require(Attribute attribute, std::string_view wanted) {
  const T* value = attribute.get_if<T>();
  if (!value) fail_expected(wanted, attribute);
  return *value;
}

}  // namespace

bool Attribute::is_integral() const {
  if (const auto* scalar = get_if<Scalar>()) return scalar->value.is_integral();
  return is<bool>() || is<std::int32_t>() || is<std::int64_t>() || is<IndexAttr>();
}

bool Attribute::is_real() const {
  if (const auto* scalar = get_if<Scalar>()) return scalar->value.is_real();
  return is_integral() || is<float>() || is<double>();
}

bool Attribute::as_bool() const {
  if (!is_integral()) fail_expected("a bool", *this);
  return as_int() != 0;
}

std::int64_t Attribute::as_int() const {
  if (const auto* value = get_if<std::int32_t>()) return *value;
  if (const auto* value = get_if<std::int64_t>()) return *value;
  if (const auto* value = get_if<bool>()) return *value ? 1 : 0;
  if (const auto* index = get_if<IndexAttr>()) return index->value;
  if (const auto* scalar = get_if<Scalar>()) return scalar->value.as_int();
  if (is_real()) {
    const double value = as_double();
    const bool fits = value >= -0x1p63 && value < 0x1p63;
    if (fits && value == std::trunc(value)) return static_cast<std::int64_t>(value);
  }
  fail_expected("an integer", *this);
}

double Attribute::as_double() const {
  if (const auto* value = get_if<float>()) return *value;
  if (const auto* value = get_if<double>()) return *value;
  if (const auto* scalar = get_if<Scalar>()) return scalar->value.as_double();
  if (!is_integral()) fail_expected("a number", *this);
  return static_cast<double>(as_int());
}

const std::string& Attribute::as_string() const {
  return require<std::string>(*this, "a string");
}

DType Attribute::as_dtype() const {
  return require<DType>(*this, "a dtype");
}

const std::vector<Attribute>& Attribute::as_array() const {
  return require<ArrayAttr>(*this, "an array");
}

Ints Attribute::as_ints() const {
  if (const auto* array = get_if<IntArray>()) return array->values;
  Ints values;
  values.reserve(as_array().size());
  for (const Attribute element : as_array()) {
    values.push_back(element.as_int());
  }
  return values;
}

std::vector<double> Attribute::as_doubles() const {
  if (const auto* array = get_if<IntArray>()) return {array->values.begin(), array->values.end()};
  std::vector<double> values;
  values.reserve(as_array().size());
  for (const Attribute element : as_array()) {
    values.push_back(element.as_double());
  }
  return values;
}

}  // namespace pirkit
