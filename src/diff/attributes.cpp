#include "diff/attributes.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "import/pir/versions.h"
#include "pirkit/ir/program.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/registry.h"
#include "support/intern_table.h"

namespace pirkit::comparison {
namespace {

/// Labels that change nothing about a program, and that some formats drop.
bool is_label(std::string_view name) {
  return name == "struct_name" || name.starts_with("pirkit.");
}

/// Some formats drop these flags too, and writers fill them in.
bool is_flag(std::string_view name) {
  constexpr auto kFlags = std::to_array<std::string_view>(
      {"stop_gradient", "persistable", "trainable", "need_clip", "is_parameter", "is_distributed"});
  return std::ranges::count(kFlags, name) > 0;
}

Attribute map_numbers(Context& context, Attribute value, FunctionRef<double(Attribute)> convert) {
  if (const auto* elements = value.get_if<ArrayAttr>()) {
    ArrayAttr mapped = *elements;
    for (Attribute& element : mapped) {
      element = map_numbers(context, element, convert);
    }
    return context.attribute(std::move(mapped));
  }
  const bool is_double =
      value.is_real() && !(value.is_integral() && std::abs(value.as_double()) >= 0x1p53);
  return is_double ? context.attribute(convert(value)) : value;
}

/// An attribute without the width that a file happened to give it.
struct Comparable {
  Attribute exact;
  Attribute narrowed;  ///< Rounded to f32, if an older PIR version stores it as f32.
};

Comparable comparable(const Operation& op, std::string_view name) {
  Context& context = op.context();
  const Attribute value = op.find_attr(name);
  const OpDef* def = definition(op);
  const AttrDef* declared = def ? def->find_attribute(name) : nullptr;
  if (declared && declared->type.kind == AttrKind::Scalar) {
    const Attribute number =
        map_numbers(context, value, [](Attribute one) { return one.as_double(); });
    return {number, number};
  }
  if (declared && declared->type.kind == AttrKind::F64 && was_narrower(context, *def, *declared)) {
    const auto as_float = [](Attribute one) -> double {
      return static_cast<float>(one.as_double());
    };
    return {value, map_numbers(context, value, as_float)};
  }
  return {value, value};
}

}  // namespace

bool attribute_differs(const Operation& a, const Operation& b, std::string_view name) {
  if (is_label(name)) return false;
  const bool both_have_it = a.has_attr(name) && b.has_attr(name);
  if (name == "persistable" && (a.is("builtin.parameter") || a.is("pd_op.data")) &&
      b.num_results() == 1) {
    return is_persistable(*a.result()) != is_persistable(*b.result());
  }
  if (!both_have_it) return !is_flag(name);
  if (a.attr(name) == b.attr(name)) return false;
  const Comparable first = comparable(a, name);
  const Comparable second = comparable(b, name);
  const int version = std::min(a.program().header().version, b.program().header().version);
  if (version < kNewestPirVersion) return first.narrowed != second.narrowed;
  return first.narrowed != second.exact && first.exact != second.narrowed;
}

std::size_t mix(std::size_t hash, std::size_t more) {
  const std::uint64_t product = mix_hash(hash, more);
  return product ^ (product >> 29);
}

std::size_t fingerprint(const Operation& op) {
  std::size_t attributes = 0;  // A sum, since their order does not count.
  for (const NamedAttribute& attr : op.attrs()) {
    if (is_label(attr.name) || is_flag(attr.name)) continue;
    attributes +=
        mix(attr.name.index(), std::hash<Attribute>()(comparable(op, attr.name).narrowed));
  }
  std::size_t hash = mix(op.name().index(), attributes);
  for (const Value* result : op.results()) {
    hash = mix(hash, std::hash<Type>()(result->type()));
  }
  return hash;
}

}  // namespace pirkit::comparison
