#include "targets/program_desc/lower.h"

#include <algorithm>

#include "ops/control_flow.h"
#include "passes/lod.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/shape_analysis.h"
#include "pirkit/passes/passes.h"
#include "support/format.h"
#include "targets/program_desc/emitter.h"
#include "targets/program_desc/legalize.h"

namespace pirkit::legacy {
namespace {

/// A mutable attribute that is the same in every run becomes a literal, and so an attribute again.
void fold_mutable_attributes(Operation& op, const ShapeAnalysis& analysis) {
  const OpDef* def = definition(op);
  if (!def || !def->has_fixed_values) return;
  for (std::size_t i = 0; i < def->operands.size(); ++i) {
    const Value* value = op.operand(i);
    if (!value || !def->operands[i].mutable_type || constant_ints(value)) continue;
    const std::optional<Tensor> constant = analysis.of(*value).constant();
    if (constant) op.set_operand(i, OpBuilder(op).constant(*constant));
  }
}

/// `mul` hands on the LoD that tells sequences apart, and Paddle 2.6's `matmul_v2` drops it.
void keep_sequences_apart(Program& program) {
  if (!any_op(program, sequence_operand)) return;
  walk(program, [](Operation& op) {
    if (!op.is("pd_op.matmul") || op.operand(0)->rank() != 2 || op.operand(1)->rank() != 2) return;
    if (op.attr("transpose_x").as_bool() || op.attr("transpose_y").as_bool()) return;
    op.replace_with(OpBuilder(op)
                        .op("matmul_with_flatten", op.operands(), {}, {op.result()->type()})
                        .results());
  });
}

bool never_starts(const Operation& loop, const ShapeAnalysis& analysis) {
  const std::optional<Tensor> condition = analysis.of(*loop.operand(0)).constant();
  return condition && condition->to_ints() == Ints{0};
}

/// Paddle declares some types that do not hold at run time, and the runtimes believe them.
void use_true_types(Program& program, const Runtime& runtime) {
  const ShapeAnalysis analysis(program);
  adopt_types(program, analysis);
  std::vector<Operation*> idle_loops;
  walk(program, [&](Operation& op) {
    fold_mutable_attributes(op, analysis);
    const bool may_lose_results =
        op.is("pd_op.while") && runtime.quirks.loses_results_of_idle_loops;
    if (may_lose_results && never_starts(op, analysis)) idle_loops.push_back(&op);
  });
  for (Operation* loop : idle_loops) {
    if (loop->is_erased()) continue;
    const std::vector<Value*> initial(loop->operands().begin() + 1, loop->operands().end());
    loop->replace_with(initial);
  }
}

void keep_relu6_from_relu(Program& program) {
  if (!any_op(program, [](const Operation& op) { return op.is("pd_op.relu"); })) return;
  walk(program, [](Operation& op) {
    if (op.is("pd_op.relu6"))
      op.replace_with({OpBuilder(op).value("clip", op.operands(), {{"min", 0.0}, {"max", 6.0}})});
  });
}

/// A legacy block has a variable for each result, and cannot leave one unset.
void find_omitted_yields(const Program& program, Obstacles& obstacles) {
  walk(program, [&](const Operation& op) {
    if (leaves_a_value_out(op)) obstacles.add(op, "it leaves a value out");
  });
}

}  // namespace

std::string goal_of(const Runtime& runtime) {
  return strformat("write a .pdmodel for {}", runtime.name);
}

ProgramDesc lower(Program& program, const Runtime& runtime, const Workarounds& workarounds) {
  const std::string goal = goal_of(runtime);
  make_functional(program);
  eliminate_dead_code(program);
  use_true_types(program, runtime);
  keep_sequences_apart(program);

  Obstacles obstacles;
  find_omitted_yields(program, obstacles);
  obstacles.throw_if_any(goal);
  legalize(program, runtime, workarounds);
  if (runtime.quirks.confuses_relu_with_relu6) keep_relu6_from_relu(program);
  ProgramDesc desc = emit(program, runtime, obstacles);
  obstacles.throw_if_any(goal);
  return desc;
}

std::vector<std::string> stored_variables(const ProgramDesc& desc) {
  std::vector<std::string> names;
  for (const VarDesc& var : desc.blocks.front().vars) {
    const bool is_holder = var.kind == VarKind::FeedList || var.kind == VarKind::FetchList;
    if (var.persistable && !is_holder) names.emplace_back(var.name);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace pirkit::legacy
