#include "targets/program_desc/draft.h"

#include <algorithm>

#include "formats/program_desc/fields.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::legacy {
namespace {

Attribute scalar_of(Context& context, Attribute value) {
  if (value.is<bool>() || value.is<Complex<double>>()) return value;
  if (const auto* complex = value.get_if<Complex<float>>()) {
    return context.attribute(Complex<double>{complex->real, complex->imaginary});
  }
  return value.is_integral() ? context.attribute(value.as_int())
                             : context.attribute(value.as_double());
}

std::int32_t code_of(DType dtype) {
  if (dtype == DType::Undefined) return -1;
  const std::optional<int> code = paddle_code(dtype);
  if (!code) refuse("the legacy format has no {}", long_name(dtype));
  return *code;
}

Attribute element_of(Context& context, Attribute value, AttrKind kind) {
  if (const auto* tagged = value.get_if<Scalar>()) value = tagged->value;
  if (const auto* dtype = value.get_if<DType>()) value = context.attribute(code_of(*dtype));
  if (kind == AttrKind::Scalar) return scalar_of(context, value);
  if (kind == AttrKind::String && value.is_real()) {
    return context.attribute(strformat("{}", value.as_double()));
  }
  if (kind == AttrKind::Float) return context.attribute(static_cast<float>(value.as_double()));
  return coerce(context, value, value_type(kind));
}

Attribute converted(Context& context, Attribute value, AttrKind kind) {
  if (value.is<IntArray>()) value = context.array_attribute<std::int64_t>(value.as_ints());
  if (!is_list(kind)) return element_of(context, value, kind);
  ArrayAttr elements = value.is<ArrayAttr>() ? value.as_array() : ArrayAttr{value};
  for (Attribute& element : elements) {
    element = element_of(context, element, element_kind(kind));
  }
  return context.attribute(std::move(elements));
}

template <class Desc>
void put(std::vector<Desc>& descs, Desc desc) {
  const auto earlier = std::ranges::find(descs, desc.name, &Desc::name);
  if (earlier == descs.end()) return descs.push_back(std::move(desc));
  *earlier = std::move(desc);
}

template <class Desc>
void sort_by_name(std::vector<Desc>& descs) {
  std::ranges::sort(descs, {}, [](const Desc& desc) { return desc.name.str(); });
}

}  // namespace

Draft::Draft(Context& context, std::string_view type)
    : context_(&context), prototype_(Prototypes::of(context).find(type)) {
  if (!prototype_) fail_internal("there is no legacy op {}", quote(type));
  op_.type = prototype_->name;
  op_.inputs.reserve(prototype_->inputs.size());
  op_.outputs.reserve(prototype_->outputs.size());
  for (const SlotProto& slot : prototype_->inputs) {
    op_.inputs.push_back({slot.name, {}});
  }
  for (const AttrProto& attribute : prototype_->attributes) {
    if (!attribute.default_value || attribute.is_hint) continue;
    op_.attrs.push_back({attribute.name, attribute.kind, attribute.default_value});
  }
}

Draft& Draft::input(std::string_view slot, std::vector<Identifier> variables) {
  put(op_.inputs, {context_->identifier(slot), std::move(variables)});
  return *this;
}

Draft& Draft::output(std::string_view slot, std::vector<Identifier> variables) {
  put(op_.outputs, {context_->identifier(slot), std::move(variables)});
  return *this;
}

Draft& Draft::set(std::string_view name, const Literal& value) {
  const AttrProto* attribute = prototype_->find_attribute(name);
  if (!attribute) fail_internal("{} has no attribute {}", op_.type.str(), quote(name));
  return set(name, attribute->kind, value);
}

Draft& Draft::set(std::string_view name, AttrKind kind, const Literal& value) {
  try {
    const Attribute fitted = converted(*context_, value.to_attribute(*context_), kind);
    put(op_.attrs, {context_->identifier(name), kind, fitted});
  } catch (const Error& error) {
    refuse("attribute {} of the legacy op: {}", quote(name), error.cause());
  }
  return *this;
}

Draft& Draft::remove(std::string_view name) {
  std::erase_if(op_.attrs, [&](const AttrDesc& attr) { return attr.name == name; });
  std::erase_if(op_.outputs, [&](const SlotDesc& slot) { return slot.name == name; });
  return *this;
}

OpDesc Draft::finish() && {
  sort_by_name(op_.inputs);
  sort_by_name(op_.outputs);
  sort_by_name(op_.attrs);
  return std::move(op_);
}

}  // namespace pirkit::legacy
