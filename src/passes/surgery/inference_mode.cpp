#include "passes/surgery/inference_mode.h"

#include <algorithm>

#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "pirkit/passes/passes.h"

namespace pirkit {
namespace {

/// In inference the op leaves its running statistics as they are, and gives no new ones. A layer
/// that is applied twice reads them from its first use.
void bypass_statistics(Operation& op, const std::vector<Alias>& aliases) {
  for (const Alias& alias : aliases) {
    Value* statistics = op.operand(alias.operand);
    if (statistics && alias.result > 0) op.result(alias.result)->replace_all_uses_with(statistics);
  }
}

void switch_to_inference(Operation& op) {
  const OpDef* def = definition(op);
  if (!def || !def->find_attribute("is_test")) return;
  op.set_attr("is_test", op.context().attribute(true));
  bypass_statistics(op, def->views);
  bypass_statistics(op, def->overwrites);
}

bool is_fetched(const Value* value) {
  return std::ranges::any_of(value->uses(),
                             [](const Use& use) { return use.user().is("pd_op.fetch"); });
}

/// The ops of the top block that come after the last output has been computed, the last first.
std::vector<Operation*> ops_after_outputs(const Program& program) {
  std::vector<Operation*> ops;
  for (Operation* op = program.body().last_op(); op; op = op->previous()) {
    if (std::ranges::any_of(op->results(), is_fetched)) break;
    if (!op->is("pd_op.fetch") && op->num_operands() > 0) ops.push_back(op);
  }
  return ops;
}

}  // namespace

void reduce_to_forward_pass(Program& program) {
  if (!is_training(program)) return;
  const std::vector<Operation*> rest = ops_after_outputs(program);
  if (rest.empty()) return;
  for (const Operation* op = rest.back()->previous(); op; op = op->previous()) {
    if (computes_gradient(*op)) return;
  }
  for (Operation* op : rest) {
    op->erase();
  }
  walk(program, switch_to_inference);
  make_functional(program);
}

}  // namespace pirkit
