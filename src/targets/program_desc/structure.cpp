// Writing inputs, outputs, parameters, vectors, and the ops that were never translated.

#include <unordered_set>

#include "import/legacy/untranslated.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/interface.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/program_desc/emitter.h"

namespace pirkit::legacy {
namespace {

/// The variable through which all inputs come, or all outputs go.
Identifier holder(Emitter& emitter, std::string_view name, VarKind kind) {
  VarDesc& var = emitter.global(name, {});
  var.kind = kind;
  var.persistable = true;
  return var.name;
}

VarDesc& named_variable(Emitter& emitter, std::string_view name, Type type) {
  if (name == "feed" || name == "fetch")
    refuse("the legacy format reserves the name {}", quote(name));
  return emitter.global(name, type);
}

bool is_held_in_other_rank(const Emitter& emitter, const Value& value) {
  return value.type().is<TensorType>() && emitter.held_dims(value.dims()) != value.dims();
}

void change_rank(Emitter& emitter, Draft draft, Identifier from, Identifier to) {
  const Type scratch = emitter.context().tensor_type(emitter.declaration(from).dtype, {0, 1});
  draft.input("X", {from}).output("Out", {to});
  emitter.append(draft.output("XShape", {emitter.temporary("rank.XShape", scratch)}));
}

void write_output(Emitter& emitter, const Port& output) {
  const Identifier source = emitter.read(output.value);
  const Identifier variable = named_variable(emitter, output.name, output.value->type()).name;
  if (is_held_in_other_rank(emitter, *output.value)) {
    change_rank(emitter, emitter.draft("squeeze2").set("axes", Ints{0}), source, variable);
  } else {
    emitter.copy(source, variable);
  }
}

void parameter(Emitter& emitter, Operation& op) {
  const Value& value = *op.result();
  const bool is_data = op.is("pd_op.data");
  if (!is_persistable(value)) refuse("it is neither fed nor in the weights file");
  const bool is_unloadable = value.dtype() == DType::Bool || value.dtype() == DType::F16;
  if (is_unloadable && !emitter.runtime().quirks.loads_bool_and_half_weights) {
    refuse("{} loads no weights of {}", emitter.runtime().name, long_name(value.dtype()));
  }
  const std::string& name = op.attr(is_data ? "name" : "parameter_name").as_string();
  VarDesc& var = named_variable(emitter, name, value.type());
  var.persistable = true;
  var.is_parameter = !is_data;
  emitter.bind(value, {var.name});

  Weights& weights = op.program().weights();
  const auto weight = weights.find(name);
  if (weight != weights.end() && is_held_in_other_rank(emitter, value)) {
    weight->second = weight->second.reshaped(var.dims);
  }
}

void set_parameter(Emitter& emitter, Operation& op) {
  const Identifier source = emitter.read(op.operand(0));
  const std::string& name = op.attr("parameter_name").as_string();
  VarDesc& var = named_variable(emitter, name, op.operand(0)->type());
  var.persistable = true;
  emitter.copy(source, var.name);
}

void shadow_output(Emitter& emitter, Operation& op) {
  write_output(emitter, {op.attr("output_name").as_string(), op.operand(0), &op});
}

void combine(Emitter& emitter, Operation& op) {
  Variables variables;
  for (const Value* part : op.operands()) {
    const bool is_there = part && part->type();
    variables.push_back(is_there ? emitter.read(part) : op.context().identifier(kEmptyVariable));
  }
  emitter.bind(*op.result(), std::move(variables));
}

/// `builtin.split` and `builtin.slice`.
void take_elements(Emitter& emitter, Operation& op) {
  const Variables variables = emitter.read_all(op.operand(0));
  const std::size_t first = op.has_attr("index") ? op.attr("index").as_int() : 0;
  for (const Value* result : op.results()) {
    if (first + result->index() >= variables.size()) refuse("its vector is too short");
    emitter.bind(*result, {variables[first + result->index()]});
  }
}

void written_elsewhere(Emitter&, Operation&) {}

/// Adds the variable of each value to the slot that `names` has at its position.
std::vector<SlotDesc> slots_of(Attribute names, ValueRange values,
                               FunctionRef<Identifier(const Value&)> variable_of,
                               Context& context) {
  if (names.as_array().size() != values.size()) refuse("its slots do not match its values");
  std::vector<SlotDesc> slots;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Identifier name = context.identifier(names.as_array()[i].as_string());
    if (slots.empty() || slots.back().name != name) slots.push_back({name, {}});
    const bool is_there = values[i] && values[i]->type();
    slots.back().variables.push_back(is_there ? variable_of(*values[i])
                                              : context.identifier(kEmptyVariable));
  }
  return slots;
}

/// From "name:kind".
AttrDesc untranslated_attribute(const Operation& op, std::string_view spelling) {
  const std::size_t colon = spelling.rfind(':');
  const std::optional<AttrKind> kind = attr_kind_from_name(spelling.substr(colon + 1));
  if (!kind || colon == std::string_view::npos) refuse("{} names no attribute", quote(spelling));
  const std::string_view name = spelling.substr(0, colon);
  const bool refers_elsewhere = *kind == AttrKind::Block || *kind == AttrKind::Blocks ||
                                *kind == AttrKind::Var || *kind == AttrKind::Vars;
  if (refers_elsewhere) refuse("{}", op.attr(kReasonAttr).as_string());
  return {op.context().identifier(name), *kind, op.attr(name)};
}

}  // namespace

