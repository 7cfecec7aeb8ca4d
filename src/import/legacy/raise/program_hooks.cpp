// Inputs and outputs, copies, tensor arrays, and ops that only manage memory.

#include "import/legacy/raise/hooks.h"
#include "import/legacy/raise/merging.h"
#include "import/legacy/raise/raise.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::legacy {
namespace {

Variable& sole(const std::vector<Variable*>& variables, std::string_view slot) {
  if (variables.size() != 1 || !variables[0]) fail_format("{} must be one variable", quote(slot));
  return *variables[0];
}

void take_input(LegacyOp& op, std::string_view slot, std::int64_t column) {
  op.translator().add_input(sole(op.output_variables(slot), slot), column);
  op.set_output(slot, nullptr);
}

void feed(LegacyOp& op) {
  take_input(op, "Out", op.attr("col").as_int());
}

/// Such inputs have no column, and keep the order of their ops.
void data(LegacyOp& op) {
  take_input(op, "out", op.builder().location().inner);
}

void read_batch(LegacyOp& op) {
  const Location location = op.builder().location();
  if (location.outer != 0) refuse("a reader can give inputs only in the top block");
  for (Variable* variable : op.output_variables("Out")) {
    if (variable) op.translator().add_input(*variable, location.inner);
  }
  op.set_output("Out", nullptr);
}

void fetch(LegacyOp& op) {
  const Identifier name = sole(op.input_variables("X"), "X").desc->name;
  op.translator().add_output(name, op.input("X"), op.attr("col").as_int());
}

void shadow_output(LegacyOp& op) {
  op.builder().op("builtin.shadow_output", {op.input("x")}, {{"output_name", op.attr("name")}});
}

void assign(LegacyOp& op) {
  // A copy of nothing does nothing.
  if (!op.has_input("X") || !op.translator().read(sole(op.input_variables("X"), "X"))) {
    return op.set_output("Out", nullptr);
  }
  Value* x = op.input("X");
  const std::string_view name = x->type().is<TensorArrayType>() ? "assign_array" : "assign";
  op.set_output("Out", op.builder().op(name, {x}, {}, {x->type()}).result());
}

void sum(LegacyOp& op) {
  const std::vector<Value*> terms = op.inputs("X");
  if (terms.empty() || !terms[0]->type().is<TensorArrayType>()) return void(op.apply());
  OpBuilder& b = op.builder();
  op.set_output("Out", b.op("add_n_array", {b.combine(terms)}, {}, {terms[0]->type()}).result());
}

/// The array is the op's output alone.
void write_to_array(LegacyOp& op) {
  Variable& variable = sole(op.output_variables("Out"), "Out");
  if (variable.desc->kind != VarKind::TensorArray) {
    fail_format("variable {} is no tensor array", quote(variable.desc->name));
  }
  const Value* element = op.input("X");
  const Type type = op.context().type(TensorArrayType{{element->dtype(), element->dims()}});
  Value* array = op.translator().read(variable);
  if (!array) refuse("array {} is not there yet", quote(variable.desc->name));
  op.give_operand("array", array);
  op.apply().result()->set_type(without_sizes(op.context(), type));
}

/// In a loop, what will be written to the array is not known yet, so the file is trusted for the
/// dtype and the rank.
void read_from_array(LegacyOp& op) {
  Value* element = op.apply().result();
  const Operation* source = op.input("X")->defining_op();
  if (source && source->is("pd_op.array_write_")) return;
  const Type declared = declared_type(op.context(), *sole(op.output_variables("Out"), "Out").desc);
  element->set_type(without_sizes(op.context(), declared));
}

void concatenate_array(LegacyOp& op) {
  op.apply(op.attr("use_stack").as_bool() ? "pd_op.array_to_tensor"
                                          : "pirkit.ragged_array_to_tensor");
}

/// `Out` is scratch memory for a later op, unless it is to have the input's shape and dtype too.
void share_buffer(LegacyOp& op) {
  op.attr("share_dims_and_dtype");
  std::vector<Value*> copies = op.inputs("X");
  for (Value*& value : copies) {
    value = op.builder().op("assign", {value}, {}, {value->type()}).result();
  }
  op.set_outputs("Out", std::move(copies));
  op.set_output("XOut", nullptr);
}

void nothing(LegacyOp& /*op*/) {}

/// Some gradient ops of PIR take inputs of the forward op that the legacy ones do without. The
/// variable `w@GRAD` is the gradient of `w`.
void with_forward_inputs(LegacyOp& op) {
  const Rule& rule = op.rule();
  for (std::size_t i = 0; i < rule.operands.size(); ++i) {
    const std::string_view field = rule.def->operands[i].name;
    const std::optional<std::size_t> result = rule.def->result_index(std::string(field) + "_grad");
    if (!rule.operands[i].empty() || !result || rule.results[*result].empty()) continue;
    const std::string_view slot = rule.results[*result].slots[0]->name;
    if (!op.has_output(slot)) continue;
    const std::string_view gradient = sole(op.output_variables(slot), slot).desc->name;
    const Identifier name = op.context().identifier(gradient.substr(0, gradient.rfind("@GRAD")));
    Variable* variable = op.translator().variables().find(name);
    Value* value = variable ? op.translator().read(*variable) : nullptr;
    if (value) op.give_operand(field, value);
  }
  op.apply();
}

}  // namespace

HookTable<Raiser> program_hooks() {
  return {
      {"assign", assign},
      {"concatenate_array", concatenate_array},
      {"data", data},
      {"feed", feed},
      {"fetch", fetch},
      {"nothing", nothing},
      {"read_batch", read_batch},
      {"read_from_array", read_from_array},
      {"shadow_output", shadow_output},
      {"share_buffer", share_buffer},
      {"sum", sum},
      {"with_forward_inputs", with_forward_inputs},
      {"write_to_array", write_to_array},
  };
}

}  // namespace pirkit::legacy
