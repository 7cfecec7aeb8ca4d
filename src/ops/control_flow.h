#pragma once

// Reading and reshaping the `if` and `while` ops of a verified program.

#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

inline bool is_if(const Operation& op) {
  return op.num_regions() == 2 && op.is("pd_op.if");
}
inline bool is_while(const Operation& op) {
  return op.num_regions() == 1 && op.is("pd_op.while");
}

/// Every `if` and `while`, each after those inside it.
std::vector<Operation*> find_control_flow(const Program& program);

/// The `cf.yield` that ends `block`; null if there is none.
Operation* yield_of(const Block& block);

/// Whether `op` is a `cf.yield` with an omitted operand, as in the branches of a second derivative.
bool leaves_a_value_out(const Operation& op);

/// One value that a `while` carries, at the four places where it appears.
struct LoopValue {
  Value* initial;
  Value* argument;
  Value* next;
  Value* result;
};

LoopValue loop_value(const Operation& loop, std::size_t index);

/// Calls `visit` on each block of each region of `op`.
void for_each_block(const Operation& op, FunctionRef<void(Block&)> visit);

/// `op`, or the op of the top block that it is in.
template <class Op>
Op& outermost(Op& op) {
  return op.parent_op() ? outermost(*op.parent_op()) : op;
}

/// The nearest `while` around `op`; null if there is none.
const Operation* innermost_loop(const Operation& op);

/// Whether `value` is defined in the regions of `op`, at any depth.
bool is_defined_inside(const Value& value, const Operation& op);

void append_operands(Operation& op, ValueRange values);

/// Removes from an `if` or a `while` the results that are not `kept`, with the values that are
/// yielded and carried for them. `tidy` runs on each block after its yield has been shortened. It
/// must remove all uses of the block arguments that are to be erased.
void keep_results(Operation& op, ValueRange kept, FunctionRef<void(const Block&)> tidy);

/// Puts in the place of `op` one that has the results `kept` and then results of the `added` types,
/// and that takes over its operands and regions. The other results must be unused.
Operation& change_results(Operation& op, ValueRange kept, ListRef<Type> added = {});

}  // namespace pirkit
