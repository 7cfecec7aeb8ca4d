#include "targets/predictor/folding.h"

#include <algorithm>
#include <vector>

#include "ops/control_flow.h"
#include "ops/effects.h"
#include "ops/storage.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/ops/traits.h"

namespace pirkit::predictor {
namespace {

bool is_changing_weight(const Value* value) {
  return value && value->type().is<TensorType>() && is_state(*value) && is_overwritten(*value);
}

/// Folding needs every result, and many kernels do not give one that only training reads. It works
/// for `dequantize_linear`, whose result should stay a weight.
bool cannot_be_folded(const Operation& op) {
  if (is_if(op) || has_trait(op, "predictor.unfoldable")) return true;
  if (op.num_results() < 2 || op.num_operands() == 0 || op.is("pd_op.dequantize_linear"))
    return false;
  const Value* x = op.operand(0);
  const bool takes_floats = x && x->type().is<TensorType>() && is_float(x->dtype());
  return takes_floats && !std::ranges::all_of(op.results(), &Value::has_uses);
}

bool is_folded_wrongly(const Operation& op) {
  return cannot_be_folded(op) || std::ranges::any_of(op.operands(), is_changing_weight);
}

using OpTest = bool (*)(const Operation&);

/// The ops that are at risk and depend on no input.
std::vector<Operation*> wrongly_folded_ops(Program& program, OpTest is_at_risk) {
  std::vector<bool> is_foldable(program.value_id_limit());
  const auto folds = [&](const Value* value) { return !value || is_foldable[value->id()]; };
  std::vector<Operation*> found;
  walk(program, [&](Operation& op) {
    if (op.is("pd_op.data") || op.is("pd_op.feed")) return;
    if (op.is_in_place() && !is_pure(op) && !op.is("pd_op.assign_value_")) return;
    if (!std::ranges::all_of(op.operands(), folds) || op.is("cf.yield")) return;
    if (is_at_risk(op)) {
      found.push_back(&op);
      return;
    }
    for (const Value* result : op.results()) {
      is_foldable[result->id()] = true;
    }
  });
  return found;
}

/// `value` times a 1 that is computed from `input`, so that the predictor cannot fold it. Unlike an
/// ONNX runtime, it folds no size. So the 1 comes from a size, and `input` may be empty.
Value* depending_on(OpBuilder& b, Value* input, Value* value) {
  Value* count = b.value("scale", {b.value("numel", {input})}, {{"bias", 1}});
  Value* one = b.value("cast", {b.value("minimum", {count, b.scalar(DType::I64, 1)})},
                       {{"dtype", value->dtype()}});
  return b.value(value->dtype() == DType::Bool ? "logical_and" : "multiply", {value, one});
}

void tie_to_an_input(Program& program, OpTest is_at_risk) {
  const std::vector<Operation*> ops = wrongly_folded_ops(program, is_at_risk);
  Value* input = ops.empty() ? nullptr : hoist_first_input(program);
  if (!input || !input->type().is<TensorType>()) return;
  for (Operation* op : ops) {
    OpBuilder b(*op);
    for (std::size_t i = 0; i < op->num_operands(); ++i) {
      if (cannot_be_folded(*op) ? i > 0 : !is_changing_weight(op->operand(i))) continue;
      op->set_operand(i, depending_on(b, input, op->operand(i)));
    }
  }
}

}  // namespace

void guard_against_folding(Program& program) {
  tie_to_an_input(program, is_folded_wrongly);
}

void guard_branches_against_folding(Program& program) {
  tie_to_an_input(program, is_if);
}

}  // namespace pirkit::predictor
