#include "pirkit/ops/literal.h"

#include <cmath>
#include <utility>

#include "support/format.h"
#include "support/overloaded.h"

namespace pirkit {
namespace {

std::int32_t narrow_to_i32(std::int64_t value) {
  if (!std::in_range<std::int32_t>(value)) refuse("{} does not fit in an i32", value);
  return static_cast<std::int32_t>(value);
}

float narrow_to_f32(double value) {
  const auto narrow = static_cast<float>(value);
  if (std::isinf(narrow) && !std::isinf(value)) refuse("{} does not fit in an f32", value);
  return narrow;
}

bool holds_exactly(AttrKind kind, Attribute number) {
  if (!number.is_real() || number.is<bool>()) return false;
  const double value = number.as_double();
  // Past 2^53, `value` itself may be a rounded integer.
  if (number.is_integral() && std::abs(value) >= 0x1p53) return kind == AttrKind::I64;
  switch (kind) {
    case AttrKind::F64: return true;
    case AttrKind::F32: return static_cast<float>(value) == value || std::isnan(value);
    case AttrKind::I64: return number.is_integral();
    case AttrKind::I32: return number.is_integral() && std::in_range<std::int32_t>(number.as_int());
    default: return false;
  }
}

Attribute coerce_single(Context& context, Attribute attribute, AttrType type) {
  if (type.kind == AttrKind::Scalar && holds_exactly(type.usual_scalar, attribute)) {
    return coerce_single(context, attribute, {type.usual_scalar});
  }
  if (type.admits(attribute)) return attribute;
  switch (type.kind) {
    case AttrKind::Bool: return context.attribute(attribute.as_bool());
    case AttrKind::I32: return context.attribute(narrow_to_i32(attribute.as_int()));
    case AttrKind::I64: return context.attribute(attribute.as_int());
    case AttrKind::F32: return context.attribute(narrow_to_f32(attribute.as_double()));
    case AttrKind::F64: return context.attribute(attribute.as_double());
    case AttrKind::IntArray: return context.attribute(IntArray{attribute.as_ints()});
    default: fail_invalid("expected {}, found {}", to_string(type), to_string(attribute));
  }
}

}  // namespace

Attribute Literal::to_attribute(Context& context) const {
  const Overloaded convert = {
      [](Attribute attribute) { return attribute; },
      [&](const Ints& values) { return context.array_attribute<std::int64_t>(values); },
      [&](const std::vector<double>& values) { return context.array_attribute<double>(values); },
      [&](const auto& value) { return context.attribute(value); },
  };
  return std::visit(convert, value_);
}

Attribute coerce(Context& context, Attribute attribute, AttrType type) {
  if (!type.is_array) return coerce_single(context, attribute, type);
  if (type.admits(attribute)) return attribute;
  if (const auto* ints = attribute.get_if<IntArray>()) {
    attribute = context.array_attribute<std::int64_t>(ints->values);
  }
  type.is_array = false;
  ArrayAttr elements = attribute.as_array();
  for (Attribute& element : elements) {
    element = coerce_single(context, element, type);
  }
  return context.attribute(std::move(elements));
}

}  // namespace pirkit
