// Conditions. In a legacy program they write to the variables around them; in PIR they have
// results.

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>

#include "import/legacy/raise/hooks.h"
#include "import/legacy/raise/merging.h"
#include "import/legacy/raise/raise.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::legacy {
namespace {

constexpr std::size_t kTrue = 0;
constexpr std::size_t kFalse = 1;

/// The sole variable in a slot; empty if there is not exactly one.
Identifier sole_name(const SlotDesc* slot) {
  return slot && slot->variables.size() == 1 ? slot->variables[0] : Identifier();
}

/// Builds one `if`, with a result for each variable that a branch writes.
class Branches {
 public:
  Branches(Translator& translator, Value* condition)
      : translator_(translator),
        condition_(as_condition(translator.builder(), condition)),
        unfinished_(begin_regions(translator.builder(), 2)) {}

  Block& block(std::size_t branch) const { return unfinished_.body(branch); }

  void translate(std::size_t branch, std::int64_t index, FunctionRef<void()> at_end) {
    Variables& variables = translator_.variables();
    const std::size_t mark = variables.mark();
    translator_.translate_block(index, block(branch), at_end);
    for (const auto& [variable, value] : variables.undo(mark)) {
      const bool is_outer = variables.find(variable->desc->name) == variable;
      if (is_typed(value) && (is_outer || translator_.has_gradient(variable->block))) {
        set(*variable, branch, value);
      }
    }
  }

  bool writes(const Variable* variable) const { return index_of_.contains(variable); }

  /// What `variable` holds at the end of a branch.
  Value* get(Variable& variable, std::size_t branch) const {
    const auto found = index_of_.find(&variable);
    Value* written = found == index_of_.end() ? nullptr : results_[found->second].values[branch];
    return written ? written : read_typed(translator_, variable);
  }

  void set(Variable& variable, std::size_t branch, Value* value) {
    const auto [entry, is_new] = index_of_.emplace(&variable, results_.size());
    if (is_new) results_.push_back({&variable});
    results_[entry->second].values[branch] = value;
  }

  void finish() {
    std::vector<Type> types;
    std::array<std::vector<Value*>, 2> yielded;
    for (const Result& result : results_) {
      const std::array values = {get(*result.variable, kTrue), get(*result.variable, kFalse)};
      const Type declared = declared_type(translator_.context(), *result.variable->desc);
      const Type type = merged_type(translator_.context(), values[kTrue], values[kFalse], declared);
      if (!type) refuse("PIR has no type for variable {}", quote(result.variable->desc->name));
      types.push_back(type);
      for (const std::size_t branch : {kTrue, kFalse}) {
        yielded[branch].push_back(conform(translator_, block(branch), values[branch], type));
      }
    }
    for (const std::size_t branch : {kTrue, kFalse}) {
      end_with_yield(block(branch), yielded[branch]);
    }
    const Operation& op =
        end_regions(translator_.builder(), unfinished_, "pd_op.if", {condition_}, types);
    for (Value* value : op.results()) {
      translator_.variables().write(*results_[value->index()].variable, value);
    }
  }

 private:
  struct Result {
    Variable* variable;
    std::array<Value*, 2> values = {};  // Null where the branch leaves the variable alone.
  };

  Translator& translator_;
  Value* condition_;
  Operation& unfinished_;
  std::vector<Result> results_;
  std::unordered_map<const Variable*, std::size_t> index_of_;
};

/// `paddle.static.nn.cond` is spelled as a conditional block, `logical_not`, another such block, a
/// cast of the condition to a mask, and a `select_input` for each result. This merges into one
/// `if` whichever of these follow the first block.
class ConditionFuser {
 public:
  ConditionFuser(Translator& translator, Branches& branches, Variable& condition)
      : translator_(translator), branches_(branches), condition_(condition) {}

  void run() {
    take_else();
    while (translator_.peek() && (take_mask() || take_constant() || take_selection())) {
    }
  }

 private:
  Variable* variable_in(const SlotDesc* slot) const {
    return translator_.variables().find(sole_name(slot));
  }

  /// The output of the next op, if that is a `type` that may as well run before the branches.
  Variable* movable_output(std::string_view type) const {
    const OpDesc* op = translator_.peek();
    Variable* output = op && op->type == type ? variable_in(op->find_output("Out")) : nullptr;
    if (!output || output == &condition_ || output->value || branches_.writes(output))
      return nullptr;
    for (const SlotDesc& slot : op->inputs) {
      const bool is_condition = variable_in(&slot) == &condition_ && !branches_.writes(&condition_);
      if (!slot.variables.empty() && !is_condition) return nullptr;
    }
    return output;
  }

  Value* translate_provisionally(const Variable& output) {
    translator_.translate_next();
    return translator_.provisional(output.value);
  }

  void take_else() {
    const Variable* negation = movable_output("logical_not");
    const OpDesc* other = translator_.peek(2);
    if (!negation || !other) return;
    const std::string_view type = other->type.str();
    if (!type.starts_with("conditional_block") || type.ends_with("_grad")) return;
    if (variable_in(other->find_input("Cond")) != negation) return;
    const AttrDesc* block = other->find_attr("sub_block");
    const AttrDesc* is_scalar = other->find_attr("is_scalar_condition");
    if (!block || block->kind != AttrKind::Block || !is_scalar ||
        !is_same_value(is_scalar->value, translator_.context().attribute(true))) {
      return;
    }
    translate_provisionally(*negation);
    translator_.skip_next();
    branches_.translate(kFalse, block->value.as_int(), [] {});
  }

  bool take_mask() {
    const Variable* mask = mask_ ? nullptr : movable_output("cast");
    if (!mask || translator_.read(condition_)->dtype() != DType::Bool) return false;
    mask_ = translate_provisionally(*mask);
    return true;
  }