HookTable<Writer> structure_writers() {
  return {
      {"parameter", parameter},         {"set_parameter", set_parameter},
      {"shadow_output", shadow_output}, {"combine", combine},
      {"take_elements", take_elements}, {"written_elsewhere", written_elsewhere},
  };
}

void write_feeds(Emitter& emitter, const Program& program) {
  const std::vector<Port> inputs = inputs_of(program);
  for (std::size_t column = 0; column < inputs.size(); ++column) {
    const Port& input = inputs[column];
    const Identifier feed = holder(emitter, "feed", VarKind::FeedList);
    VarDesc& var = named_variable(emitter, input.name, input.value->type());
    if (var.need_check_feed) refuse("two inputs are named {}", quote(input.name));
    var.need_check_feed = var.stop_gradient = true;
    emitter.bind(*input.value, {var.name});
    Draft draft = emitter.draft("feed").input("X", {feed}).output("Out", {var.name});
    emitter.append(draft.set("col", column));
  }
  for (const Port& input : inputs) {
    if (!is_held_in_other_rank(emitter, *input.value) || !input.value->has_uses()) continue;
    const Identifier fed = emitter.read(input.value);
    change_rank(emitter, emitter.draft("reshape2").set("shape", Ints{1}), fed,
                emitter.define(*input.value).front());
  }
}

void write_fetches(Emitter& emitter, const Program& program) {
  std::vector<Port> outputs = outputs_of(program);
  // An output may have the name of an input, which the others must read before it is overwritten.
  std::unordered_set<std::string> input_names;
  for (const Port& input : inputs_of(program)) {
    input_names.insert(input.name);
  }
  for (const bool has_input_name : {false, true}) {
    for (const Port& output : outputs) {
      if (input_names.contains(output.name) == has_input_name) write_output(emitter, output);
    }
  }
  for (std::size_t column = 0; column < outputs.size(); ++column) {
    const Identifier fetch = holder(emitter, "fetch", VarKind::FetchList);
    const Identifier variable = emitter.context().identifier(outputs[column].name);
    Draft draft = emitter.draft("fetch").input("X", {variable}).output("Out", {fetch});
    emitter.append(draft.set("col", column));
  }
}

void write_untranslated(Emitter& emitter, const Operation& op) {
  Context& context = op.context();
  OpDesc desc;
  desc.type = context.identifier(op.short_name());
  const auto read = [&](const Value& value) { return emitter.read(&value); };
  const auto define = [&](const Value& value) { return emitter.define(value).at(0); };
  desc.inputs = slots_of(op.attr(kInputSlotsAttr), op.operands(), read, context);
  desc.outputs = slots_of(op.attr(kOutputSlotsAttr), op.results(), define, context);
  for (const Attribute spelling : op.attr(kAttrKindsAttr).as_array()) {
    desc.attrs.push_back(untranslated_attribute(op, spelling.as_string()));
  }
  emitter.append(std::move(desc));
}

}  // namespace pirkit::legacy
