#include "import/legacy/raise/legacy_op.h"

#include <algorithm>
#include <array>

#include "formats/program_desc/fields.h"
#include "ops/upcoming.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::legacy {
namespace {

constexpr std::string_view kShapeOutput = "XShape";

/// The ops for which a tensor of one element and rank 0 is not as good as one of rank 1.
constexpr auto kRankSensitiveOps = std::to_array<std::string_view>(
    {"concat",       "expand",        "expand_as",
     "expand_as_v2", "expand_v2",     "fill_constant_batch_size_like",
     "flatten2",     "gather",        "gather_nd",
     "index_select", "lookup_table",  "lookup_table_v2",
     "matmul",       "matmul_v2",     "one_hot",
     "one_hot_v2",   "scatter",       "sequence_mask",
     "set_value",    "shape",         "slice",
     "split",        "stack",         "strided_slice",
     "tile",         "transpose2",    "unsqueeze2",
     "unstack",      "write_to_array"});

/// Passes for oneDNN and Paddle-Lite folded neighbouring ops into one through these attributes.
bool is_fusion(std::string_view name) {
  const bool only_qualifies =
      name == "fuse_alpha" || name == "fuse_beta" || name == "fuse_brelu_threshold";
  return (name.starts_with("fuse_") || name.starts_with("fused_") || name == "with_act" ||
          name == "enable_int8") &&
         !only_qualifies;
}

bool is_off(Attribute value) {
  if (const auto* list = value.get_if<ArrayAttr>()) return list->empty();
  if (const auto* text = value.get_if<std::string>()) return text->empty();
  return value.is_real() && value.as_double() == 0;
}

/// Releases differ in the widths that they write, and in whether a flag is an int.
bool can_stand_for(const AttrDesc& attr, AttrKind wanted) {
  if (is_list(attr.kind) != is_list(wanted)) return false;
  if (is_list(attr.kind) && attr.value.as_array().empty()) return true;
  const AttrKind given = element_kind(attr.kind);
  const bool is_number = given != AttrKind::String && given != AttrKind::Block;
  const bool is_whole = is_number && given != AttrKind::Float && given != AttrKind::Float64;
  switch (element_kind(wanted)) {
    case AttrKind::Boolean:
    case AttrKind::Int:
    case AttrKind::Long: return is_whole;
    case AttrKind::Float:
    case AttrKind::Float64:
    case AttrKind::Scalar: return is_number;
    default: return given == element_kind(wanted);
  }
}

bool names_variables(const AttrDesc& attr) {
  return element_kind(attr.kind) == AttrKind::Var;
}

bool is_filled(const SlotDesc* slot) {
  const auto is_real = [](Identifier name) { return name != kEmptyVariable; };
  return slot && std::ranges::any_of(slot->variables, is_real);
}

std::vector<Variable*> variables_in(const SlotDesc* slot, const Variables& variables) {
  std::vector<Variable*> found;
  if (!slot) return found;
  found.reserve(slot->variables.size());
  for (const Identifier name : slot->variables) {
    found.push_back(name == kEmptyVariable ? nullptr : &variables.get(name));
  }
  return found;
}

}  // namespace

bool fuses(const AttrDesc& attr) {
  return is_fusion(attr.name) && !is_off(attr.value);
}

bool is_annotation(std::string_view name) {
  constexpr auto kPrefixes = std::to_array<std::string_view>(
      {"op_", "use_mkldnn", "use_onednn", "use_cudnn", "use_quantizer", "mkldnn_", "onednn_",
       "Scale_", "__@", "fuse_"});
  constexpr auto kSuffixes =
      std::to_array<std::string_view>({"_threshold", "_data_format", "_bits", "with_quant_attr",
                                       "quantization_type", "bit_length", "skip_quant", "is_test"});
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return name.starts_with(prefix); }) ||
         std::ranges::any_of(kSuffixes, [&](auto suffix) { return name.ends_with(suffix); });
}

LegacyOp::LegacyOp(Translator& translator, const OpDesc& desc, const Rule& rule)
    : translator_(translator),
      desc_(desc),
      rule_(rule),
      input_was_read_(desc.inputs.size()),
      attr_was_read_(desc.attrs.size()) {}

