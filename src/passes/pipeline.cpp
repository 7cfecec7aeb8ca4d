#include "pirkit/passes/pipeline.h"

#include "pirkit/ops/interface.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/passes/passes.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// A pass may put a value in the place of one that is declared with more or fewer dynamic sizes.
void restore_type(const Port& output, Type declared) {
  Value* fetched = output.op->operand(0);
  if (fetched->type() == declared || !declared.is<TensorType>()) return;
  output.op->set_operand(0, OpBuilder(*output.op).op("assign", {fetched}, {}, {declared}).result());
}

void run_for_paddle(const PassManager& passes, Program& program) {
  const std::vector<Port> outputs = outputs_of(program);
  if (outputs.empty() && is_startup_or_training(program)) {
    refuse("cannot optimise a program that does not say what its outputs are");
  }
  std::vector<Type> declared;
  declared.reserve(outputs.size());
  for (const Port& output : outputs) {
    declared.push_back(output.value->type());
  }
  passes.run(program);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    restore_type(outputs[i], declared[i]);
  }
  isolate_storage(program);
}

}  // namespace

std::vector<Pass> builtin_passes() {
  return {
      {"functional", "turn in-place ops into functional ones", make_functional},
      {"dce", "remove unused ops, loop values and weights", eliminate_dead_code},
      {"cse", "merge ops that compute the same", eliminate_common_subexpressions},
  };
}

PassManager standard_pipeline() {
  PassManager passes;
  for (const std::string_view name : {"functional", "cse", "dce"}) {
    passes.add(name);
  }
  return passes;
}

void optimize(Program& program) {
  run_for_paddle(standard_pipeline(), program);
}

void run_passes(Program& program, const std::vector<std::string>& names) {
  PassManager passes;
  for (const std::string& name : names) {
    passes.add(name);
  }
  run_for_paddle(passes, program);
}

}  // namespace pirkit
