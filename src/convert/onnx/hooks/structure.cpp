// Inputs, outputs, parameters and vectors.

#include <array>

#include "convert/onnx/hooks.h"
#include "convert/onnx/lowerer.h"
#include "formats/onnx/messages.h"
#include "pirkit/ops/access.h"

namespace pirkit::onnx {
namespace {

/// Refuses what cannot enter or leave an ONNX model.
const TensorType& plain_tensor(Type type) {
  const auto* tensor = type.get_if<TensorType>();
  if (!tensor) refuse("{} is not a dense tensor", to_string(type));
  onnx_data_type(tensor->dtype);
  return *tensor;
}

Term weight_named(Graph& g, const SourceOp& op, const std::string& name) {
  const TensorType& type = plain_tensor(op.result_type());
  const Weights& weights = op.operation().program().weights();
  const auto found = weights.find(name);
  return g.parameter(name, g.program().context().tensor_type(type.dtype, type.dims),
                     found == weights.end() ? nullptr : &found->second);
}

Results lower_parameter(Graph& g, const SourceOp& op) {
  return {weight_named(g, op, op.text("parameter_name"))};
}

Results lower_input(Graph& g, const SourceOp& op) {
  if (is_persistable(*op.operation().result())) return {weight_named(g, op, op.text("name"))};
  if (op.operation().parent_op()) refuse("an input cannot be inside a branch or a loop");
  const TensorType& type = plain_tensor(op.result_type());
  return {g.input(op.text("name"), type.dtype, type.dims)};
}

Results lower_output(Graph& g, const SourceOp& op) {
  if (op.operation().parent_op()) refuse("an output cannot be inside a branch or a loop");
  const TensorType& type = plain_tensor(op.operation().operand(0)->type());
  // ONNX asks for the rank of each output, so one that varies goes by the declared one.
  const Term x = op["x"].has_rank() ? op["x"] : assume(apply("Identity", op["x"]), type.dims);
  g.output(op.text("name"), op.integer("col"), x);
  return {x};
}

Results lower_nothing(Graph& /*g*/, const SourceOp& /*op*/) {
  return {};
}

/// For an op whose result is its first operand, of whatever type.
Results lower_pass_on(Graph& /*g*/, const SourceOp& op) {
  return {op.lowerer().lookup(op.operation().operand(0))};
}

Results lower_combine(Graph& /*g*/, const SourceOp& op) {
  Terms all;
  for (const Value* element : op.operation().operands()) {
    const Terms& terms = op.lowerer().lookup(element).terms;
    all.insert(all.end(), terms.begin(), terms.end());
  }
  return {all};
}

Results lower_uncombine(Graph& /*g*/, const SourceOp& op) {
  const Value* vector = op.operation().operand(0);
  std::span<const Term> rest = op.lowerer().lookup(vector).terms;
  if (rest.size() != term_count(vector->type())) {
    fail_invalid("a vector does not have the length that its type declares");
  }
  Results elements;
  for (const Type type : vector->type().get_if<VectorType>()->elements) {
    elements.emplace_back(Terms(rest.begin(), rest.begin() + term_count(type)));
    rest = rest.subspan(term_count(type));
  }
  return elements;
}

Results lower_vector_element(Graph& g, const SourceOp& op) {
  return {lower_uncombine(g, op).at(op.integer("index"))};
}

}  // namespace

HookTable<Lowering> structure_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"parameter", lower_parameter},
      {"graph_input", lower_input},
      {"graph_output", lower_output},
      {"nothing", lower_nothing},
      {"pass_on", lower_pass_on},
      {"combine", lower_combine},
      {"uncombine", lower_uncombine},
      {"vector_element", lower_vector_element},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
