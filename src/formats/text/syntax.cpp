#include "formats/text/syntax.h"

namespace pirkit::text {

AttrType declared_type(const OpDef* def, std::string_view attribute_name) {
  // Text must read the same with and without the records of custom ops.
  if (!def || !def->name.str().starts_with("pd_op.")) return {};
  if (const AttrDef* attr = def->find_attribute(attribute_name)) return attr->type;
  const std::optional<std::size_t> index = def->operand_index(attribute_name);
  return index ? def->operands[*index].mutable_type.value_or(AttrType{}) : AttrType{};
}

AttrKind implied_number_kind(AttrType type) {
  const AttrKind kind = type.kind == AttrKind::Scalar ? type.usual_scalar : type.kind;
  const bool is_number = kind == AttrKind::I32 || kind == AttrKind::I64 || kind == AttrKind::F32 ||
                         kind == AttrKind::F64;
  return is_number ? kind : AttrKind::Any;
}

}  // namespace pirkit::text
