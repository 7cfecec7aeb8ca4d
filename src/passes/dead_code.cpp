// Everything is taken for dead until an effect is found to depend on it, so a loop value that feeds
// only itself goes too.

#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "passes/control_flow.h"
#include "passes/storage.h"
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
    for (const Storage::Write& write : storage_.writes()) {
      writers_[storage_.group(*write.target)].push_back(write.op);
      if (storage_.may_be_state(*write.target)) mark(*write.op);
    }
    Effects& effects = Effects::of(program.context());
    walk(program, [&](const Operation& op) {
      if (effects.effect(op) == Effect::Stateful) mark(op);
    });
    while (!pending_.empty()) {
      const Value* value = pending_.back();
      pending_.pop_back();
      mark_sources_of(*value);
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

  Storage storage_;
  std::vector<bool> live_ops_;
  std::vector<bool> live_values_;
  std::vector<const Value*> pending_;
  std::unordered_map<std::uint32_t, std::vector<const Operation*>> writers_;  // By group.
};

class Sweeper {
 public:
  explicit Sweeper(Program& program) : liveness_(program) {}

  /// Backwards, so that an op goes after its users.
  void sweep(const Block& block) {
    const Operation* yield = yield_of(block);
    Operation* previous = yield ? yield->previous() : block.last_op();
    while (Operation* op = previous) {
      previous = op->previous();
      if (!liveness_.is_live(*op)) {
        op->erase();
      } else if (is_if(*op) || is_while(*op)) {
        sweep_control_flow(*op);
      } else {
        for_each_block(*op, [this](const Block& inner) { sweep(inner); });
      }
    }
  }

 private:
  void sweep_control_flow(Operation& op) {
    std::vector<Value*> kept = op.results().to_vector();
    std::erase_if(kept, [this](const Value* result) { return !liveness_.is_live(*result); });
    const bool loses_results = kept.size() < op.num_results();
    const bool is_loop = is_while(op);
    for_each_block(op, [&](const Block& block) {
      if (loses_results) keep_operands(*yield_of(block), kept, is_loop);
      sweep(block);
    });
    if (!loses_results) return;
    if (is_loop) {
      keep_operands(op, kept, is_loop);
      for (std::size_t i = op.num_results(); i-- > 0;) {
        if (!liveness_.is_live(*op.result(i))) op.body().erase_argument(i);
      }
    }
    change_results(op, kept);
  }

  /// Keeps the operands that stand for the `kept` results, and the condition before them.
  static void keep_operands(Operation& op, ValueRange kept, bool has_condition) {
    const std::size_t first = has_condition ? 1 : 0;
    std::vector<Value*> operands = ValueRange(op.operands().first(first)).to_vector();
    for (const Value* result : kept) {
      operands.push_back(op.operand(first + result->index()));
    }
    op.set_operands(operands);
  }

  Liveness liveness_;
};

void drop_unused_weights(Program& program) {
  if (program.weights().empty()) return;
  std::unordered_set<std::string_view> used;
  walk(program, [&](const Operation& op) {
    if (op.is("builtin.parameter")) used.insert(op.attr("parameter_name").as_string());
    if (op.is("pd_op.data")) used.insert(op.attr("name").as_string());
  });
  std::erase_if(program.weights(),
                [&](const auto& weight) { return !used.contains(weight.first); });
}

}  // namespace

void eliminate_dead_code(Program& program) {
  Sweeper(program).sweep(program.body());
  drop_unused_weights(program);
}

}  // namespace pirkit
