#include "targets/onnx/branch_buffers.h"

#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "targets/onnx/clean_up.h"

namespace pirkit::onnx {

void reserve_buffers_for_branches(Program& program, Graph& graph) {
  std::vector<Operation*> makers;
  walk(program, [&](const Operation& yield) {
    if (!yield.is("cf.yield") || !yield.parent_op()->is("onnx.If")) return;
    for (const Value* result : yield.operands()) {
      if (result->block() == yield.block()) makers.push_back(result->defining_op());
    }
  });
  Value* input = makers.empty() ? nullptr : hoist_first_input(program);
  if (!input) return;
  ExprBuilder b(program.body());
  b.set_insertion_after(*input->defining_op());
  graph.use(b);
  const Expr size = graph.node("Size", {b.wrap(input)});
  Exprs tokens;
  while (tokens.size() < makers.size()) {
    tokens.push_back(graph.node("Add", {size, std::ssize(tokens) + 1}));
  }
  for (std::size_t i = 0; i < makers.size(); ++i) {
    b.set_insertion_before(*makers[i]);
    graph.node("Size", {tokens[i]});
  }
  make_initializers(program);
}

}  // namespace pirkit::onnx
