// SSA construction over structured control flow: the ops are visited in order, with the value that
// each variable holds at that point.

#include <algorithm>
#include <unordered_map>

#include "ops/control_flow.h"
#include "passes/functional/stacks.h"
#include "passes/functional/variables.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/passes/passes.h"

namespace pirkit {
namespace {

/// A type that admits the values of both.
Type common_type(Context& context, Type a, Type b) {
  if (a == b || !a.dense() || !b.dense()) return a;
  // An array that is still empty is declared with rank 0.
  if (a.rank() != b.rank()) return a.rank() > b.rank() ? a : b;
  TensorType common = a.dtype() == DType::Undefined ? *b.dense() : *a.dense();
  for (std::size_t i = 0; i < common.dims.size(); ++i) {
    if (a.dims()[i] != b.dims()[i]) common.dims[i] = kDynamic;
  }
  if (a.is<TensorArrayType>()) return context.type(TensorArrayType{common});
  return a.is<TensorType>() ? context.type(common) : a;
}

/// Whether the op overwrites all of its last operand without reading it.
bool only_stores(const Operation& op) {
  return op.is("pd_op.assign_out_") || op.is("pd_op.assign_value_") || op.is("pd_op.full_");
}

/// Threads each written variable through the program: a read uses the result of the last write.
class Threader {
 public:
  Threader(Program& program, const SharedStorage& storage)
      : context_(program.context()),
        effects_(Effects::of(context_)),
        variables_(program, storage) {}

  void visit(const Block& block) {
    for (Operation& op : block) {
      update_operands(op);
      if (is_if(op)) {
        visit_if(op);
      } else if (is_while(op)) {
        visit_while(op);
      } else {
        for_each_block(op, [this](const Block& inner) { visit(inner); });
        visit_write(op);
      }
    }
  }

 private:
  Value* current(Value* value) const {
    Value* variable = variables_.find(value);
    if (!variable) return value;
    const auto found = current_.find(variable);
    return found == current_.end() ? variable : found->second;
  }

  std::vector<Value*> current(ValueRange values) const {
    std::vector<Value*> held(values.size());
    std::ranges::transform(values, held.begin(), [this](Value* value) { return current(value); });
    return held;
  }

  void assign(Value* variable, Value* value) {
    variables_.add(*value, variable);
    current_[variable] = value;
  }

  void assign(ValueRange variables, ValueRange values) {
    for (std::size_t i = 0; i < variables.size(); ++i) {
      assign(variables[i], values[i]);
    }
  }

  void update_operands(Operation& op) {
    for (std::size_t i = 0; i < op.num_operands(); ++i) {
      Value* held = current(op.operand(i));
      // A vector is read where it is used, which may be after a write to one of its elements.
      if (const std::optional<ValueRange> elements = combined_values(held)) {
        const std::vector<Value*> now = current(*elements);
        if (!std::ranges::equal(now, *elements)) held = OpBuilder(op).combine(now);
      }
      if (held != op.operand(i)) op.set_operand(i, held);
    }
  }

  void visit_write(Operation& op) {
    const std::span<const Alias> writes = effects_.writes(op);
    bool all_threaded = !writes.empty();
    for (const Alias alias : writes) {
      Value* target = op.operand(alias.operand);
      Value* variable = variables_.find(target);
      if (variable) {
        Value* written = op.result(alias.result);
        // A result that nothing read may have no type.
        if (!written->type()) written->set_type(target->type());
        assign(variable, written);
      }
      all_threaded = all_threaded && (variable || !target);
    }
    if (!all_threaded) return;
    if (const OpDef* functional = effects_.traits(op).def->functional) {
      op.set_name(functional->name);
    } else if (only_stores(op)) {
      drop_target(op);
    } else if (op.is("pd_op.array_pop")) {
      op.result(0)->set_type(op.operand(0)->type());  // Paddle declares it with rank 0.
    }
  }

  static void drop_target(Operation& op) {
    if (op.is("pd_op.assign_out_")) {
      op.set_name("pd_op.assign");
      op.result()->set_type(op.operand(0)->type());
    } else {
      op.set_name(op.name().str().substr(0, op.name().str().size() - 1));
    }
    op.set_operands(op.operands().first(op.num_operands() - 1));
  }

