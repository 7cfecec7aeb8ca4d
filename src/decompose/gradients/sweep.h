// Reverse-mode differentiation. An op without a rule is decomposed once more, where its gradient is
// built, and those ops are differentiated. So the op itself stays as it is.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "decompose/gradients/regions.h"
#include "decompose/gradients/rules.h"

namespace pirkit {

/// An op that uses some values, so that they can be found again after they have been replaced.
class HeldValues {
 public:
  HeldValues(OpBuilder& builder, ValueRange values) : op_(builder.combine(values)->defining_op()) {}
  HeldValues(const HeldValues&) = delete;
  HeldValues& operator=(const HeldValues&) = delete;
  ~HeldValues();

  ValueRange values() const { return op_->operands(); }

 private:
  Operation* op_;
};

/// One pass forwards over some ops, to find the values that *vary* with the inputs, and one
/// backwards that builds their gradients.
class Sweep {
 public:
  /// The ops are in one block, in order, and before the builder's insertion point.
  Sweep(ExprBuilder& builder, std::vector<Operation*> ops)
      : builder_(builder), ops_(std::move(ops)) {}

  /// The gradient of each input, given one for each output. `Expr()` stands for zeros in both.
  /// Loops among the ops are built anew, so that they record their trips.
  Exprs run(const Exprs& inputs, const Exprs& outputs, const Exprs& gradients);

  // For the message, if `run` has refused.
  Operation* failed_op() const { return current_; }
  bool varies(const Value* value) const { return varying_.contains(value); }
  bool has_gradient(const Value* value) const { return gradients_.contains(value); }

 private:
  std::vector<Value*> varying_sources(Operation& op) const;
  void find_varying_values();
  void add(Value* value, Expr gradient);
  Expr gradient_of(const Value* value) const;
  void go_back_through(Operation& op);

  ExprBuilder& builder_;
  std::vector<Operation*> ops_;
  std::unordered_set<const Value*> varying_;
  std::unordered_map<const Value*, Expr> gradients_;
  std::unordered_map<const Operation*, Tape> tapes_;
  Operation* current_ = nullptr;
};

/// Whether `value` holds floats or complex numbers, and so can have a gradient.
bool is_differentiable(const Value* value);

/// Builds `function` on `inputs`, and gives their gradients from those of its results. The inputs
/// count as independent, even if they are one value or a constant.
Exprs pull_back(const Exprs& inputs, FunctionRef<Exprs(const Exprs&)> function,
                const Exprs& gradients);

/// The gradients of the operands, by the op's rule or else through its decomposition.
Exprs operand_gradients(const Pullback& pullback);

}  // namespace pirkit
