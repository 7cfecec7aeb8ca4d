#include "pirkit/ops/value_shape.h"

#include "ops/shape/contents.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

std::string spell_element(const Element& element) {
  const double* real = std::get_if<double>(&element);
  return real ? strformat("{}", *real) : to_string(std::get<Dim>(element));
}

}  // namespace

ValueShape ValueShape::tensor(DType dtype, Dims dims) {
  return {Kind::Tensor, dtype, std::move(dims)};
}

ValueShape ValueShape::of(Type type) {
  if (const auto* dense = type.get_if<TensorType>()) {
    return tensor(dense->dtype, to_dims(dense->dims));
  }
  if (type.is<TensorArrayType>()) return {Kind::Array, type.dtype(), to_dims(type.dims())};
  const auto* vector = type.get_if<VectorType>();
  if (!vector) return {};
  ValueShape shape = {Kind::Vector};
  for (const Type element : vector->elements) {
    shape.parts.push_back(of(element));
  }
  return shape;
}

std::optional<Dims> ValueShape::integers() const {
  Dims values;
  if (kind == Kind::Vector) {
    for (const ValueShape& part : parts) {
      // A part stands for one integer, even where its own size is dynamic.
      const Dims more = part.integers().value_or(Dims(1));
      values.insert(values.end(), more.begin(), more.end());
    }
    return values;
  }
  const std::optional<std::size_t> count = followed_count(dims);
  if (kind != Kind::Tensor || !count) return std::nullopt;
  for (const Element& element : contents) {
    values.push_back(as_integer(element));
  }
  values.resize(*count);
  return values;
}

std::optional<Tensor> ValueShape::constant() const {
  if (contents.empty()) return std::nullopt;
  Ints whole;
  std::vector<double> reals;
  for (const Element& element : contents) {
    if (const double* real = std::get_if<double>(&element)) {
      reals.push_back(*real);
    } else if (const std::optional<std::int64_t> integer = std::get<Dim>(element).constant()) {
      whole.push_back(*integer);
    }
  }
  if (whole.size() == contents.size()) return Tensor::from_ints(dtype, to_sizes(dims), whole);
  if (reals.size() == contents.size()) return Tensor::from_doubles(dtype, to_sizes(dims), reals);
  return std::nullopt;
}

std::string to_string(const ValueShape& shape) {
  if (shape.kind == ValueShape::Kind::Other) return "?";
  if (shape.kind == ValueShape::Kind::Vector) {
    return '(' + join(shape.parts, ", ", [](const auto& part) { return to_string(part); }) + ')';
  }
  const std::string type = std::string(short_name(shape.dtype)) + to_string(shape.dims);
  if (shape.kind == ValueShape::Kind::Array) return "array<" + type + '>';
  return shape.contents.empty() ? type
                                : type + " = [" + join(shape.contents, ",", spell_element) + ']';
}

}  // namespace pirkit
