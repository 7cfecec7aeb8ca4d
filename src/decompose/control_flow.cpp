// Control flow other than `if` and `while`.

#include "decompose/families.h"
#include "pirkit/ir/clone.h"

namespace pirkit {
namespace {

/// Only the forward block matters for inference.
Exprs decompose_pylayer(const OpView& op) {
  const Operation& layer = op.operation();
  ValueMapping mapping;
  for (const Value* argument : layer.body().arguments()) {
    mapping.map(argument, layer.operand(argument->index()));
  }
  Exprs results;
  for (const Operation& inner : layer.body()) {
    if (!inner.is("cf.yield")) op.builder().ops().insert(clone(inner, layer.program(), mapping));
  }
  for (Value* yielded : layer.body().last_op()->operands()) {
    results.push_back(op.builder().wrap(mapping.lookup(yielded)));
  }
  return results;
}

Exprs decompose_select_input(const OpView& op) {
  if (op.operation().num_operands() < 2) refuse("it has nothing to select from");
  const Exprs options = op.builder().wrap(op.operation().operands().subspan(1));
  Exprs chosen = {options.front()};
  for (std::size_t i = 1; i < options.size(); ++i) {
    chosen = op.builder().branch(
        cast(op.input(), DType::I32) == i, [&] { return Exprs{options[i]}; },
        [&] { return chosen; });
  }
  return chosen;
}

/// The results that are not selected are never read, so they may as well hold the value too.
Exprs decompose_select_output(const OpView& op) {
  return Exprs(op.operation().num_results(), op.builder().wrap(op.operation().operand(1)));
}

}  // namespace

RewriteTable control_flow_decompositions() {
  return {
      {"pylayer", decompose_pylayer},
      {"select_input", decompose_select_input},
      {"select_output", decompose_select_output},
  };
}

}  // namespace pirkit
