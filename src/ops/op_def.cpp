#include "pirkit/ops/op_def.h"

#include <algorithm>

#include "ops/record_parser.h"

namespace pirkit {
namespace {

bool is_of_kind(Attribute attribute, AttrKind kind) {
  switch (kind) {
    case AttrKind::Any: return true;
    case AttrKind::Bool: return attribute.is<bool>();
    case AttrKind::I32: return attribute.is<std::int32_t>();
    case AttrKind::I64: return attribute.is<std::int64_t>();
    case AttrKind::F32: return attribute.is<float>();
    case AttrKind::F64: return attribute.is<double>();
    case AttrKind::String: return attribute.is<std::string>();
    case AttrKind::DType: return attribute.is<DType>();
    case AttrKind::Place: return attribute.is<Place>();
    case AttrKind::IntArray: return attribute.is<IntArray>();
    case AttrKind::Scalar:
      return attribute.is_real() || attribute.is<Scalar>() || attribute.is<std::string>() ||
             attribute.is<Complex<float>>() || attribute.is<Complex<double>>();
  }
  return false;
}

std::optional<std::size_t> index_of(const std::vector<ValueDef>& defs, std::string_view name) {
  const auto found = std::ranges::find(defs, name, &ValueDef::name);
  if (found == defs.end()) return std::nullopt;
  return found - defs.begin();
}

}  // namespace

bool AttrType::admits(Attribute attribute) const {
  if (!is_array) return is_of_kind(attribute, kind);
  const auto* elements = attribute.get_if<ArrayAttr>();
  const auto fits = [this](Attribute element) { return is_of_kind(element, kind); };
  return elements && std::ranges::all_of(*elements, fits);
}

std::string to_string(AttrType type) {
  return std::string(attr_kind_name(type.kind)) + (type.is_array ? "[]" : "");
}

std::optional<std::size_t> OpDef::operand_index(std::string_view operand_name) const {
  return index_of(operands, operand_name);
}

std::optional<std::size_t> OpDef::result_index(std::string_view result_name) const {
  return index_of(results, result_name);
}

const AttrDef* OpDef::find_attribute(std::string_view attribute_name) const {
  const auto found = std::ranges::find(attributes, attribute_name, &AttrDef::name);
  return found == attributes.end() ? nullptr : &*found;
}

bool OpDef::has_trait(std::string_view trait) const {
  return std::ranges::find(traits, trait) != traits.end();
}

const Clause* OpDef::find_clause(std::string_view keyword) const {
  const auto found = std::ranges::find(clauses, keyword, &Clause::keyword);
  return found == clauses.end() ? nullptr : &*found;
}

}  // namespace pirkit