  /// A branch that returns a Python number leaves it to a constant after the mask.
  bool take_constant() {
    if (!mask_ || !(movable_output("fill_constant") || movable_output("assign_value")))
      return false;
    translator_.translate_next();
    return true;
  }

  bool take_selection() {
    const OpDesc& op = *translator_.peek();
    if (op.type != "select_input" || !mask_) return false;
    const Variable* mask = variable_in(op.find_input("Mask"));
    const SlotDesc* choices = op.find_input("X");
    Variable* output = variable_in(op.find_output("Out"));
    if (!mask || mask->value != mask_ || branches_.writes(mask) || !output || !choices ||
        choices->variables.size() != 2) {
      return false;
    }
    const Variables& variables = translator_.variables();
    Value* if_false = branches_.get(variables.get(choices->variables[0]), kFalse);
    Value* if_true = branches_.get(variables.get(choices->variables[1]), kTrue);
    branches_.set(*output, kFalse, if_false);
    branches_.set(*output, kTrue, if_true);
    translator_.skip_next();
    return true;
  }

  Translator& translator_;
  Branches& branches_;
  Variable& condition_;
  const Value* mask_ = nullptr;
};

Value* scalar_condition(LegacyOp& op) {
  if (!op.attr("is_scalar_condition").as_bool()) {
    refuse("it runs if its inputs have elements, as part of a split of the batch");
  }
  op.input_variables("Input");
  return op.input("Cond");
}

void conditional_block(LegacyOp& op) {
  Branches branches(op.translator(), scalar_condition(op));
  branches.translate(kTrue, op.attr("sub_block").as_int(), [] {});
  ConditionFuser(op.translator(), branches, *op.input_variables("Cond").front()).run();
  branches.finish();
}

/// The block sees the variables of the forward one, and leaves each input's gradient in a variable
/// of its own. Where it does not run, the gradients are zero.
void conditional_block_grad(LegacyOp& op) {
  Translator& translator = op.translator();
  Branches branches(translator, scalar_condition(op));
  const std::vector<Variable*> inputs = op.input_variables("Input");
  const std::vector<Variable*> gradients = op.output_variables("Input@GRAD");
  if (gradients.size() > inputs.size()) fail_format("it has more gradients than inputs");

  const std::int64_t index = op.attr("sub_block").as_int();
  const std::vector<BlockDesc>& blocks = translator.desc().blocks;
  const bool exists = index > 0 && index < std::ssize(blocks);
  std::vector<Value*> computed(gradients.size());
  {
    std::optional<Variables::Scope> forward;
    if (exists && blocks[index].forward_block > 0) {
      forward.emplace(translator.variables(), blocks[index].forward_block);
    }
    branches.translate(kTrue, index, [&] {
      for (std::size_t i = 0; i < gradients.size(); ++i) {
        if (!inputs[i]) continue;
        const Identifier name =
            op.context().identifier(std::string(inputs[i]->desc->name) + "@GRAD");
        const Variable* inner = translator.variables().find(name);
        computed[i] = inner && is_typed(inner->value) ? inner->value : nullptr;
      }
    });
  }

  for (std::size_t i = 0; i < gradients.size(); ++i) {
    Value* input = gradients[i] && inputs[i] ? read_typed(translator, *inputs[i]) : nullptr;
    if (!input) continue;
    const auto zeros_in = [&](std::size_t branch) {
      return OpBuilder(branches.block(branch))
          .value("full_like", {input}, {{"value", 0}, {"dtype", input->dtype()}});
    };
    branches.set(*gradients[i], kTrue, computed[i] ? computed[i] : zeros_in(kTrue));
    branches.set(*gradients[i], kFalse, zeros_in(kFalse));
  }
  branches.finish();
}

/// A `select_input` that was not merged into a condition becomes a chain of `if`s without ops.
void select_input(LegacyOp& op) {
  Translator& translator = op.translator();
  OpBuilder& b = op.builder();
  Value* mask = op.input("Mask");
  const std::vector<Variable*> choices = op.input_variables("X");
  const std::vector<Variable*> outputs = op.output_variables("Out");
  if (choices.empty() || std::ranges::count(choices, nullptr) > 0)
    fail_format(R"(input "X" is missing)");
  if (outputs.size() != 1 || !outputs[0]) fail_format(R"(output "Out" is missing)");

  Value* chosen = read_typed(translator, *choices[0]);
  for (std::size_t i = 1; i < choices.size(); ++i) {
    Branches branches(translator, b.value("equal", {mask, b.scalar(mask->dtype(), i)}));
    branches.set(*outputs[0], kTrue, read_typed(translator, *choices[i]));
    branches.set(*outputs[0], kFalse, chosen);
    branches.finish();
    chosen = outputs[0]->value;
  }
  op.set_output("Out", chosen);
}

/// The outputs that are not chosen are undefined, so they may as well be the input too.
void select_output(LegacyOp& op) {
  op.input_variables("Mask");
  op.set_outputs("Out", std::vector(op.output_variables("Out").size(), op.input("X")));
}

/// Only the forward block runs, and it runs always, so its ops take the layer's place.
void pylayer(LegacyOp& op) {
  const Ints blocks = op.attr("blocks").as_ints();
  if (blocks.empty()) fail_format("it has no block");
  op.translator().translate_block(blocks[0], op.builder().block(), [] {});
}

}  // namespace

HookTable<Raiser> condition_hooks() {
  return {
      {"conditional_block", conditional_block},
      {"conditional_block_grad", conditional_block_grad},
      {"pylayer", pylayer},
      {"select_input", select_input},
      {"select_output", select_output},
  };
}

}  // namespace pirkit::legacy