bool LegacyOp::predates(int major, int minor) const {
  return translator_.desc().release < release_number(major, minor);
}

// Inputs.

bool LegacyOp::has_input(std::string_view slot) const {
  Value* const* changed = find_last(changed_inputs_, slot);
  return changed ? *changed != nullptr : is_filled(desc_.find_input(slot));
}

std::vector<Variable*> LegacyOp::input_variables(std::string_view slot) {
  const SlotDesc* found = desc_.find_input(slot);
  if (found) input_was_read_[found - desc_.inputs.data()] = true;
  return variables_in(found, translator_.variables());
}

Value* LegacyOp::value_of(Variable& variable) {
  const VarDesc& var = *variable.desc;
  Value* value = translator_.read(variable);
  if (!value && var.kind == VarKind::Tensor) {
    fail_format("variable {} is used before anything defines it", quote(var.name));
  }
  if (!value || !value->type()) refuse("PIR has no type for variable {}", quote(var.name));
  if (variable.is_shape_only && !rule_.legacy->forward) {
    refuse("variable {} only records a shape for a gradient op", quote(var.name));
  }
  return value;
}

std::vector<Value*> LegacyOp::exact_inputs(std::string_view slot) {
  if (Value* const* changed = find_last(changed_inputs_, slot)) {
    return *changed ? std::vector{*changed} : std::vector<Value*>{};
  }
  std::vector<Value*> values;
  for (Variable* variable : input_variables(slot)) {
    if (!variable) refuse("input {} has a gap", quote(slot));
    values.push_back(value_of(*variable));
  }
  return values;
}

std::vector<Value*> LegacyOp::inputs(std::string_view slot) {
  std::vector<Value*> values = exact_inputs(slot);
  if (!predates(2, 5) || find_last(changed_inputs_, slot)) return values;
  if (std::ranges::count(kRankSensitiveOps, desc_.type.str()) == 0) return values;
  // Before Paddle 2.5 there was no rank 0, so a value that has it now had the shape [1].
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto* tensor = values[i]->type().get_if<TensorType>();
    if (!tensor || !tensor->dims.empty()) continue;
    const Variable& variable = translator_.variables().get(desc_.find_input(slot)->variables[i]);
    if (variable.desc->dims != Ints{1}) continue;
    values[i] = builder().value("reshape", {values[i]}, {{"shape", Ints{1}}});
  }
  return values;
}

Value* LegacyOp::input(std::string_view slot) {
  if (!has_input(slot)) fail_format("input {} is missing", quote(slot));
  const std::vector<Value*> values = inputs(slot);
  if (values.size() > 1)
    fail_format("input {} takes one variable, not {}", quote(slot), values.size());
  return values.front();
}

void LegacyOp::set_input(std::string_view slot, Value* value) {
  input_variables(slot);
  changed_inputs_.emplace_back(slot, value);
}

// Attributes.

const AttrDesc* LegacyOp::take_attr(std::string_view name) {
  const AttrDesc* found = desc_.find_attr(name);
  if (found) attr_was_read_[found - desc_.attrs.data()] = true;
  return found;
}

bool LegacyOp::is_computed(std::string_view name) const {
  const AttrDesc* found = desc_.find_attr(name);
  return found && names_variables(*found) && !find_last(changed_attrs_, name);
}

Attribute LegacyOp::attr(std::string_view name) {
  if (const Attribute* changed = find_last(changed_attrs_, name)) return *changed;
  const AttrDesc* found = take_attr(name);
  const AttrProto* proto = rule_.legacy->find_attribute(name);
  if (!found) {
    if (!proto || !proto->default_value) fail_format("attribute {} is missing", quote(name));
    return proto->default_value;
  }
  if (names_variables(*found)) refuse("attribute {} is computed at run time", quote(name));
  if (proto && !can_stand_for(*found, proto->kind)) {
    fail_format("attribute {} must be of kind {}, not {}", quote(name), kind_name(proto->kind),
                kind_name(found->kind));
  }
  return found->value;
}

DType LegacyOp::dtype_attr(std::string_view name) {
  const std::int64_t code = attr(name).as_int();
  const std::optional<DType> dtype = code == -1 ? DType::Undefined : dtype_from_paddle_code(code);
  if (!dtype) fail_format("attribute {} is {}, which is no dtype", quote(name), code);
  return *dtype;
}

