#include "passes/functional/variables.h"

#include <algorithm>
#include <limits>

#include "ops/control_flow.h"
#include "pirkit/ops/access.h"

namespace pirkit {
namespace {

constexpr std::uint32_t kAfterTheRun = std::numeric_limits<std::uint32_t>::max();

/// These ops name a variable, so that what it holds at the end can be read from outside.
bool exposes_its_operand(const Operation& op) {
  return op.is("builtin.shadow_output") || op.is("builtin.set_parameter");
}

}  // namespace

WrittenVariables::WrittenVariables(Program& program, const SharedStorage& storage)
    : storage_(storage),
      effects_(Effects::of(program.context())),
      spans_(program.op_id_limit()),
      earlier_(program.value_id_limit()),
      last_reads_(program.value_id_limit()),
      is_threaded_(program.value_id_limit()) {
  scan(program.body());
  for (const Value* value : mutable_values_) {
    note_reads(*value, *first_of(*value));
  }
  const std::unordered_set<std::uint32_t> entangled = find_entangled_groups();
  for (const SharedStorage::Write& write : storage_.writes()) {
    if (!entangled.contains(storage_.group(*write.target))) note_write(write);
  }
}

Value* WrittenVariables::find(const Value* value) const {
  Value* variable = value ? first_of(*value) : nullptr;
  return variable && is_threaded_[variable->id()] ? variable : nullptr;
}

void WrittenVariables::add(const Value& value, Value* variable) {
  if (value.id() >= earlier_.size()) earlier_.resize(std::size_t{2} * value.id());
  earlier_[value.id()] = variable;
}

std::vector<Value*> WrittenVariables::written_by(const Operation& op) const {
  const auto found = written_inside_.find(&op);
  if (found == written_inside_.end()) return {};
  std::vector<Value*> variables = found->second;
  std::ranges::sort(variables, {}, &Value::id);
  variables.erase(std::ranges::unique(variables).begin(), variables.end());
  return variables;
}

// Which values make up a variable.

/// Null for a value that nothing overwrites.
Value* WrittenVariables::first_of(const Value& value) const {
  Value* first = value.id() < earlier_.size() ? earlier_[value.id()] : nullptr;
  while (first && earlier_[first->id()] != first) {
    Value*& link = earlier_[first->id()];
    link = earlier_[link->id()];
    first = link;
  }
  return first;
}

void WrittenVariables::join(const Value* later, Value* earlier) {
  Value* variable = earlier ? first_of(*earlier) : nullptr;
  if (variable) earlier_[later->id()] = variable;
}

void WrittenVariables::note_value(Value* value) {
  if (!storage_.is_mutable(*value)) return;
  earlier_[value->id()] = value;
  mutable_values_.push_back(value);
}

void WrittenVariables::scan(const Block& block) {
  const auto note_values = [this](ValueRange values) {
    std::ranges::for_each(values, [this](Value* value) { note_value(value); });
  };
  note_values(block.arguments());
  note_values(block.keyword_arguments());
  for (const Operation& op : block) {
    spans_[op.id()].start = ++clock_;
    for_each_block(op, [this](const Block& inner) { scan(inner); });
    spans_[op.id()].end = ++clock_;
    note_values(op.results());
    join_results(op);
  }
}

void WrittenVariables::join_results(const Operation& op) {
  for (const Alias alias : effects_.writes(op)) {
    join(op.result(alias.result), op.operand(alias.operand));
  }
  const auto are_one = [this](const Value* a, const Value* b) {
    return a && b && first_of(*a) && first_of(*a) == first_of(*b);
  };
  for (const Value* result : op.results()) {
    if (!storage_.is_borrowed(*result)) continue;
    const std::size_t index = result->index();
    if (is_if(op)) {
      Value* yielded = yield_of(op.body(0))->operand(index);
      if (are_one(yielded, yield_of(op.body(1))->operand(index))) join(result, yielded);
    } else if (is_while(op)) {
      const LoopValue carried = loop_value(op, index);
      if (!are_one(carried.argument, carried.next) && !are_one(carried.initial, carried.next)) {
        continue;
      }
      join(carried.argument, carried.initial);
      join(result, carried.initial);
    } else if (op.is("builtin.split")) {
      if (const auto elements = combined_values(op.operand(0))) join(result, (*elements)[index]);
    }
  }
}

// When a variable is alive.

WrittenVariables::Time WrittenVariables::birth(const Value& variable) const {
  if (const Operation* op = variable.defining_op()) return spans_[op->id()].end;
  const Operation* owner = variable.block()->parent_op();
  return owner ? spans_[owner->id()].start : 0;
}

/// An op in a loop reads a variable from outside that loop again after all the rest of the body.
WrittenVariables::Time WrittenVariables::latest_run(const Operation& user,
                                                    const Value& variable) const {
  Time time = spans_[user.id()].start;
  for (const Operation* op = user.parent_op(); op && spans_[op->id()].start > birth(variable);
       op = op->parent_op()) {
    if (!is_if(*op)) time = spans_[op->id()].end;
  }
  return time;
}

void WrittenVariables::note_reads(const Value& value, const Value& variable) {
  Time& last_read = last_reads_[variable.id()];
  if (is_state(value)) last_read = kAfterTheRun;
  for (const Use& use : value.uses()) {
    const Operation& user = use.user();
    last_read =
        exposes_its_operand(user) ? kAfterTheRun : std::max(last_read, latest_run(user, variable));
    if (!user.is("builtin.combine")) continue;
    for (const Use& vector_use : user.result()->uses()) {
      last_read = std::max(last_read, latest_run(vector_use.user(), variable));
    }
  }
}

// Which variables can be put in SSA form.

bool WrittenVariables::can_thread(const SharedStorage::Write& write) const {
  if (effects_.effect(*write.op) == Effect::Stateful || write.target->type().is<VectorType>()) {
    return false;
  }
  const Value& variable = *first_of(*write.target);
  if (last_reads_[variable.id()] == kAfterTheRun) return false;
  for (const Operation* op = write.op->parent_op(); op && spans_[op->id()].start > birth(variable);
       op = op->parent_op()) {
    if (!is_if(*op) && !is_while(*op)) return false;
  }
  return true;
}

/// For two variables of one storage group. They cannot share memory if the younger one allocates
/// its own.
bool WrittenVariables::may_share(const Value& a, const Value& b) const {
  return &a != &b && storage_.is_borrowed(birth(a) > birth(b) ? a : b);
}

/// The storage groups in which a write cannot be put in SSA form, or may change another variable
/// that is still live.
std::unordered_set<std::uint32_t> WrittenVariables::find_entangled_groups() {
  std::unordered_set<std::uint32_t> entangled;
  std::unordered_map<std::uint32_t, std::vector<const Value*>> alive;
  auto unborn = mutable_values_.begin();
  for (const SharedStorage::Write& write : storage_.writes()) {
    const Time now = spans_[write.op->id()].start;
    for (; unborn != mutable_values_.end() && birth(**unborn) < now; ++unborn) {
      if (first_of(**unborn) == *unborn) alive[storage_.group(**unborn)].push_back(*unborn);
    }
    const std::uint32_t group = storage_.group(*write.target);
    if (entangled.contains(group)) continue;
    std::vector<const Value*>& others = alive[group];
    std::erase_if(others, [&](const Value* other) { return last_reads_[other->id()] <= now; });
    const Value& variable = *first_of(*write.target);
    const auto sees_the_write = [&](const Value* other) { return may_share(variable, *other); };
    if (!can_thread(write) || std::ranges::any_of(others, sees_the_write)) entangled.insert(group);
  }
  return entangled;
}

void WrittenVariables::note_write(const SharedStorage::Write& write) {
  Value* variable = first_of(*write.target);
  is_threaded_[variable->id()] = true;
  for (const Operation* op = write.op->parent_op(); op && spans_[op->id()].start > birth(*variable);
       op = op->parent_op()) {
    written_inside_[op].push_back(variable);
  }
}

}  // namespace pirkit
