#include "ops/shape/shared_memory.h"

#include "ops/control_flow.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/registry.h"

namespace pirkit {
namespace {

bool is_array(const Value* value) {
  return value && value->type().is<TensorArrayType>();
}

std::vector<const Value*> region_sources(const Operation& op, std::size_t index) {
  std::vector<const Value*> sources;
  if (op.is("pd_op.while")) {
    ++index;  // The condition comes first.
    if (index < op.num_operands()) sources.push_back(op.operand(index));
  }
  for (const Region* region : op.regions()) {
    if (!region->blocks().empty()) sources.push_back(yielded(region->front(), index));
  }
  std::erase(sources, nullptr);
  return sources;
}

/// The values whose memory `value` may be: the operand of a view or of an in-place op, or what
/// enters a loop or leaves a region in its place.
std::vector<const Value*> shared_sources(const Value& value) {
  const Operation* op = value.defining_op() ? value.defining_op() : value.block()->parent_op();
  if (!op) return {};
  if (op->num_regions() > 0) return region_sources(*op, value.index());
  const OpDef* def = definition(*op);
  if (!def) return {};
  std::vector<const Value*> sources;
  for (const std::vector<Alias>* aliases : {&def->views, &def->overwrites}) {
    for (const Alias& alias : *aliases) {
      const Value* source = alias.result == value.index() ? op->operand(alias.operand) : nullptr;
      if (source) sources.push_back(source);
    }
  }
  return sources;
}

}  // namespace

bool is_placeholder(const Value* value) {
  const Operation* full = defined_by(value, "pd_op.full");
  if (!full || !value->type().is<TensorType>() || value->rank() == 0) return false;
  if (!full->attr("shape").as_ints().empty()) return false;
  const Operation* user = value->sole_user();
  return !value->has_uses() || (user && (user->is("pd_op.while") || user->is("cf.yield")));
}

bool is_read_after(const Value& value, const Operation& writer) {
  if (value.block() != writer.block()) return true;
  for (const Use& use : value.uses()) {
    if (use.user().block() != writer.block() || writer.is_before(use.user())) return true;
  }
  return false;
}

const Value* yielded(const Block& block, std::size_t index) {
  const Operation* yield = yield_of(block);
  return yield && index < yield->num_operands() ? yield->operand(index) : nullptr;
}

SharedMemory::SharedMemory(const Program& program) : is_written_(program.value_id_limit()) {
  walk(program, [&](const Operation& op) {
    if (op.is_in_place()) note_writes(op);
    note_arrays(op);
  });
}

bool SharedMemory::is_volatile(const Value& value) const {
  if (value.id() < is_written_.size() && is_written_[value.id()]) return true;
  if (!value.defining_op() || !value.defining_op()->is_in_place()) return false;
  // What an in-place op leaves stays there only if nothing else can reach that memory.
  for (const Value* source : shared_sources(value)) {
    if (!source->sole_user() || !shared_sources(*source).empty()) return true;
  }
  return false;
}

const Value* SharedMemory::array_of(const Value& value) {
  const Value* root = &value;
  while (array_parents_.contains(root)) {
    root = array_parents_[root];
  }
  for (const Value* member = &value; member != root;) {
    member = std::exchange(array_parents_[member], root);
  }
  return root;
}

void SharedMemory::note_writes(const Operation& op) {
  if (const OpDef* def = definition(op)) {
    for (const Alias& alias : def->overwrites) {
      mark_written(op.operand(alias.operand));
    }
    return;
  }
  for (const Value* operand : op.operands()) {
    mark_written(operand);
  }
}

void SharedMemory::mark_written(const Value* value) {
  std::vector<const Value*> pending = {value};
  while (!pending.empty()) {
    const Value* written = pending.back();
    pending.pop_back();
    if (!written || is_written_[written->id()]) continue;
    is_written_[written->id()] = true;
    const std::vector<const Value*> sources = shared_sources(*written);
    pending.insert(pending.end(), sources.begin(), sources.end());
  }
}

void SharedMemory::note_arrays(const Operation& op) {
  for (const Value* result : op.results()) {
    if (!is_array(result)) continue;
    if (op.num_regions() == 0) {
      if (op.num_operands() > 0) unite(result, op.operand(0));
      continue;
    }
    for (const Value* source : shared_sources(*result)) {
      unite(result, source);
    }
    if (op.is("pd_op.while")) unite(result, op.body().argument(result->index()));
  }
}

void SharedMemory::unite(const Value* left, const Value* right) {
  if (!is_array(right)) return;
  left = array_of(*left);
  right = array_of(*right);
  if (left != right) array_parents_[left] = right;
}

}  // namespace pirkit
