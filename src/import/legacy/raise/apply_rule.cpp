// The part of LegacyOp that runs a rule forwards.

#include <algorithm>

#include "import/legacy/raise/legacy_op.h"
#include "import/legacy/raise/raise.h"
#include "pirkit/ops/infer.h"
#include "support/format.h"
#include "support/numbers.h"
#include "support/text.h"

namespace pirkit::legacy {
namespace {

ValueKind kind_of(VarKind kind) {
  switch (kind) {
    case VarKind::SelectedRows: return ValueKind::SelectedRows;
    case VarKind::TensorArray: return ValueKind::TensorArray;
    case VarKind::SparseCoo: return ValueKind::SparseCoo;
    case VarKind::SparseCsr: return ValueKind::SparseCsr;
    default: return ValueKind::Tensor;
  }
}

/// Paddle 3 still writes ProgramDescs, with the slots that its ops have gained since 2.6.
std::string_view newer_slot(const std::vector<SlotDesc>& slots,
                            const std::vector<SlotProto>& declared, std::string_view field) {
  for (const SlotDesc& slot : slots) {
    const bool is_new = std::ranges::count(declared, slot.name, &SlotProto::name) == 0;
    if (is_new && is_same_name(slot.name, field)) return slot.name;
  }
  return {};
}

/// The tolerances of `allclose` are text, since there was no attribute for a double.
Attribute number_from(Context& context, const std::string& text) {
  double value = 0;
  if (read_number(text, value).ec != std::errc()) {
    fail_format("{} is not a number", quote(text));
  }
  return context.attribute(value);
}

bool is_dense(const Value* value) {
  const Type type = value ? value->type() : Type();
  if (const auto* vector = type.get_if<VectorType>()) {
    return std::ranges::all_of(vector->elements, &Type::is<TensorType>);
  }
  return !type || type.is<TensorType>() || type.is<TensorArrayType>();
}

/// Files declare wrong dtypes and sizes, so the declared types stay only where no rule applies.
void correct_result_types(Operation& op, const OpDef& def) {
  if (!def.find_clause("shape")) return;
  if (!std::ranges::all_of(op.operands(), is_dense) ||
      !std::ranges::all_of(op.results(), is_dense)) {
    return;
  }
  const std::vector<Type> declared = types_of(op.results());
  try {
    infer_result_types(op);
  } catch (const Error& error) {
    // Whether the op can run is for `check` to say.
    rethrow_if_internal(error);
  }
  for (Value* result : op.results()) {
    const Type before = declared[result->index()];
    if (!before || !result->type()) result->set_type(before);
  }
}

}  // namespace

std::string LegacyOp::unmet_condition() {
  for (const auto& [attribute, value] : rule_.requirements) {
    const Attribute found = attr(attribute->name);
    if (is_same_value(found, value)) continue;
    return strformat("Paddle 3 has no counterpart for {} = {}", attribute->name.str(),
                     to_string(found));
  }
  for (const SlotProto* slot : rule_.without) {
    if (!has_input(slot->name)) continue;
    return strformat("Paddle 3 has no counterpart for its input {}", quote(slot->name));
  }
  return {};
}

bool LegacyOp::meets_conditions() {
  for (std::size_t i = 0; i < rule_.operands.size(); ++i) {
    const Binding& binding = rule_.operands[i];
    const bool needs_slot = !rule_.def->operands[i].is_optional && !binding.attribute;
    if (needs_slot && binding.slots.size() == 1 && !has_input(binding.slots[0]->name)) return false;
  }
  return unmet_condition().empty();
}

bool LegacyOp::has_operand_kinds() {
  for (std::size_t i = 0; i < rule_.operands.size(); ++i) {
    for (const SlotProto* slot : rule_.operands[i].slots) {
      for (const Variable* variable : input_variables(slot->name)) {
        if (variable && kind_of(variable->desc->kind) != rule_.def->operands[i].kind) return false;
      }
    }
  }
  return true;
}

// Operands.

Value* LegacyOp::operand(std::string_view field) {
  const std::optional<std::size_t> index = rule_.def->operand_index(field);
  if (!index) fail_internal("{} has no operand {}", rule_.def->name.str(), quote(field));
  Value* value = build_operand(*index);
  give_operand(field, value);
  return value;
}

void LegacyOp::give_operand(std::string_view field, Value* value) {
  given_operands_.emplace_back(field, value);
}

Value* LegacyOp::build_operand(std::size_t index) {
  const ValueDef& def = rule_.def->operands[index];
  if (Value* const* given = find_last(given_operands_, def.name)) return *given;
  const Binding& binding = rule_.operands[index];
  return def.mutable_type ? mutable_operand(def, binding) : tensor_operand(def, binding);
}

Value* LegacyOp::tensor_operand(const ValueDef& def, const Binding& binding) {
  const std::string_view slot = binding.slots.empty()
                                    ? newer_slot(desc_.inputs, rule_.legacy->inputs, def.name)
                                    : binding.slots[0]->name;
  if (def.is_optional && !has_input(slot)) return nullptr;
  if (slot.empty()) refuse("it has no input for operand {}", quote(def.name));
  if (def.is_optional && rule_.legacy->forward && !find_last(changed_inputs_, slot)) {
    // The forward op may have left out the result.
    Variable* variable = input_variables(slot).front();
    const Value* value = variable ? translator_.read(*variable) : nullptr;
    if (!value || !value->type()) return nullptr;
  }
  if (!def.is_list || !has_input(slot)) return input(slot);
  return builder().combine(inputs(slot));
}

Value* LegacyOp::mutable_operand(const ValueDef& def, const Binding& binding) {
  const bool takes_many = def.mutable_type->kind == pirkit::AttrKind::IntArray;
  const auto pack = [&](const std::vector<Value*>& values, bool is_list) {
    if (takes_many && is_list) return builder().combine(values);
    if (values.size() != 1) fail_format("{} takes one variable", quote(def.name));
    return values.front();
  };
  const auto is_filled = [&](const SlotProto* slot) { return has_input(slot->name); };
  if (const auto slot = std::ranges::find_if(binding.slots, is_filled);
      slot != binding.slots.end()) {
    Value* value = pack(exact_inputs((*slot)->name), (*slot)->is_list);
    // The other sources are overruled. Reading them keeps `finish` from reporting them as dropped.
    for (const SlotProto* outranked : binding.slots) {
      input_variables(outranked->name);
    }
    if (binding.attribute) take_attr(binding.attribute->name);
    return value;
  }
  if (!binding.attribute) {
    if (def.default_value) return builder().mutable_constant(def.default_value, *def.mutable_type);
    if (binding.slots.empty()) refuse("it has no input for operand {}", quote(def.name));
    return input(binding.slots[0]->name);
  }

  const std::string_view name = binding.attribute->name;
  if (is_computed(name)) {
    const AttrDesc& names = *take_attr(name);
    std::vector<Value*> values;
    for (const Attribute each :
         is_list(names.kind) ? names.value.as_array() : ArrayAttr{names.value}) {
      values.push_back(
          value_of(translator_.variables().get(context().identifier(each.as_string()))));
    }
    return pack(values, is_list(names.kind));
  }
  const AttrDesc* written = take_attr(name);
  const bool was_a_number =
      binding.attribute->kind == AttrKind::String && written && written->value.is_real();
  Attribute constant = was_a_number ? written->value : attr(name);
  if (constant.is<std::string>()) constant = number_from(context(), constant.as_string());
  return builder().mutable_constant(constant, *def.mutable_type);
}

// Attributes.

void LegacyOp::give_attr(std::string_view field, const Literal& value) {
  given_attrs_.emplace_back(field, value.to_attribute(context()));
}

Attribute LegacyOp::build_attribute(std::size_t index) {
  const AttrDef& def = rule_.def->attributes[index];
  const Binding& binding = rule_.attributes[index];
  if (const Attribute* given = find_last(given_attrs_, def.name)) {
    if (binding.attribute) take_attr(binding.attribute->name);
    return *given;
  }
  // A ProgramDesc from Paddle 3 may have an attribute that 2.6 lacks.
  const bool is_newer =
      !binding.attribute && desc_.find_attr(def.name) && !rule_.legacy->find_attribute(def.name);
  if (binding.attribute || is_newer) {
    const std::string_view name = is_newer ? def.name : binding.attribute->name;
    const bool is_dtype = def.type.kind == pirkit::AttrKind::DType;
    return is_dtype ? context().attribute(dtype_attr(name)) : attr(name);
  }
  if (!binding.implied && !def.default_value) refuse("it has no attribute {}", quote(def.name));
  return binding.implied ? binding.implied : def.default_value;
}

// Results.

std::string_view LegacyOp::result_slot(std::size_t index) const {
  const Binding& binding = rule_.results[index];
  if (!binding.slots.empty()) return binding.slots[0]->name;
  return newer_slot(desc_.outputs, rule_.legacy->outputs, rule_.def->results[index].name);
}

Type LegacyOp::declared_result_type(std::size_t index) const {
  const ValueDef& def = rule_.def->results[index];
  const std::string_view slot = result_slot(index);
  const auto unknown = [&] { return context().tensor_type(DType::F32, {kDynamic}); };
  if (!has_output(slot)) {
    if (def.is_optional || rule_.legacy->forward) return {};
    if (def.is_list || rule_.results.size() == 1) {
      fail_format("output {} is missing", quote(slot.empty() ? def.name : slot));
    }
    return unknown();
  }
  std::vector<Type> types;
  for (const Variable* variable : output_variables(slot)) {
    const Type type = variable ? declared_type(context(), *variable->desc) : unknown();
    if (!type) refuse("PIR has no type for variable {}", quote(variable->desc->name));
    types.push_back(type);
  }
  return def.is_list ? context().type(VectorType{std::move(types)}) : types.front();
}

Operation& LegacyOp::apply(std::string_view name) {
  if (const std::string unmet = unmet_condition(); !unmet.empty()) refuse("{}", unmet);
  const OpDef& def = *rule_.def;
  std::vector<Value*> operands(def.operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    operands[i] = build_operand(i);
  }
  std::vector<NamedAttribute> attrs(def.attributes.size());
  for (std::size_t i = 0; i < attrs.size(); ++i) {
    const AttrDef& attr = def.attributes[i];
    attrs[i] = builder().named(attr.name, coerce(context(), build_attribute(i), attr.type));
  }
  std::vector<Type> types(def.results.size());
  for (std::size_t i = 0; i < types.size(); ++i) {
    types[i] = declared_result_type(i);
  }

  Operation& op = builder().create(name.empty() ? def.name : name, operands, types, attrs);
  correct_result_types(op, def);
  for (Value* result : op.results()) {
    if (!result->type()) continue;
    const bool is_list = def.results[result->index()].is_list;
    set_outputs(result_slot(result->index()),
                is_list ? builder().split(result) : std::vector{result});
  }
  return op;
}

}  // namespace pirkit::legacy
