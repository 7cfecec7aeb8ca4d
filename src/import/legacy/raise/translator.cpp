#include "import/legacy/raise/translator.h"

#include <algorithm>
#include <array>
#include <limits>
#include <unordered_set>

#include "import/legacy/raise/dispatch.h"
#include "import/legacy/raise/finishing.h"
#include "import/legacy/raise/older_spellings.h"
#include "import/legacy/raise/prune.h"
#include "import/legacy/raise/raise.h"
#include "import/legacy/untranslated.h"
#include "ir/side_table.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/shape_analysis.h"
#include "pirkit/ops/verify.h"
#include "pirkit/passes/passes.h"
#include "pirkit/support/limits.h"
#include "rewrite/dataflow_order.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::legacy {
namespace {

void check_block_links(const ProgramDesc& desc) {
  const std::int64_t count = std::ssize(desc.blocks);
  for (std::int64_t index = 1; index < count; ++index) {
    const BlockDesc& block = desc.blocks[index];
    if (block.parent >= count || block.forward_block >= count) {
      fail_format("block {} refers to block {}, but the program has {}", index,
                  std::max(block.parent, block.forward_block), count_of(count, "block"));
    }
  }
  for (std::int64_t index = 1; index < count; ++index) {
    std::size_t depth = 0;
    for (std::int64_t outer = desc.blocks[index].parent; outer > 0;
         outer = desc.blocks[outer].parent) {
      if (outer == index) fail_format("block {} is its own ancestor", index);
      if (++depth > limits::kRegionDepth) {
        fail_format("the ancestors of block {} form a cycle, or are past the limit of {}", index,
                    limits::kRegionDepth);
      }
    }
  }
}

/// The value whose storage `value` is, after any in-place ops.
const Value* storage_of(const Value* value) {
  for (const Operation* op = value->defining_op(); op && op->is_in_place();) {
    const OpDef* def = definition(*op);
    if (!def) break;
    const std::vector<Alias>& aliases = def->overwrites.empty() ? def->views : def->overwrites;
    const auto alias = std::ranges::find(aliases, value->index(), &Alias::result);
    if (alias == aliases.end() || !op->operand(alias->operand)) break;
    value = op->operand(alias->operand);
    op = value->defining_op();
  }
  return value;
}

}  // namespace

Translator::Translator(const ProgramDesc& desc, Program& program)
    : desc_(desc),
      program_(program),
      formulas_(program.body(), {.has_final_sizes = false}),
      variables_(desc),
      has_gradient_(desc.blocks.size()),
      is_translated_(desc.blocks.size()) {
  Operation& holder = program.create_op(context().identifier("pirkit.sources"), {}, {}, {}, 1);
  sources_ = &holder.region(0).add_block();
}

void Translator::run() {
  check_block_links(desc_);
  survey();
  translate_block(0, program_.body(), [] {});
  store_state();
  place_interface();
  if (!provisional_.empty() || desc_.blocks.size() > 1) prune(program_, provisional_);
  finish();
  set_result_flags();
}

void Translator::finish() {
  // Whoever verifies the program will say what is wrong with one that has faults.
  const bool has_sound_regions = desc_.blocks.size() > 1 && find_faults(program_).empty();
  // Loop values were given dynamic sizes while their loop was built.
  if (has_sound_regions) refine_types(program_);
  if (desc_.release < release_number(3, 0)) {
    spell_out_copied_sizes(program_);
    truncate_casts_to_bf16(program_);
  }
  if (!has_sound_regions) return;
  join_even_arrays_plainly(program_);
  declare_initial_values_as_results(program_);
  isolate_storage(program_);
}

void Translator::survey() {
  bool has_gradients = false;
  for (const BlockDesc& block : desc_.blocks) {
    if (block.forward_block > 0 && &block != desc_.blocks.data()) {
      has_gradient_[block.forward_block] = true;
    }
    for (const OpDesc& op : block.ops) {
      has_feeds_ |= op.type == "feed";
      has_fetches_ |= op.type == "fetch";
      has_gradients |= op.type.str().ends_with("_grad");
      for (const SlotDesc& slot : op.inputs) {
        for (const Identifier name : slot.variables) {
          accesses_[name].is_read = true;
        }
      }
      for (const SlotDesc& slot : op.outputs) {
        for (const Identifier name : slot.variables) {
          accesses_[name].is_written = true;
        }
      }
    }
  }
  is_inference_ = has_fetches_ && !has_gradients;
}

bool Translator::is_needed(const Variable& variable) {
  // Whoever runs a program without fetch ops may ask for any variable.
  return !has_fetches_ || variable.desc->persistable || accesses_[variable.desc->name].is_read;
}

std::int32_t Translator::version_of(const Prototype& op) const {
  const auto found = std::ranges::find(desc_.op_versions, op.name, &OpVersion::type);
  if (found != desc_.op_versions.end()) return found->version;
  const bool lost_its_map = desc_.op_versions.empty() && desc_.release >= release_number(2, 0);
  return lost_its_map ? op.version : 0;
}

// Blocks and ops.

