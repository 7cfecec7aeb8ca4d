#include "convert/legacy/lower/lower.h"

#include <algorithm>

#include "convert/legacy/lower/emitter.h"
#include "convert/legacy/lower/legalize.h"
#include "passes/decompose/expression.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/shape_analysis.h"
#include "pirkit/passes/passes.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// A mutable attribute that is the same in every run becomes a literal, and so an attribute again.
void settle_mutable_attributes(Operation& op, const ShapeAnalysis& analysis) {
  const OpDef* def = definition(op);
  if (!def || !def->has_fixed_values) return;
  for (std::size_t i = 0; i < def->operands.size(); ++i) {
    const Value* value = op.operand(i);
    if (!value || !def->operands[i].mutable_type || constant_ints(value)) continue;
    const std::optional<Tensor> constant = analysis.of(*value).constant();
    if (constant) op.set_operand(i, OpBuilder(op).constant(*constant));
  }
}

bool reads_sequences(const Operation& op) {
  return op.short_name().starts_with("sequence_") || op.is("pd_op.lstm") || op.is("pd_op.gru") ||
         op.is("pd_op.crf_decoding") || op.is("pd_op.row_conv");
}

/// `mul` hands on the LoD that tells sequences apart, and Paddle 2.6's `matmul_v2` drops it.
void keep_sequences_apart(Program& program) {
  const auto find = [](const Operation& op) {
    return reads_sequences(op) && !op.is("pd_op.sequence_mask") ? WalkResult::Stop
                                                                : WalkResult::Continue;
  };
  if (walk(program, find) != WalkResult::Stop) return;
  walk(program, [](Operation& op) {
    if (!op.is("pd_op.matmul") || op.operand(0)->rank() != 2 || op.operand(1)->rank() != 2) return;
    if (op.attr("transpose_x").as_bool() || op.attr("transpose_y").as_bool()) return;
    op.replace_with(OpBuilder(op)
                        .op("matmul_with_flatten", op.operands(), {}, {op.result()->type()})
                        .results());
  });
}

/// OpenVINO takes the results of a loop for empty if it can tell that the loop makes no trip.
bool never_starts(const Operation& loop, const ShapeAnalysis& analysis) {
  const std::optional<Tensor> condition = analysis.of(*loop.operand(0)).constant();
  return condition && condition->to_ints() == Ints{0};
}

/// Paddle declares some types that do not hold at run time, and the runtimes believe them.
void use_true_types(Program& program, Runtime runtime) {
  const ShapeAnalysis analysis(program);
  const auto correct = [&](ValueRange values) {
    for (Value* value : values) {
      value->set_type(analysis.type_of(*value));
    }
  };
  std::vector<Operation*> idle_loops;
  walk(program, [&](Operation& op) {
    correct(op.results());
    settle_mutable_attributes(op, analysis);
    if (!op.is("pd_op.while")) return;
    correct(op.body().arguments());
    if (runtime == Runtime::OpenVino && never_starts(op, analysis)) idle_loops.push_back(&op);
  });
  for (Operation* loop : idle_loops) {
    if (loop->is_erased()) continue;
    const std::vector<Value*> initial(loop->operands().begin() + 1, loop->operands().end());
    loop->replace_with(initial);
  }
}

/// The legacy ops call floats equal that are within 1e-8. The runtimes' forms of them are exact.
void spell_out_near_equality(Program& program) {
  walk(program, [](Operation& op) {
    if (!op.is("pd_op.equal") && !op.is("pd_op.not_equal")) return;
    if (!is_float(op.operand(0)->dtype())) return;
    OpBuilder b(op);
    const Expr x(b, op.operand(0));
    const Expr y(b, op.operand(1));
    const Expr is_near = equal(x, y).with("logical_or", {(x - y).apply("abs") < 1e-8});
    op.replace_with({op.is("pd_op.equal") ? is_near : is_near.apply("logical_not")});
  });
}

/// A legacy block has a variable for each result, and cannot leave one unset.
void find_omitted_yields(const Program& program, Obstacles& obstacles) {
  walk(program, [&](const Operation& op) {
    if (op.is("cf.yield") && std::ranges::count(op.operands(), nullptr) > 0) {
      obstacles.add(op, "it leaves a value out");
    }
  });
}

}  // namespace

std::string_view runtime_name(Runtime runtime) {
  if (runtime == Runtime::OpenVino) return "OpenVINO";
  return runtime == Runtime::Lite ? "Paddle-Lite" : "Paddle 2.6";
}

ProgramDesc lower(Program& program, Runtime runtime) {
  const std::string goal = strformat("write a .pdmodel for {}", runtime_name(runtime));
  make_functional(program);
  eliminate_dead_code(program);
  use_true_types(program, runtime);
  keep_sequences_apart(program);
  if (runtime != Runtime::Paddle) spell_out_near_equality(program);

  Obstacles obstacles;
  find_omitted_yields(program, obstacles);
  obstacles.throw_if_any(goal);
  legalize(program, runtime, obstacles);
  obstacles.throw_if_any(goal);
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
