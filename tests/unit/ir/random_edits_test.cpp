#include <algorithm>

#include <rapidcheck.h>

#include "fixture.h"

namespace pirkit {
namespace {

/// Edits a block at random, and a plain vector of its ops alongside.
class Editor : private Sandbox {
 public:
  void edit() {
    const int choice = ops_.empty() ? 0 : *rc::gen::inRange(0, 5);
    if (choice == 0) ops_.push_back(&add("op", {any_value(), any_value()}));
    if (choice == 1) any_op().set_operand(0, any_value());
    if (choice == 2) any_op().result()->replace_all_uses_with(any_value());
    if (choice == 3) move(any_op(), any_op());
    if (choice == 4) erase(any_op());
  }

  void check() const {
    RC_ASSERT(body.size() == ops_.size());
    const Operation* op = body.first_op();
    for (const Operation* expected : ops_) {
      RC_ASSERT(op == expected);
      if (op->next()) RC_ASSERT(op->is_before(*op->next()));
      check_uses(op->result());
      op = op->next();
    }
  }

 private:
  Operation& any_op() const { return *ops_[*rc::gen::inRange<std::size_t>(0, ops_.size())]; }
  Value* any_value() const { return ops_.empty() ? nullptr : any_op().result(); }

  void move(Operation& op, Operation& position) {
    op.move_before(position);
    if (&op == &position) return;
    std::erase(ops_, &op);
    ops_.insert(std::ranges::find(ops_, &position), &op);
  }

  void erase(Operation& op) {
    if (error_of([&] { op.erase(); }) == "no error") std::erase(ops_, &op);
  }

  void check_uses(const Value* value) const {
    std::ptrdiff_t unlisted = 0;
    for (const Operation* user : ops_) {
      unlisted += std::ranges::count(user->operands(), value);
    }
    for (const Use& use : value->uses()) {
      RC_ASSERT(use.user().operand(use.index()) == value);
      --unlisted;
    }
    RC_ASSERT(unlisted == 0);
  }

  std::vector<Operation*> ops_;
};

TEST(RandomEdits, KeepOrderAndUseListsTrue) {
  EXPECT_TRUE(rc::check([] {
    Editor editor;
    for (int step = 0; step < 60; ++step) {
      editor.edit();
      editor.check();
    }
  }));
}

}  // namespace
}  // namespace pirkit
