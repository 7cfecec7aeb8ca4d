#include "ops/storage.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "ops/control_flow.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"

namespace pirkit {

SharedStorage::SharedStorage(Program& program)
    : parents_(program.value_id_limit()), flags_(program.value_id_limit()) {
  std::iota(parents_.begin(), parents_.end(), 0);
  Effects& effects = Effects::of(program.context());
  walk(program, [&](Operation& op) { note_op(op, effects); });
  if (writes_.empty() && stores_.empty()) return;
  note_state();
  for (const Write& write : writes_) {
    flags_[group(*write.target)] |= kWritten;
  }
}

std::uint32_t SharedStorage::group(const Value& value) const {
  std::uint32_t id = value.id();
  if (id >= parents_.size()) return id;
  while (parents_[id] != id) {
    parents_[id] = parents_[parents_[id]];
    id = parents_[id];
  }
  return id;
}

bool SharedStorage::is_mutable(const Value& value) const {
  if (value.type().is<TensorArrayType>()) return true;
  if (writes_.empty() && stores_.empty()) return false;
  const auto is_written = [this](const Value* part) { return part && has(group(*part), kWritten); };
  if (is_written(&value)) return true;
  // A vector refers to its elements, and is read only when it is used.
  const auto elements = value.type().is<VectorType>() ? combined_values(&value) : std::nullopt;
  return elements && std::ranges::any_of(*elements, is_written);
}

bool SharedStorage::touches_mutable(const Operation& op) const {
  const auto changes = [this](const Value* value) { return value && is_mutable(*value); };
  return std::ranges::any_of(op.operands(), changes) || std::ranges::any_of(op.results(), changes);
}

void SharedStorage::borrow(const Value* borrower, const Value* lender) {
  if (!borrower || !lender) return;
  flags_[borrower->id()] |= kBorrowed;
  parents_[group(*borrower)] = group(*lender);
}

void SharedStorage::note_op(Operation& op, Effects& effects) {
  const OpTraits& traits = effects.traits(op);
  if (!traits.def && op.is_in_place()) {
    for (Value* operand : op.operands()) {
      note_write(op, operand);
      for (const Value* result : op.results()) {
        borrow(result, operand);
      }
    }
  }
  for (const Alias alias : effects.writes(op)) {
    note_write(op, op.operand(alias.operand));
    borrow(op.result(alias.result), op.operand(alias.operand));
  }
  for (const Alias alias : traits.shares) {
    borrow(op.result(alias.result), op.operand(alias.operand));
  }

  if (op.num_regions() > 0) {
    note_regions(op);
  } else if (op.is("builtin.split") || op.is("builtin.slice")) {
    note_elements(op);
  } else if (op.is("builtin.set_parameter")) {
    stores_.push_back(&op);
  } else if (op.num_operands() == 0 && op.num_results() == 1 && is_state(*op.result())) {
    parameters_.push_back(&op);
  }
}

void SharedStorage::note_write(Operation& op, Value* target) {
  if (!target) return;
  writes_.push_back({&op, target});
  for (const Value* element : combined_values(target).value_or(ValueRange())) {
    borrow(target, element);
  }
}

void SharedStorage::note_regions(const Operation& op) {
  const bool is_loop = is_while(op);
  for (const Value* result : op.results()) {
    if (result->type().is<TensorArrayType>()) continue;
    if (is_loop) {
      const LoopValue carried = loop_value(op, result->index());
      borrow(carried.argument, carried.initial);
      borrow(carried.argument, carried.next);
      borrow(result, carried.argument);
      continue;
    }
    for_each_block(op, [&](const Block& block) {
      const Operation* yield = yield_of(block);
      if (yield && yield->num_operands() == op.num_results()) {
        borrow(result, yield->operand(result->index()));
      }
    });
  }
}

void SharedStorage::note_elements(const Operation& op) {
  const Value* vector = op.operand(0);
  const std::optional<ValueRange> elements = combined_values(vector);
  if (!elements && vector->sole_user()) return;
  const std::size_t first = op.is("builtin.slice") ? op.attr("index").as_int() : 0;
  for (const Value* result : op.results()) {
    borrow(result, elements ? (*elements)[first + result->index()] : vector);
  }
}

void SharedStorage::note_state() {
  std::unordered_map<Attribute, const Value*> by_name;
  for (const Operation* op : parameters_) {
    const Attribute name = op->attr(op->is("pd_op.data") ? "name" : "parameter_name");
    const auto [first, is_new] = by_name.emplace(name, op->result());
    if (!is_new) borrow(op->result(), first->second);
  }
  for (const auto& [name, value] : by_name) {
    flags_[group(*value)] |= kState;
  }
  for (const Operation* store : stores_) {
    const auto found = by_name.find(store->attr("parameter_name"));
    if (found != by_name.end()) flags_[group(*found->second)] |= kWritten;
  }
}

bool is_state(const Value& value) {
  const Operation* op = value.defining_op();
  return op && (op->is("builtin.parameter") || (op->is("pd_op.data") && is_persistable(value)));
}

}  // namespace pirkit
