#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "pirkit/ir/context.h"
#include "pirkit/ops/op_def.h"

namespace pirkit {

/// A value for an attribute whose width is left for the op's signature to decide.
class Literal {
 public:
  Literal(bool value) : value_(value) {}
  Literal(std::integral auto value) : value_(static_cast<std::int64_t>(value)) {}
  Literal(std::floating_point auto value) : value_(static_cast<double>(value)) {}
  Literal(const char* text) : value_(std::string(text)) {}
  Literal(std::string_view text) : value_(std::string(text)) {}
  Literal(std::string text) : value_(std::move(text)) {}
  Literal(Ints values) : value_(std::move(values)) {}
  Literal(std::vector<double> values) : value_(std::move(values)) {}
  Literal(DType dtype) : value_(dtype) {}
  Literal(Place place) : value_(std::move(place)) {}
  Literal(Attribute attribute) : value_(attribute) {}

  /// At its widest: integers are i64 and floats f64.
  Attribute to_attribute(Context& context) const;

 private:
  std::variant<bool, std::int64_t, double, std::string, Ints, std::vector<double>, DType, Place,
               Attribute>
      value_;
};

/// `attribute` as the kind that `type` asks for. A float may be rounded to f32; an integer that
/// does not fit, or a value of another kind altogether, is an error. A scalar takes its usual kind
/// only where that holds it exactly.
Attribute coerce(Context& context, Attribute attribute, AttrType type);

}  // namespace pirkit
