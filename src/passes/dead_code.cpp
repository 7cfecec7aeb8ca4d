// Mark and sweep: an op or a value is dead unless an op with an effect depends on it. So a loop
// value that only feeds itself is removed too.

#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "ops/control_flow.h"
#include "ops/storage.h"
#include "pirkit/ir/walk.h"
#include "pirkit/passes/passes.h"

namespace pirkit {
namespace {

class Liveness {
 public:
  explicit Liveness(Program& program)
      : storage_(program),
        live_ops_(program.op_id_limit()),
        live_values_(program.value_id_limit()) {
    for (const SharedStorage::Write& write : storage_.writes()) {
      writers_[storage_.group(*write.target)].push_back(write.op);
    }
  }

  /// Marks `root` and all that it depends on.
  void keep(const Operation& root) {
    mark(root);
    while (!pending_.empty()) {
      const Value* value = pending_.back();
      pending_.pop_back();
      mark_sources_of(*value);
    }
  }

  void keep_writes_to_state() {
    for (const SharedStorage::Write& write : storage_.writes()) {
      if (storage_.may_be_state(*write.target)) keep(*write.op);
    }
  }

  bool is_live(const Operation& op) const { return live_ops_[op.id()]; }
  bool is_live(const Value& value) const { return live_values_[value.id()]; }

 private:
  void mark(const Value* value) {
    if (!value || is_live(*value)) return;
    live_values_[value->id()] = true;
    pending_.push_back(value);
  }

  void mark(const Operation& op) {
    if (is_live(op)) return;
    live_ops_[op.id()] = true;
    if (op.parent_op()) mark(*op.parent_op());
    if (is_if(op) || is_while(op)) {
      mark(op.operand(0));
      if (is_while(op)) mark(yield_of(op.body())->operand(0));
      return;
    }
    for (const Value* operand : op.operands()) {
      mark(operand);
    }
    for_each_block(op, [this](const Block& block) {
      if (const Operation* yield = yield_of(block)) mark(*yield);
    });
  }

  void mark_sources_of(const Value& value) {
    mark_writers_of(value);
    const Operation* owner = value.defining_op() ? value.defining_op() : value.block()->parent_op();
    if (!owner || !value.keyword().empty()) return;
    mark(*owner);
    if (is_if(*owner)) {
      mark(yield_of(owner->body(0))->operand(value.index()));
      mark(yield_of(owner->body(1))->operand(value.index()));
    } else if (is_while(*owner)) {
      const LoopValue carried = loop_value(*owner, value.index());
      for (const Value* each : {carried.initial, carried.argument, carried.next, carried.result}) {
        mark(each);
      }
    }
  }

  void mark_writers_of(const Value& value) {
    if (writers_.empty()) return;
    const auto writers = writers_.extract(storage_.group(value));
    if (writers.empty()) return;
    for (const Operation* writer : writers.mapped()) {
      mark(*writer);
    }
  }

  SharedStorage storage_;
  std::vector<bool> live_ops_;
  std::vector<bool> live_values_;
  std::vector<const Value*> pending_;
  std::unordered_map<std::uint32_t, std::vector<const Operation*>> writers_;  // By group.
};

/// Runs backwards, so that an op is erased after its users.
void sweep(const Block& block, const Liveness& liveness) {
  const auto sweep_inner = [&](const Block& inner) { sweep(inner, liveness); };
  const Operation* yield = yield_of(block);
  Operation* previous = yield ? yield->previous() : block.last_op();
  while (Operation* op = previous) {
    previous = op->previous();
    if (!liveness.is_live(*op)) {
      op->erase();
    } else if (is_if(*op) || is_while(*op)) {
      std::vector<Value*> kept = op->results().to_vector();
      std::erase_if(kept, [&](const Value* result) { return !liveness.is_live(*result); });
      keep_results(*op, kept, sweep_inner);
    } else {
      for_each_block(*op, sweep_inner);
    }
  }
}

void drop_unused_weights(Program& program) {
  if (program.weights().empty()) return;
  std::unordered_set<std::string_view> used;
  walk(program, [&](const Operation& op) {
    if (op.is("builtin.parameter")) used.insert(op.attr("parameter_name").as_string());
    if (op.is("pd_op.data") && is_state(*op.result())) used.insert(op.attr("name").as_string());
  });
  std::erase_if(program.weights(),
                [&](const auto& weight) { return !used.contains(weight.first); });
}

}  // namespace

void eliminate_dead_code(Program& program) {
  Liveness liveness(program);
  liveness.keep_writes_to_state();
  Effects& effects = Effects::of(program.context());
  walk(program, [&](const Operation& op) {
    if (effects.effect(op) == Effect::Stateful) liveness.keep(op);
  });
  sweep(program.body(), liveness);
  drop_unused_weights(program);
}

void keep_only(Program& program, ListRef<Operation*> roots) {
  Liveness liveness(program);
  for (const Operation* root : roots) {
    liveness.keep(*root);
  }
  sweep(program.body(), liveness);
  drop_unused_weights(program);
}

}  // namespace pirkit
