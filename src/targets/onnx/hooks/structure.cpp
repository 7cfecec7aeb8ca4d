// Inputs, outputs, parameters and lists.

#include "formats/onnx/messages.h"
#include "pirkit/ops/access.h"
#include "targets/onnx/hooks.h"

namespace pirkit::onnx {
namespace {

/// Refuses what cannot enter or leave an ONNX model.
const TensorType& plain_tensor(Type type) {
  const auto* tensor = type.get_if<TensorType>();
  if (!tensor) refuse("{} is not a dense tensor", to_string(type));
  onnx_data_type(tensor->dtype);
  return *tensor;
}

Exprs lower_parameter(Graph& /*g*/, const OpView& op) {
  plain_tensor(op.result_type());
  return {};
}

Exprs lower_graph_input(Graph& /*g*/, const OpView& op) {
  plain_tensor(op.result_type());
  ExprBuilder& b = op.builder();
  if (is_persistable(*op.operation().result()))
    return {b.wrap(b.ops().parameter(op.text("name"), op.result_type()))};
  if (op.operation().parent_op()) refuse("an input cannot be inside a branch or a loop");
  return {};
}

Exprs lower_graph_output(Graph& /*g*/, const OpView& op) {
  if (op.operation().parent_op()) refuse("an output cannot be inside a branch or a loop");
  plain_tensor(op["x"].type());
  op.operation().replace_all_uses_with({op["x"].value()});
  return {};
}

Exprs lower_nothing(Graph& /*g*/, const OpView& /*op*/) {
  return {Expr()};
}

/// ONNX has no lists. One becomes dead code once its producer and its users are lowered.
Exprs lower_vector(Graph& /*g*/, const OpView& op) {
  const std::optional<ValueRange> parts =
      op.is("builtin.combine") ? std::nullopt : combined_values(op.input().value());
  if (!parts) return {};
  const Exprs all = op.builder().wrap(*parts);
  return op.is("builtin.split") ? all : Exprs{all.at(op.attr("index").as_int())};
}

}  // namespace

HookTable<Lowering> structure_lowerings() {
  return {
      {"parameter", lower_parameter},
      {"graph_input", lower_graph_input},
      {"graph_output", lower_graph_output},
      {"nothing", lower_nothing},
      {"vector", lower_vector},
  };
}

}  // namespace pirkit::onnx