  /// The variables in `changed` for which `op` has no result yet.
  std::vector<Value*> lacking_a_result(const Operation& op, ValueRange changed) const {
    std::unordered_set<const Value*> present;
    for (const Value* result : op.results()) {
      present.insert(variables_.find(result));
    }
    std::vector<Value*> lacking = changed.to_vector();
    std::erase_if(lacking, [&](const Value* variable) { return present.contains(variable); });
    return lacking;
  }

  void visit_if(Operation& op) {
    const std::vector<Value*> written = variables_.written_by(op);
    const std::vector<Value*> before = current(written);
    std::vector<Value*> added = lacking_a_result(op, written);
    std::erase_if(added, [&](const Value* each) { return !variables_.is_read_after(*each, op); });

    std::vector<Type> types(added.size());
    for_each_block(op, [&](Block& branch) {
      visit(branch);
      const std::vector<Value*> yielded = current(added);
      if (!added.empty()) {
        append_operands(branch.empty() ? OpBuilder(branch).yield({}) : *yield_of(branch), yielded);
      }
      for (std::size_t i = 0; i < types.size(); ++i) {
        const Type type = yielded[i]->type();
        types[i] = types[i] ? common_type(context_, types[i], type) : type;
      }
      assign(written, before);
    });
    read_on_from(add_results(op, added, types), written);
  }

  void visit_while(Operation& op) {
    Block& body = op.body();
    const std::vector<Value*> written = variables_.written_by(op);
    const std::vector<Value*> added = lacking_a_result(op, written);
    if (!added.empty()) append_operands(op, current(added));
    for (Value* variable : added) {
      variables_.add(*body.add_argument(current(variable)->type()), variable);
    }
    read_on_from(body.arguments(), written);

    visit(body);
    if (!added.empty()) append_operands(*yield_of(body), current(added));
    const ValueRange arguments = body.arguments().last(added.size());
    for (Value* argument : arguments) {
      argument->set_type(common_type(context_, argument->type(), current(argument)->type()));
    }
    read_on_from(add_results(op, added, types_of(arguments)), written);
  }

  /// Gives `op` a result for each of the `added` variables. Returns all its results.
  ValueRange add_results(Operation& op, ValueRange added, ListRef<Type> types) {
    if (added.empty()) return op.results();
    const ValueRange old_results = op.results();
    const Operation& changed = change_results(op, old_results, types);
    for (Value* old : old_results) {
      Value* variable = variables_.find(old);
      if (variable) variables_.add(*changed.result(old->index()), variable);
      if (variable == old) assign(variable, changed.result(old->index()));
    }
    for (std::size_t i = 0; i < added.size(); ++i) {
      variables_.add(*changed.result(old_results.size() + i), added[i]);
    }
    return changed.results();
  }

  /// From here on, each of the `written` variables holds its value among `values`.
  void read_on_from(ValueRange values, ValueRange written) {
    for (Value* value : values) {
      Value* variable = variables_.find(value);
      if (variable && std::ranges::binary_search(written, variable->id(), {}, &Value::id)) {
        assign(variable, value);
      }
    }
  }

  Context& context_;
  Effects& effects_;
  WrittenVariables variables_;
  std::unordered_map<const Value*, Value*> current_;  // By variable.
};

/// Some ops are in place by name only, such as `batch_norm_` outside training.
void rename_ops_that_write_nothing(Program& program) {
  Effects& effects = Effects::of(program.context());
  walk(program, [&](Operation& op) {
    if (op.is("pd_op.share_data") || op.is("pd_op.share_data_")) {
      op.replace_with({op.operand(0)});
    } else if (op.is_in_place() && effects.is_pure(op)) {
      op.set_name(functional_name(op));
    }
  });
}

}  // namespace

void make_functional(Program& program) {
  replace_stacks_by_variables(program);
  rename_ops_that_write_nothing(program);
  const SharedStorage storage(program);
  if (!storage.writes().empty()) Threader(program, storage).visit(program.body());
}

std::vector<Operation*> find_visible_writes(Program& program) {
  const SharedStorage storage(program);
  if (storage.writes().empty()) return {};
  const WrittenVariables variables(program, storage);
  std::vector<Operation*> ops;
  for (const SharedStorage::Write& write : storage.writes()) {
    if (!variables.find(write.target)) ops.push_back(write.op);
  }
  ops.erase(std::ranges::unique(ops).begin(), ops.end());
  return ops;
}

}  // namespace pirkit
