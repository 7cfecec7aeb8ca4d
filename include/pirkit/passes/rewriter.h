#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "pirkit/ops/op_builder.h"

namespace pirkit {

class SharedStorage;

/// What a pattern builds its replacement with. It inserts before the op that is being matched.
class Rewriter : public OpBuilder {
 public:
  Rewriter(Operation& op, const SharedStorage& storage) : OpBuilder(op), storage_(&storage) {}

  /// The op that defines `value`, if it has this name and its operands still hold what it read.
  /// Else null. As for `OpBuilder`, a name without a dialect is in `pd_op`.
  Operation* producer(const Value* value, std::string_view name) const;

  /// Whether what `value` holds depends on when it is read.
  bool is_mutable(const Value& value) const;

 private:
  const SharedStorage* storage_;
};

/// The values that replace an op's results. Those left off the end, or null, must be unused.
/// Empty if the pattern does not match.
using Replacement = std::vector<Value*>;

/// A local rule. It finishes matching before it builds anything, and changes no existing op.
///
///     {"relu", [](Rewriter& rewriter, Operation& op) -> Replacement {
///        if (!rewriter.producer(op.operand(0), "relu")) return {};
///        return {op.operand(0)};
///      }}
struct RewritePattern {
  std::string op_name;  ///< Empty for every op.
  std::function<Replacement(Rewriter&, Operation&)> rewrite;
};

/// Applies the first pattern that matches to each op, in program order, and then to the ops that
/// this makes or affects, until none matches. Ops that a rewrite leaves unused are erased. No
/// pattern is offered an op that has effects, or whose operands or results are overwritten in
/// place. Throws if the patterns keep undoing each other. Returns the number of rewrites.
std::size_t apply_patterns(Program& program, ListRef<RewritePattern> patterns);

}  // namespace pirkit
