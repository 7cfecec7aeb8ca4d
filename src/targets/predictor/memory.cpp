// The predictor hands a result of oneDNN to each of Paddle's own kernels as a second tensor on the
// same memory. It then finds that this tensor has one reader, and lets that reader overwrite it.

#include "targets/predictor/memory.h"

#include <algorithm>
#include <unordered_map>

#include "ops/control_flow.h"
#include "ops/record_text.h"
#include "passes/isolate_storage.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/ops/registry.h"
#include "pirkit/passes/passes.h"
#include "targets/predictor/merged_ops.h"
#include "targets/predictor/workarounds.h"

namespace pirkit::predictor {
namespace {

/// Paddle has no `tile` for a higher rank.
constexpr std::int64_t kMostTiledRank = 6;

bool comes_from_onednn(const Value& value) {
  const Operation* op = value.defining_op();
  if (op && op->is("builtin.split")) op = op->operand(0)->defining_op();
  return op && runs_in_onednn(*op) && value.type().is<TensorType>();
}

/// "blocked", "plain", "sometimes" or nothing, from the `onednn` clause.
std::string_view onednn_remark(const Operation& op) {
  return runs_in_onednn(op) ? first_word(definition(op)->find_clause("onednn")->text) : "";
}

/// Paddle 3.3 keeps arithmetic on a tensor of rank 0 for its own kernels.
bool surely_runs_in_onednn(const Operation& op) {
  if (onednn_remark(op) == "sometimes") return false;
  const auto is_scalar = [](const Value* operand) {
    return operand && operand->type().is<TensorType>() && operand->rank() == 0;
  };
  return runs_in_onednn(op) && std::ranges::none_of(op.operands(), is_scalar);
}

/// The predictor overwrites only a tensor whose declared size it trusts.
bool may_overwrite(const Operation& op, std::size_t index) {
  if (!op.operand(index) || !op.operand(index)->type().is<TensorType>()) return false;
  const OpDef* in_place = OpRegistry::of(op.context()).find(std::string(op.name().str()) + '_');
  if (!in_place || surely_runs_in_onednn(op)) return false;
  if (std::ranges::count(in_place->views, index, &Alias::operand) > 0) return true;
  const Ints& dims = op.operand(index)->dims();
  const bool is_trusted =
      is_static(dims) || (dims.size() > 1 && is_static({dims.begin() + 1, dims.end()}));
  return is_trusted && std::ranges::count(in_place->overwrites, index, &Alias::operand) > 0;
}

/// The predictor fails if what enters or leaves a region comes from oneDNN on one path only.
bool crosses_a_region(const Use& use) {
  return use.user().is("cf.yield") || is_while(use.user());
}

/// Whether `reader` is in a loop, and `value` outside it. Even a lone reader must then leave the
/// value intact, for the next iteration.
bool reads_repeatedly(const Operation& reader, const Value& value) {
  const Operation* loop = innermost_loop(reader);
  return loop && !is_defined_inside(value, *loop);
}

/// `tile` copies, runs outside oneDNN, and has no in-place form.
void copy_for(Value& value, FunctionRef<bool(const Use&)> needs_copy) {
  bool is_needed = false;
  for (const Use& use : value.uses()) {
    is_needed = is_needed || needs_copy(use);
  }
  if (!is_needed || value.rank() > kMostTiledRank || is_overwritten(value)) return;
  OpBuilder b(*value.defining_op());
  b.set_insertion_after(*value.defining_op());
  const Ints once(std::min<std::int64_t>(value.rank(), 1), 1);
  Operation& copy = b.op("tile", {&value}, {{"repeat_times", once}}, {value.type()});
  value.replace_uses_if(copy.result(), needs_copy);
}

/// oneDNN's `matmul` takes any operand for plain.
bool is_factor(const Use& use) {
  return use.user().is("pd_op.matmul");
}

/// Paddle 3 also lets oneDNN cut through a block of channels, at which it stops.
bool is_factor_or_cut(const Use& use) {
  const Operation& op = use.user();
  const bool cuts = op.is("pd_op.slice") || op.is("pd_op.split") || op.is("pd_op.split_with_num");
  return is_factor(use) || (cuts && use.index() == 0 && runs_in_onednn(op));
}

/// oneDNN's convolutions may store their channels in blocks, and most of its ops keep that layout.
/// Which ones do so depends on the processor.
void unblock(Program& program, bool (*needs_plain_layout)(const Use&)) {
  std::vector<bool> is_blocked(program.value_id_limit());
  const auto blocked = [&](const Value* value) { return value && is_blocked[value->id()]; };
  std::vector<Value*> found;
  walk(program, [&](const Operation& op) {
    const std::string_view layout = onednn_remark(op);
    // The predictor removes a dropout.
    const bool hands_on = runs_in_onednn(op) || op.dialect() == "builtin" || op.is("pd_op.dropout");
    const bool keeps = hands_on && layout != "plain" && std::ranges::any_of(op.operands(), blocked);
    if (!keeps && layout != "blocked") return;
    for (Value* result : op.results()) {
      is_blocked[result->id()] = true;
      if (result->type().is<TensorType>()) found.push_back(result);
    }
  });
  for (Value* value : found) {
    copy_for(*value, [&](const Use& use) { return needs_plain_layout(use); });
  }
}

/// The predictor fuses pairs of ops for oneDNN whatever their dtype. Unless that is f32, the fused
/// op then fails, or computes only the first of the two. A shared operand is no safer, because the
/// predictor first merges equal readers and removes idle ones.
void keep_from_fusing(Operation& op) {
  const auto is_candidate = [](const Operation* each) {
    return each && definition(*each) && definition(*each)->find_clause("onednn");
  };
  if (!is_candidate(&op) || op.is_in_place()) return;
  for (std::size_t i = 0; i < op.num_operands(); ++i) {
    const Value* value = op.operand(i);
    if (!value || !value->type().is<TensorType>() || value->dtype() == DType::F32) continue;
    // A copy would hide writes from a view of the value, or from the value.
    const bool is_viewed = std::ranges::count(definition(op)->views, i, &Alias::operand) > 0;
    if (is_viewed && (is_overwritten(*value) || is_overwritten(*op.result(0)))) continue;
    // No fusion begins with the ops that read sizes, which are by far the most common here.
    if (defined_by(value, "pd_op.shape") || defined_by(value, "pd_op.slice")) continue;
    if (is_candidate(value->defining_op())) copy_operand(op, i);
  }
}

/// The predictor takes the op that makes a list for the last reader of its elements. So it lets a
/// later op overwrite one that the list's own reader still needs. Equal lists are one to it.
void keep_lists_intact(Program& program, const Readers& readers) {
  struct Life {
    std::size_t made;
    std::size_t last_read = 0;
  };
  std::vector<Operation*> ops;
  std::unordered_map<std::uint64_t, Life> lists;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> overwrites;  // By element.
  walk(program, [&](Operation& op) {
    const std::size_t now = ops.size();
    ops.push_back(&op);
    if (op.is("builtin.combine")) {
      lists.try_emplace(readers.hash_of(op.result()), Life{now});
      for (const Value* element : op.operands()) {
        overwrites.try_emplace(readers.hash_of(element));
      }
      return;
    }
    for (std::size_t i = 0; i < op.num_operands() && !lists.empty(); ++i) {
      const std::uint64_t hash = readers.hash_of(op.operand(i));
      if (const auto list = lists.find(hash); list != lists.end()) list->second.last_read = now;
      const auto element = overwrites.find(hash);
      if (element != overwrites.end() && may_overwrite(op, i)) element->second.push_back(now);
    }
  });
  for (Operation* op : ops) {
    if (!op->is("builtin.combine")) continue;
    const Life life = lists.at(readers.hash_of(op->result()));
    for (std::size_t i = 0; i < op->num_operands(); ++i) {
      const std::vector<std::size_t>& times = overwrites.at(readers.hash_of(op->operand(i)));
      const auto next = std::ranges::upper_bound(times, life.made);
      if (next == times.end() || *next > life.last_read) continue;
      // One copy alone could be merged with a copy that the overwriting op reads.
      copy_operand(*op, i);
      copy_operand(*op, i);
    }
  }
}

/// oneDNN writes to a copy, which the other readers of the target do not see. And the predictor
/// turns a constant into a weight, so a loop that counts in one would go on counting in the next
/// run.
bool writes_amiss(const Operation& op) {
  const OpDef* def = op.is_in_place() ? definition(op) : nullptr;
  if (!def) return false;
  return std::ranges::any_of(def->overwrites, [&](Alias alias) {
    const Value* target = op.operand(alias.operand);
    if (!target) return false;
    if (runs_in_onednn(op) && alias.operand == 0 && !target->sole_user()) return true;
    return defined_by(target, "pd_op.full") && target->block() != op.block();
  });
}

}  // namespace

void guard_fusions(Program& program) {
  unblock(program, is_factor);
  walk(program, keep_from_fusing);
  keep_factors_in_one_role(program);
}

void guard_memory(Program& program) {
  const bool needs_functional_form = any_op(program, writes_amiss);
  if (needs_functional_form) make_functional(program);
  const bool has_regions = !find_control_flow(program).empty();
  if (needs_functional_form || has_regions) isolate_storage(program);

  unblock(program, is_factor_or_cut);

  const Readers readers(program);
  const std::uint32_t limit = program.op_id_limit();
  keep_lists_intact(program, readers);
  walk(program, [&](Operation& op) {
    keep_from_fusing(op);
    for (Value* result : op.results()) {
      if (op.id() >= limit || !comes_from_onednn(*result)) continue;
      const bool is_shared = readers.are_several(*result);
      copy_for(*result, [&](const Use& use) {
        if (crosses_a_region(use) || reads_repeatedly(use.user(), *result)) return true;
        return is_shared && may_overwrite(use.user(), use.index());
      });
    }
  });
  if (has_regions) keep_lists_in_their_blocks(program);
  keep_outputs_apart(program);
}

}  // namespace pirkit::predictor