void LegacyOp::set_attr(std::string_view name, const Literal& value) {
  take_attr(name);
  changed_attrs_.emplace_back(name, value.to_attribute(context()));
}

// Outputs.

std::vector<Variable*> LegacyOp::output_variables(std::string_view slot) const {
  return variables_in(desc_.find_output(slot), translator_.variables());
}

bool LegacyOp::has_output(std::string_view slot) const {
  return is_filled(desc_.find_output(slot));
}

Value* LegacyOp::output(std::string_view slot) const {
  const std::vector<Value*>* values = find_last(outputs_, slot);
  return values && !values->empty() ? values->front() : nullptr;
}

void LegacyOp::set_output(std::string_view slot, Value* value) {
  set_outputs(slot, value ? std::vector{value} : std::vector<Value*>{});
}

void LegacyOp::set_outputs(std::string_view slot, std::vector<Value*> values) {
  outputs_.emplace_back(slot, std::move(values));
}

// Finishing.

void LegacyOp::check_unread(const AttrDesc& attr) {
  const AttrProto* proto = rule_.legacy->find_attribute(attr.name);
  if (!proto || proto->is_hint) {
    if (fuses(attr)) {
      refuse("attribute {} fuses another op into it", quote(attr.name));
    }
    const bool is_harmless = proto || is_off(attr.value) || is_annotation(attr.name) ||
                             (rule_.def && is_neutral(*rule_.def, attr.name, attr.value));
    if (!is_harmless) refuse("pirkit does not know what its attribute {} does", quote(attr.name));
    return;
  }
  const bool is_unneeded = rule_.legacy->forward || rule_.ignores(attr.name);
  if (is_unneeded || is_same_value(attr.value, proto->default_value)) return;
  refuse("Paddle 3 has no counterpart for its attribute {}", quote(attr.name));
}

void LegacyOp::check_nothing_is_dropped() {
  for (std::size_t i = 0; i < desc_.attrs.size(); ++i) {
    if (!attr_was_read_[i]) check_unread(desc_.attrs[i]);
  }
  for (std::size_t i = 0; i < desc_.inputs.size() && !rule_.legacy->forward; ++i) {
    const SlotDesc& slot = desc_.inputs[i];
    if (input_was_read_[i] || !is_filled(&slot) || rule_.ignores(slot.name)) continue;
    refuse("Paddle 3 has no counterpart for its input {}", quote(slot.name));
  }
  for (const SlotDesc& slot : desc_.outputs) {
    if (find_last(outputs_, slot.name) || !is_filled(&slot) || rule_.ignores(slot.name)) continue;
    const auto is_needed = [&](const Variable* variable) {
      return variable && translator_.is_needed(*variable);
    };
    if (std::ranges::none_of(output_variables(slot.name), is_needed)) continue;
    refuse("Paddle 3 has no counterpart for its output {}", quote(slot.name));
  }
}

void LegacyOp::finish() {
  check_nothing_is_dropped();
  Variables& variables = translator_.variables();
  // The gradient ops of PIR take the input itself, where the legacy ones take a note of its shape.
  if (has_output(kShapeOutput) && !find_last(outputs_, kShapeOutput)) {
    Variable* shape = output_variables(kShapeOutput).front();
    const std::vector<Variable*> source = input_variables("X");
    if (shape && !source.empty() && source.front()) {
      variables.write(*shape, translator_.read(*source.front()));
      shape->is_shape_only = true;
    }
  }
  for (const SlotDesc& slot : desc_.outputs) {
    const std::vector<Value*>* values = find_last(outputs_, slot.name);
    if (!values || values->empty() || !is_filled(&slot)) continue;
    if (values->size() != slot.variables.size()) {
      fail_format("output {} has {}, expected {}", quote(slot.name),
                  count_of(slot.variables.size(), "variable"), values->size());
    }
    for (std::size_t i = 0; i < values->size(); ++i) {
      if (slot.variables[i] == kEmptyVariable) continue;
      variables.write(variables.get(slot.variables[i]), (*values)[i]);
    }
  }
}

}  // namespace pirkit::legacy
