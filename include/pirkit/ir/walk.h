#pragma once

#include <cstdint>
#include <type_traits>

#include "pirkit/ir/program.h"

namespace pirkit {

enum class WalkOrder : std::uint8_t {
  Pre,   ///< An op, then the ops in its regions.
  Post,  ///< The ops in an op's regions, then the op.
};

enum class WalkResult : std::uint8_t {
  Continue,
  Skip,  ///< Leave out this op's regions. In post-order they have been visited already.
  Stop,
};

namespace detail {
using WalkVisitor = FunctionRef<WalkResult(Operation&)>;
WalkResult walk(Operation& op, WalkOrder order, WalkVisitor visit);
WalkResult walk(const Block& block, WalkOrder order, WalkVisitor visit);
WalkResult walk(const Region& region, WalkOrder order, WalkVisitor visit);
WalkResult walk(const Program& program, WalkOrder order, WalkVisitor visit);
}  // namespace detail

/// Calls `visit(Operation&)` on every op in `root`: a program, a region, a block, or an op, which
/// is visited too. `visit` returns nothing or a WalkResult, and may erase or insert ops.
template <class Root, class Visit>
WalkResult walk(Root& root, Visit visit, WalkOrder order = WalkOrder::Pre) {
  return detail::walk(root, order, [&](Operation& op) {
    if constexpr (std::is_void_v<decltype(visit(op))>) {
      visit(op);
      return WalkResult::Continue;
    } else {
      return visit(op);
    }
  });
}

/// Whether `holds` is true of some op of the program.
template <class Predicate>
bool any_op(const Program& program, Predicate holds) {
  const auto find = [&](Operation& op) {
    return holds(op) ? WalkResult::Stop : WalkResult::Continue;
  };
  return walk(program, find) == WalkResult::Stop;
}

/// The values that ops inside `op`'s regions use and that are defined outside it, each once, in
/// order of first use.
std::vector<Value*> captured_values(Operation& op);

}  // namespace pirkit