void Translator::translate_block(std::int64_t index, Block& destination,
                                 FunctionRef<void()> at_end) {
  if (index < 0 || index >= std::ssize(desc_.blocks)) {
    fail_format("there is no block {}; the program has {}", index,
                count_of(desc_.blocks.size(), "block"));
  }
  if (is_translated_[index]) fail_format("block {} runs inside itself, or under two ops", index);
  if (depth_ > limits::kRegionDepth) {
    fail_format("blocks are nested past the limit of {}", limits::kRegionDepth);
  }
  is_translated_[index] = true;

  const Variables::Scope scope(variables_, index);
  const Cursor outer_cursor = std::exchange(cursor_, {static_cast<std::size_t>(index), 0});
  const OpBuilder outer_builder = builder_;
  builder_.set_insertion_at_end(destination);
  ++depth_;
  for (Variable* variable : variables_.declared_in(index)) {
    if (variable->desc->kind != VarKind::TensorArray) continue;
    const Type type = declared_type(context(), *variable->desc);
    Operation& empty = builder_.op("create_array", {}, {{"dtype", type.dtype()}}, {type});
    variables_.write(*variable, provisional(empty.result()));
  }
  while (peek()) {
    translate_next();
  }
  at_end();
  --depth_;
  builder_ = outer_builder;
  cursor_ = outer_cursor;
}

const OpDesc* Translator::peek(std::size_t distance) const {
  const std::vector<OpDesc>& ops = desc_.blocks[cursor_.block].ops;
  const std::size_t index = cursor_.next + distance - 1;
  return index < ops.size() ? &ops[index] : nullptr;
}

void Translator::translate_next() {
  const OpDesc& op = *peek();
  const Location location = Location::in_block(cursor_.block, cursor_.next++);
  builder_.set_location(location);
  try {
    translate(op);
  } catch (Error& error) {
    error.add_place(strformat("{} ({})", to_string(location), printable(op.type)));
    throw;
  }
}

void Translator::translate(const OpDesc& op) {
  const OpBuilder builder = builder_;
  const Cursor cursor = cursor_;
  const std::size_t depth = depth_;
  const Operation* last_op = builder.block().last_op();
  const std::size_t mark = variables_.mark();
  const std::uint32_t first_made = program_.op_id_limit();
  try {
    has_used_formulas_ = false;
    raise_op(*this, op);
    if (std::exchange(has_used_formulas_, false))
      put_in_dataflow_order(builder.block(), nullptr, first_made);
  } catch (const Error& error) {
    rethrow_if_internal(error);
    if (error.kind() == ErrorKind::Format) throw;
    builder_ = builder;
    cursor_ = cursor;
    depth_ = depth;
    variables_.undo(mark);
    builder.block().erase_ops_after(last_op);
    keep_untranslated(op, error.cause());
  }
}

void Translator::keep_untranslated(const OpDesc& op, const std::string& reason) {
  std::vector<Value*> operands;
  std::vector<Variable*> outputs;
  std::vector<Type> types;
  ArrayAttr input_slots;
  ArrayAttr output_slots;
  Identifier untyped;
  const auto variable_named = [&](Identifier name) {
    Variable* variable = name == kEmptyVariable ? nullptr : &variables_.get(name);
    if (variable && !declared_type(context(), *variable->desc)) untyped = name;
    return variable;
  };
  for (const SlotDesc& slot : op.inputs) {
    for (const Identifier name : slot.variables) {
      Variable* variable = variable_named(name);
      operands.push_back(variable ? read(*variable) : nullptr);
      input_slots.push_back(context().string_attribute(slot.name));
    }
  }
  for (const SlotDesc& slot : op.outputs) {
    for (const Identifier name : slot.variables) {
      Variable* variable = outputs.emplace_back(variable_named(name));
      types.push_back(variable ? declared_type(context(), *variable->desc) : Type());
      output_slots.push_back(context().string_attribute(slot.name));
    }
  }

  Operation& kept = builder_.create(std::string(kDialectPrefix).append(op.type), operands, types);
  ArrayAttr kinds;
  for (const AttrDesc& attr : op.attrs) {
    kept.set_attr(attr.name, attr.value);
    kinds.push_back(context().attribute(strformat("{}:{}", attr.name.str(), kind_name(attr.kind))));
  }
  kept.set_attr(kInputSlotsAttr, context().attribute(std::move(input_slots)));
  kept.set_attr(kOutputSlotsAttr, context().attribute(std::move(output_slots)));
  kept.set_attr(kAttrKindsAttr, context().attribute(std::move(kinds)));
  kept.set_attr(kReasonAttr, context().string_attribute(reason));
  if (!untyped.empty()) kept.set_attr(kUntypedAttr, context().string_attribute(untyped));
  for (Value* result : kept.results()) {
    if (Variable* variable = outputs[result->index()]) variables_.write(*variable, result);
  }
}

Value* Translator::provisional(Value* value) {
  provisional_.push_back(value->defining_op());
  return value;
}

// Inputs, outputs and state.

