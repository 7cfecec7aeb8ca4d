#include "import/legacy/raise/prune.h"

#include "ops/control_flow.h"
#include "pirkit/ir/walk.h"

namespace pirkit::legacy {
namespace {

/// A loop's operands and yielded values start with its condition.
std::size_t leading_operands(const Operation& op) {
  return is_while(op) ? 1 : 0;
}

class Pruner {
 public:
  Pruner(Program& program, std::span<Operation* const> provisional)
      : program_(program),
        is_provisional_(program.op_id_limit()),
        is_needed_(program.value_id_limit()) {
    for (const Operation* op : provisional) {
      is_provisional_[op->id()] = true;
    }
  }

  void run() {
    std::vector<Operation*> with_regions;
    std::vector<Operation*> provisional;
    walk(program_, [&](Operation& op) {
      if (op.num_regions() > 0) with_regions.push_back(&op);
      if (is_provisional_[op.id()]) provisional.push_back(&op);
      need_own_operands(op);
    });
    while (!pending_.empty()) {
      const Value* value = pending_.back();
      pending_.pop_back();
      need_sources_of(*value);
    }
    // A value can be removed only when it is unused, so all unneeded uses are removed first.
    for (Operation* op : with_regions) {
      drop_unneeded_operands(*op);
    }
    for (; !provisional.empty(); provisional.pop_back()) {
      if (!is_needed(provisional.back()->result())) provisional.back()->erase();
    }
    for (Operation* op : with_regions) {
      drop_unneeded_results(*op);
    }
  }

 private:
  bool is_needed(const Value* value) const { return is_needed_[value->id()]; }

  void need(const Value* value) {
    if (!value || is_needed(value)) return;
    is_needed_[value->id()] = true;
    pending_.push_back(value);
  }

  void need_all(ValueRange values) {
    for (const Value* value : values) {
      need(value);
    }
  }

  void need_own_operands(const Operation& op) {
    if (op.is("cf.yield")) {
      need_all(op.operands().first(leading_operands(*op.parent_op())));
    } else if (op.num_regions() > 0) {
      need(op.operand(0));
    } else if (!is_provisional_[op.id()]) {
      need_all(op.operands());
    }
  }

  void need_sources_of(const Value& value) {
    const Operation* op = value.defining_op() ? value.defining_op() : value.block()->parent_op();
    if (op->num_regions() == 0) return need_all(op->operands());
    const std::size_t index = value.index();
    for (const Region* region : op->regions()) {
      need(region->front().last_op()->operand(leading_operands(*op) + index));
    }
    if (!is_while(*op)) return;
    need_all({op->operand(1 + index), op->body().argument(index), op->result(index)});
  }

  /// Of values that end with one for each result of `op`, those that stay.
  std::vector<Value*> kept(const Operation& op, ValueRange values) const {
    const std::size_t leading = values.size() - op.num_results();
    std::vector<Value*> staying(values.begin(), values.begin() + leading);
    for (const Value* result : op.results()) {
      if (is_needed(result)) staying.push_back(values[leading + result->index()]);
    }
    return staying;
  }

  void drop_unneeded_operands(Operation& op) const {
    if (is_while(op)) op.set_operands(kept(op, op.operands()));
    for (const Region* region : op.regions()) {
      Operation& yield = *region->front().last_op();
      yield.set_operands(kept(op, yield.operands()));
    }
  }

  void drop_unneeded_results(Operation& op) const {
    const std::vector<Value*> results = kept(op, op.results());
    if (results.size() == op.num_results()) return;
    for (std::size_t i = op.body().arguments().size(); i-- > 0;) {
      if (!is_needed(op.body().argument(i))) op.body().erase_argument(i);
    }
    change_results(op, results);
  }

  Program& program_;
  std::vector<bool> is_provisional_;  // By op.
  std::vector<bool> is_needed_;       // By value.
  std::vector<const Value*> pending_;
};

}  // namespace

void prune(Program& program, std::span<Operation* const> provisional) {
  Pruner(program, provisional).run();
}

}  // namespace pirkit::legacy
