#include "passes/functional/stacks.h"

#include <algorithm>

#include "ops/control_flow.h"
#include "pirkit/ir/clone.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/ops/traits.h"

namespace pirkit {
namespace {

std::vector<Operation*> users_of(const Value& value) {
  std::vector<Operation*> users;
  for (const Use& use : value.uses()) {
    users.push_back(&use.user());
  }
  return users;
}

bool are_all(const std::vector<Operation*>& ops, std::string_view name) {
  return std::ranges::all_of(ops, [&](const Operation* op) { return op->is(name); });
}

/// A tensor of this type that no op will read.
Value* unread_tensor(OpBuilder& b, Type type) {
  Ints dims = type.dims();
  std::ranges::replace_if(dims, [](std::int64_t size) { return size < 0; }, 1);
  return b.op("assign", {b.full(type.dtype(), dims, 0)}, {}, {type}).result();
}

bool holds_only_tensors(Type type) {
  const auto* list = type.get_if<VectorType>();
  return list ? std::ranges::all_of(list->elements, holds_only_tensors) : type.is<TensorType>();
}

/// A stack with one push and one pop.
class Stack {
 public:
  Stack(Operation& create, Operation& push, Operation& pop)
      : create_(create), push_(push), pop_(pop), tests_(users_of(*create.result(0))) {}

  bool can_be_replaced() const {
    const auto can_be_stored = [this](const Value* popped) {
      const Value* pushed = pushed_for(*popped);
      return !popped->has_uses() || (pushed && holds_only_tensors(pushed->type()));
    };
    return push_.num_operands() == pop_.num_results() + 1 && are_all(tests_, "cf.has_elements") &&
           std::ranges::all_of(pop_.results(), can_be_stored);
  }

  void replace() {
    if (is_pushed_in_a_loop() || !tests_.empty()) {
      height_ = OpBuilder(create_).full(DType::I64, {1}, 0);
      change_height(pop_, -1);
    }
    std::vector<Value*> popped;
    for (const Value* result : pop_.results()) {
      popped.push_back(result->has_uses() ? carried_over(pushed_for(*result)) : nullptr);
    }
    if (height_) change_height(push_, 1);
    for (Operation* test : tests_) {
      OpBuilder b(*test);
      test->replace_with({b.value("greater_than", {height_, b.full(DType::I64, {1}, 0)})});
    }
    pop_.replace_with(popped);
    push_.erase();
    create_.erase();
  }

 private:
  Value* pushed_for(const Value& popped) const { return push_.operand(popped.index() + 1); }

  bool is_pushed_in_a_loop() const {
    const Operation* around = push_.parent_op();
    while (around && !around->contains(create_) && !is_while(*around)) {
      around = around->parent_op();
    }
    return around && !around->contains(create_);
  }

  void change_height(Operation& before, int step) const {
    OpBuilder b(before);
    Value* changed = b.value("add", {height_, b.full(DType::I64, {1}, step)});
    b.op("assign_out_", {changed, height_}, {}, {height_->type()});
  }

  /// What `value` was at the push, for the place of the pop.
  Value* carried_over(Value* value) const {
    OpBuilder at_pop(pop_);
    const Type type = value->type();
    if (type.is<VectorType>()) {
      std::vector<Value*> parts = OpBuilder(push_).split(value);
      for (Value*& part : parts) {
        part = carried_over(part);
      }
      return at_pop.combine(parts);
    }
    // Axes and sizes have to stay constants.
    const Operation* source = value->defining_op();
    if (source && source->num_operands() == 0 && is_pure(*source) && !is_overwritten(*value)) {
      ValueMapping mapping;
      return at_pop.insert(clone(*source, pop_.program(), mapping)).result(value->index());
    }
    OpBuilder at_start(create_);
    if (!height_) {
      Value* variable = unread_tensor(at_start, type);
      OpBuilder(push_).op("assign_out_", {value, variable}, {}, {type});
      return at_pop.op("assign", {variable}, {}, {type}).result();
    }
    const Type array_type = at_start.context().type(TensorArrayType{{type.dtype(), type.dims()}});
    Value* array =
        at_start.op("create_array", {}, {{"dtype", type.dtype()}}, {array_type}).result();
    OpBuilder(push_).op("array_write_", {array, value, height_}, {}, {array_type});
    return at_pop.op("array_read", {array, height_}, {}, {type}).result();
  }

  Operation& create_;
  Operation& push_;
  Operation& pop_;
  std::vector<Operation*> tests_;
  Value* height_ = nullptr;  // Null if the stack never holds more than one tuple.
};

void replace_stack(Operation& create) {
  const std::vector<Operation*> pushes = users_of(*create.result(1));
  const std::vector<Operation*> pops = users_of(*create.result(2));
  if (!are_all(pushes, "cf.tuple_push") || !are_all(pops, "cf.tuple_pop")) return;
  if (pops.empty() && !create.result(0)->has_uses()) {
    std::ranges::for_each(pushes, &Operation::erase);
    create.erase();
  } else if (pushes.size() == 1 && pops.size() == 1) {
    Stack stack(create, *pushes.front(), *pops.front());
    if (stack.can_be_replaced()) stack.replace();
  }
}

/// In a second derivative, a branch leaves out the values that only the other one has popped.
void fill_omitted_yields(Operation& choice) {
  for_each_block(choice, [&](const Block& branch) {
    Operation* yield = yield_of(branch);
    for (const Value* result : choice.results()) {
      if (yield->operand(result->index()) || !result->type().is<TensorType>()) continue;
      OpBuilder b(*yield);
      yield->set_operand(result->index(), unread_tensor(b, result->type()));
    }
  });
}

}  // namespace

void replace_stacks_by_variables(Program& program) {
  std::vector<Operation*> stacks;
  walk(program, [&](Operation& op) {
    if (op.is("cf.stack_create") && op.num_results() == 3) stacks.push_back(&op);
  });
  if (stacks.empty()) return;
  for (Operation* op : find_control_flow(program)) {
    if (is_if(*op)) fill_omitted_yields(*op);
  }
  for (Operation* create : stacks) {
    replace_stack(*create);
  }
}

}  // namespace pirkit