Value* Translator::read(Variable& variable) {
  if (variable.value) return variable.value;
  if (variable.initial) return variable.initial;
  const VarDesc& var = *variable.desc;
  if (!declared_type(context(), var)) return nullptr;
  // A program that was saved for training takes its inputs by name, with no feed ops.
  const bool is_written = accesses_[var.name].is_written;
  if (var.persistable) {
    variable.initial = make_parameter(variable);
  } else if (var.need_check_feed || (!has_feeds_ && !is_written)) {
    variable.initial = make_input(variable, std::numeric_limits<std::int64_t>::max());
  }
  return variable.initial;
}

Value* Translator::make_parameter(const Variable& variable) {
  const VarDesc& var = *variable.desc;
  Value* parameter = OpBuilder(*sources_).parameter(var.name, declared_type(context(), var));
  parameter->set_name(var.name);
  return parameter;
}

Value* Translator::make_input(const Variable& variable, std::int64_t column) {
  const VarDesc& var = *variable.desc;
  const Type type = declared_type(context(), var);
  if (!type) refuse("PIR has no type for input {}", quote(var.name));
  OpBuilder builder(*sources_);
  builder.set_location(builder_.location());
  Value* input = builder.input(var.name, type);
  input->set_name(var.name);
  inputs_.emplace(column, input->defining_op());
  return input;
}

void Translator::add_input(Variable& variable, std::int64_t column) {
  if (variable.initial) fail_format("variable {} is fed twice", quote(variable.desc->name));
  variable.initial = make_input(variable, column);
}

void Translator::add_output(Identifier name, Value* value, std::int64_t column) {
  if (cursor_.block != 0) refuse("only the top block can fetch");
  outputs_.emplace(column, Output{name, value, builder_.location()});
}

/// Writes to variables have become new SSA values. This stores the last value of each persistable
/// variable, so that the next run finds it.
void Translator::store_state() {
  for (const Variable& variable : variables_.all()) {
    Value* value = variable.value;
    if (!is_stored(*variable.desc) || !value || !value->type().dense()) continue;
    if (!variable.initial) {
      // An inference program does not read back what it has not loaded.
      if (is_inference_) continue;
      // The executor stores only a value that is marked persistable, which a part of a list is not.
      if (defined_by(value, "builtin.split")) {
        value = builder_.op("assign", {value}, {}, {value->type()}).result();
        value->set_name(variable.desc->name);
      }
      builder_.op("builtin.set_parameter", {value},
                  {{"parameter_name", variable.desc->name.str()}});
    } else if (storage_of(value) != variable.initial) {
      Value* stored =
          builder_.op("assign_out_", {value, variable.initial}, {}, {value->type()}).result();
      stored->set_name(variable.desc->name);
    }
  }
}

void Translator::place_interface() {
  for (const auto& [column, input] : inputs_) {
    sources_->push_back(*input);
  }
  Operation* first = program_.body().first_op();
  for (Operation& source : *sources_) {
    program_.body().insert(first, source);
  }
  // Paddle gives a fetched value the output's name, so the value must have no other.
  std::unordered_set<const Value*> fetched;
  std::size_t position = 0;
  for (const auto& [column, output] : outputs_) {
    builder_.set_location(output.location);
    Value* value = output.value;
    if (value->type().is<TensorType>() &&
        (!fetched.insert(value).second || value->name() != output.name)) {
      value = builder_.op("assign", {value}, {}, {value->type()}).result();
    }
    builder_.output(output.name, position++, value);
  }
}

void Translator::set_result_flags() {
  SideTable<const VarDesc*> by_name;
  for (const Variable& variable : variables_.all()) {
    const VarDesc*& first = by_name[variable.desc->name];
    if (!first) first = variable.desc;
  }
  const Attribute yes = context().attribute(true);
  const Attribute no = context().attribute(false);
  const std::array<Attribute, 2> singles = {context().attribute(ArrayAttr{no}),
                                            context().attribute(ArrayAttr{yes})};
  const auto array_of = [&](const ArrayAttr& flags) {
    return flags.size() == 1 ? singles.at(flags[0] == yes ? 1 : 0) : context().attribute(flags);
  };
  ArrayAttr persists;
  ArrayAttr stops;
  walk(program_, [&](Operation& op) {
    if (op.num_results() == 0) return;
    const bool holds_state = !is_inference_ || op.is_in_place() || op.is("builtin.parameter");
    persists.clear();
    stops.clear();
    for (const Value* result : op.results()) {
      const VarDesc* var = by_name[result->name()];
      const bool lasts = var && var->persistable && holds_state && !op.is("pd_op.data");
      persists.push_back(lasts || op.is("pd_op.fetch") ? yes : no);
      stops.push_back((var ? var->stop_gradient : op.num_operands() == 0) ? yes : no);
    }
    op.set_attr("persistable", array_of(persists));
    op.set_attr("stop_gradient", array_of(stops));
  });
}

void raise(ProgramDesc desc, Program& program) {
  update_older_spellings(program.context(), desc);
  Translator(desc, program).run();
}

}  // namespace pirkit::legacy
