#include "pirkit/passes/pipeline.h"

#include "pirkit/ops/interface.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/ops/verify.h"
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

Pass simplify_pass(RunsIn runtime) {
  return {"simplify", "shapes, conditions, constants and identities together",
          [runtime](Program& program) { simplify(program, runtime); }};
}

/// Passes use inferred types. Where the declared types are wrong, the ops that a pass makes may not
/// verify against the old ones.
void verify_result(const Program& program) {
  try {
    verify(program);
  } catch (const Error& error) {
    throw Error(error.kind(), "cannot optimise, since declared types do not hold: " + error.cause(),
                error.place());
  }
}

void run_for_paddle(PassManager passes, Program& program, const PassObserver& observer) {
  passes.set_observer(observer);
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
  verify_result(program);
}

}  // namespace

std::vector<Pass> builtin_passes() {
  return {
      {"functional", "turn in-place ops into functional ones", make_functional},
      {"dce", "remove unused ops, loop values and weights", eliminate_dead_code},
      {"cse", "merge ops that compute the same", eliminate_common_subexpressions},
      {"shapes", "fold and share shape arithmetic", fold_shapes},
      {"conditions", "resolve branches and loops with a constant condition", fold_conditions},
      {"constants", "compute ops whose operands are constants", fold_constants},
      {"identities", "remove no-ops; join reshapes, transposes and casts", remove_identities},
      simplify_pass(RunsIn::Paddle),
      {"loops", "drop unchanged loop values and hoist invariant ops", optimize_loops},
      {"projections", "join the linear layers for queries, keys and values", join_projections},
      {"attention", "write attention in the form that runtimes fuse", arrange_attention},
      {"weights", "fold batch norms, scales and biases into weights", fold_into_weights},
      {"layers", "merge parallel convolutions, and the scales before one", merge_layers},
  };
}

PassManager standard_pipeline(RunsIn runtime) {
  PassManager passes(runtime);
  // Merging first leaves the shape analysis half as many ops to look at.
  passes.add("functional").add("cse").add(simplify_pass(runtime));
  passes.add("loops");
  // Paddle's own fusions look for attention as its exporter writes it.
  if (runtime == RunsIn::Onnx) passes.add("projections").add("attention");
  passes.add("weights").add("layers").add("cse").add("dce");
  return passes;
}

void optimize(Program& program, const PassObserver& observer) {
  run_for_paddle(standard_pipeline(), program, observer);
}

void run_passes(Program& program, const std::vector<std::string>& names,
                const PassObserver& observer) {
  PassManager passes;
  for (const std::string& name : names) {
    passes.add(name);
  }
  run_for_paddle(passes, program, observer);
}

}  // namespace pirkit
