// Holding the types that a program declares against those that are inferred.

#include <algorithm>

#include "ops/shape/types.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/shape_analysis.h"

namespace pirkit {
namespace {

void set_types(Program& program, const ShapeAnalysis& analysis) {
  const auto set = [&](ValueRange values) {
    for (Value* value : values) {
      value->set_type(analysis.type_of(*value));
    }
  };
  walk(program, [&](const Operation& op) {
    set(op.results());
    if (op.is("pd_op.while")) set(op.body().arguments());
  });
}

bool is_misdeclared(const ShapeAnalysis& analysis, const Value* value) {
  return value && contradicts(analysis.of(*value), value->type());
}

void find_misdeclared_results(const ShapeAnalysis& analysis, const Operation& op,
                              std::vector<Fault>& faults) {
  const auto is_wrong = [&](const Value* value) { return is_misdeclared(analysis, value); };
  if (std::ranges::any_of(op.operands(), is_wrong)) return;  // It is reported where it starts.
  for (const Value* result : op.results()) {
    // Paddle declares what it likes for the scratch results that only gradients read.
    if (!is_wrong(result) || (result->index() > 0 && !result->has_uses())) continue;
    faults.push_back(
        {&op, strformat("result {} is declared {}, but it is {}", result->index(),
                        to_string(result->type()), to_string(analysis.type_of(*result)))});
  }
}

}  // namespace

void refine_types(Program& program) {
  set_types(program, ShapeAnalysis(program, ShapeBasis::Declared));
}

void recompute_types(Program& program) {
  const ShapeAnalysis analysis(program, ShapeBasis::ChangedInputs);
  if (!analysis.faults().empty()) throw_if_any({analysis.faults().front()});
  set_types(program, analysis);
}

std::vector<Fault> find_shape_faults(const Program& program) {
  const ShapeAnalysis analysis(program);
  std::vector<Fault> faults = analysis.faults();
  walk(program, [&](const Operation& op) { find_misdeclared_results(analysis, op, faults); });
  return faults;
}

}  // namespace pirkit
