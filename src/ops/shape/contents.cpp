#include "ops/shape/contents.h"

#include <cmath>
#include <limits>
#include <utility>

namespace pirkit {
namespace {

/// Below this, a double holds every integer.
constexpr double kExactIntegers = 0x1p53;

bool fits(std::int64_t value, DType dtype) {
  switch (dtype) {
    case DType::I8: return std::in_range<std::int8_t>(value);
    case DType::U8: return std::in_range<std::uint8_t>(value);
    case DType::I16: return std::in_range<std::int16_t>(value);
    case DType::I32: return std::in_range<std::int32_t>(value);
    default: return dtype == DType::I64;
  }
}

Dim cast_to_bool(const Element& element) {
  if (const double* real = std::get_if<double>(&element)) return *real != 0 ? 1 : 0;
  const Dim& integer = std::get<Dim>(element);
  if (integer == 0) return 0;
  return surely_differ(integer, 0) ? 1 : Dim();
}

Dim cast_to_integer(const Element& element, DType dtype) {
  const double* real = std::get_if<double>(&element);
  Dim integer = real ? as_integer(std::trunc(*real)) : std::get<Dim>(element);
  if (integer.constant()) return fits(*integer.constant(), dtype) ? integer : Dim();
  return dtype == DType::I32 || dtype == DType::I64 ? integer : Dim();
}

Element cast_to_float(const Element& element, DType dtype) {
  const Dim* integer = std::get_if<Dim>(&element);
  if (integer && !integer->constant()) return element;
  const std::optional<double> real = as_real(element);
  if (!real) return {};
  if (dtype == DType::F64 || !std::isfinite(*real)) return *real;
  if (std::abs(*real) > std::numeric_limits<float>::max()) return {};
  return static_cast<double>(static_cast<float>(*real));
}

}  // namespace

std::optional<std::size_t> followed_count(ListRef<Dim> dims) {
  std::int64_t count = 1;
  for (const Dim& dim : dims) {
    const std::int64_t size = dim.constant().value_or(kDynamic);
    if (size < 0 || size > kFollowedElements) return std::nullopt;
    count *= size;
    if (count > kFollowedElements) return std::nullopt;
  }
  return count;
}

Element to_element(Attribute number) {
  if (const auto* tagged = number.get_if<Scalar>()) number = tagged->value;
  if (number.is_integral()) return Dim(number.as_int());
  return number.is_real() ? Element(number.as_double()) : Element();
}

Dim as_integer(const Element& element) {
  const double* real = std::get_if<double>(&element);
  if (!real) return std::get<Dim>(element);
  const bool is_whole = std::trunc(*real) == *real && std::abs(*real) < kExactIntegers;
  return is_whole ? Dim(static_cast<std::int64_t>(*real)) : Dim();
}

std::optional<double> as_real(const Element& element) {
  if (const double* real = std::get_if<double>(&element)) return *real;
  const std::optional<std::int64_t> integer = std::get<Dim>(element).constant();
  if (!integer || std::abs(static_cast<double>(*integer)) >= kExactIntegers) return std::nullopt;
  return static_cast<double>(*integer);
}

bool is_known(const Element& element) {
  const Dim* integer = std::get_if<Dim>(&element);
  return !integer || integer->is_known();
}

bool surely_equal(const Element& left, const Element& right) {
  if (left != right) return false;
  const double* real = std::get_if<double>(&left);
  return !real || std::signbit(*real) == std::signbit(std::get<double>(right));
}

Element cast_element(const Element& element, DType dtype) {
  if (dtype == DType::Bool) return cast_to_bool(element);
  if (is_integer(dtype)) return cast_to_integer(element, dtype);
  if (dtype == DType::F32 || dtype == DType::F64) return cast_to_float(element, dtype);
  return {};
}

Element element_at(const ValueShape& tensor, ListRef<std::int64_t> index) {
  if (tensor.contents.empty() || index.size() < tensor.dims.size()) return {};
  const std::int64_t* position = index.data() + (index.size() - tensor.dims.size());
  std::int64_t offset = 0;
  for (const Dim& dim : tensor.dims) {
    const std::int64_t size = dim.constant().value_or(0);
    const std::int64_t step = size == 1 ? 0 : *position;
    if (step < 0 || step >= size) return {};
    offset = offset * size + step;
    ++position;
  }
  return tensor.contents[offset];
}

void fill_contents(ValueShape& tensor, FunctionRef<Element(const Ints&)> element) {
  const std::size_t count = followed_count(tensor.dims).value_or(0);
  std::vector<Element> contents;
  contents.reserve(count);
  Ints index(count == 0 ? 0 : tensor.dims.size());
  while (contents.size() < count) {
    contents.push_back(element(index));
    for (std::size_t axis = index.size(); axis-- > 0;) {
      if (++index[axis] < tensor.dims[axis].constant()) break;
      index[axis] = 0;
    }
  }
  tensor.contents = std::move(contents);
}

ValueShape with_dims(const ValueShape& source, Dims dims) {
  ValueShape result = ValueShape::tensor(source.dtype, std::move(dims));
  if (followed_count(result.dims) == source.contents.size()) result.contents = source.contents;
  return result;
}

ValueShape either(const ValueShape& left, const ValueShape& right) {
  if (left.is_empty_array) return right;
  if (right.is_empty_array) return left;
  const bool are_alike = left.kind == right.kind && left.dtype == right.dtype &&
                         left.rank() == right.rank() && left.parts.size() == right.parts.size();
  if (!are_alike) return {};

  ValueShape common = left;
  for (std::size_t i = 0; i < common.parts.size(); ++i) {
    common.parts[i] = either(left.parts[i], right.parts[i]);
  }
  for (std::size_t i = 0; i < common.dims.size(); ++i) {
    if (left.dims[i] != right.dims[i]) common.dims[i] = {};
  }
  if (left.dims != right.dims || right.contents.empty()) common.contents.clear();
  for (std::size_t i = 0; i < common.contents.size(); ++i) {
    if (!surely_equal(left.contents[i], right.contents[i])) common.contents[i] = {};
  }
  return common;
}

}  // namespace pirkit
