#include "rewrite/dataflow_order.h"

#include <algorithm>
#include <ranges>

#include "ops/control_flow.h"
#include "pirkit/ir/program.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/traits.h"

namespace pirkit {
namespace {

bool keeps_its_place(Operation& op) {
  if (op.num_regions() == 0)
    return op.num_results() == 0 || op.is_in_place() || effect_of(op) == Effect::Stateful;
  bool has_effect = false;
  walk(op, [&](const Operation& inner) {
    const bool is_structure = inner.num_regions() > 0 || inner.is("cf.yield");
    has_effect |= !is_structure && (inner.is_in_place() || effect_of(inner) == Effect::Stateful);
  });
  return has_effect;
}

/// Numbers the new ops in post-order, by a depth-first search from the results.
class Ranks {
 public:
  Ranks(const std::vector<Operation*>& ops, std::uint32_t first_id)
      : first_id_(first_id), ranks_(ops.front()->program().op_id_limit() - first_id, kForeign) {
    for (const Operation* op : ops) {
      ranks_[op->id() - first_id] = kUnseen;
    }
  }

  int of(const Operation* op) const { return ranks_[op->id() - first_id_]; }

  /// It does not recurse, since an unrolled formula is a chain that could overflow the call stack.
  void search_from(Operation* root) {
    if (is_unseen(root)) pending_.emplace_back(root, false);
    while (!pending_.empty()) {
      const auto [op, has_its_operands] = pending_.back();
      pending_.pop_back();
      if (!is_unseen(op)) continue;
      if (has_its_operands) {
        ranks_[op->id() - first_id_] = next_++;
        continue;
      }
      pending_.emplace_back(op, true);
      if (op->num_regions() > 0) add_sources(captured_values(*op));
      add_sources(op->operands());
    }
  }

 private:
  static constexpr int kForeign = -2;
  static constexpr int kUnseen = -1;

  bool is_unseen(const Operation* op) const {
    return op && op->id() >= first_id_ && of(op) == kUnseen;
  }

  void add_sources(ValueRange values) {
    for (std::size_t i = values.size(); i-- > 0;) {
      Operation* source = values[i] ? values[i]->defining_op() : nullptr;
      if (is_unseen(source)) pending_.emplace_back(source, false);
    }
  }

  std::uint32_t first_id_;
  std::vector<int> ranks_;
  std::vector<std::pair<Operation*, bool>> pending_;
  int next_ = 0;
};

void order_ops(Block& block, Operation* end, std::uint32_t first_id, ValueRange results) {
  Operation* last = end ? end->previous() : block.last_op();
  if (!last || last->id() < first_id) return;
  std::vector<Operation*> ops;
  for (Operation* op = last; op && op->id() >= first_id; op = op->previous()) {
    ops.push_back(op);
    for_each_block(*op, [&](Block& inner) { order_ops(inner, nullptr, first_id, {}); });
  }
  if (ops.size() < 2) return;
  std::ranges::reverse(ops);

  Ranks ranks(ops, first_id);
  std::vector<std::size_t> fixed;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    if (!keeps_its_place(*ops[i])) continue;
    fixed.push_back(i);
    ranks.search_from(ops[i]);
  }
  for (const Value* result : results) {
    if (result) ranks.search_from(result->defining_op());
  }
  // The remaining ops have no users yet, or only users that come after these ops.
  for (Operation* op : ops) {
    if (!op->has_uses()) ranks.search_from(op);
  }
  for (Operation* op : std::views::reverse(ops)) {
    ranks.search_from(op);
  }

  fixed.push_back(ops.size());
  std::size_t first = 0;
  for (const std::size_t stop : fixed) {
    const std::span stretch = std::span(ops).subspan(first, stop - first);
    const auto rank = [&](const Operation* op) { return ranks.of(op); };
    if (!std::ranges::is_sorted(stretch, {}, rank)) {
      std::ranges::sort(stretch, {}, rank);
      for (Operation* op : stretch) {
        block.insert(stop < ops.size() ? ops[stop] : end, *op);
      }
    }
    first = stop + 1;
  }
}

/// The weights that a formula computes go to the top of the program, each before the earlier ones.
void order_weights(Block& block, Operation* end, std::uint32_t first_id, ValueRange results) {
  Block& top = block.program().body();
  const auto is_new_weight = [&](const Operation* op) {
    return op && op->id() >= first_id && op->is("builtin.parameter") && op->block() == &top;
  };
  if (!is_new_weight(top.first_op())) return;
  std::vector<Value*> read = results.to_vector();
  for (Operation* op = end ? end->previous() : block.last_op(); op && op->id() >= first_id;
       op = op->previous()) {
    walk(*op, [&](const Operation& inner) {
      std::ranges::copy(inner.operands(), std::back_inserter(read));
    });
  }
  for (const Value* value : read) {
    Operation* source = value ? value->defining_op() : nullptr;
    if (is_new_weight(source) && source != top.first_op()) top.insert(top.first_op(), *source);
  }
}

}  // namespace

void put_in_dataflow_order(Block& block, Operation* end, std::uint32_t first_id,
                           ValueRange results) {
  order_ops(block, end, first_id, results);
  order_weights(block, end, first_id, results);
}

}  // namespace pirkit
