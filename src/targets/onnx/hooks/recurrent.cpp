// `rnn`, as an LSTM, GRU or RNN node for each layer.

#include "decompose/layers/recurrent.h"

#include "targets/onnx/hooks.h"

namespace pirkit::onnx {
namespace {

using Cells = std::vector<RecurrentNetwork::Cell>;

/// One tensor of each cell, stacked, with the gates in ONNX's order.
Expr parameter(const OpView& op, const Cells& cells, Expr RecurrentNetwork::Cell::* which) {
  const std::string& mode = op.text("mode");
  const Ints order = mode == "LSTM" ? Ints{0, 3, 1, 2} : mode == "GRU" ? Ints{1, 0, 2} : Ints{0};
  const std::int64_t size = op.integer("hidden_size");
  Exprs by_direction;
  for (const RecurrentNetwork::Cell& cell : cells) {
    Exprs gates;
    for (const std::int64_t gate : order) {
      gates.push_back(narrow(cell.*which, 0, gate * size, (gate + 1) * size));
    }
    by_direction.push_back(concat(gates, 0));
  }
  return stack(by_direction, 0);
}

std::vector<Setting> settings_of(const OpView& op, std::size_t directions) {
  const std::string& mode = op.text("mode");
  std::vector<Setting> settings = {{"hidden_size", op.integer("hidden_size")}};
  if (directions == 2) settings.push_back({"direction", "bidirectional"});
  if (mode == "GRU") settings.push_back({"linear_before_reset", 1});
  if (mode.starts_with("RNN")) {
    Context& context = op.builder().context();
    const ArrayAttr names(directions,
                          context.attribute(std::string(mode == "RNN_RELU" ? "Relu" : "Tanh")));
    settings.push_back({"activations", context.attribute(names)});
  }
  return settings;
}

Exprs run_layer(Graph& g, const OpView& op, Expr x, const Cells& cells, const Exprs& states) {
  using Cell = RecurrentNetwork::Cell;
  const Expr lengths =
      op.has("sequence_length") ? cast(flatten(op["sequence_length"]), DType::I32) : Expr();
  const Expr bias = concat(
      {parameter(op, cells, &Cell::input_bias), parameter(op, cells, &Cell::hidden_bias)}, 1);
  std::vector<Input> inputs = {x, parameter(op, cells, &Cell::input_weight),
                               parameter(op, cells, &Cell::hidden_weight), bias, lengths};
  inputs.insert(inputs.end(), states.begin(), states.end());
  const std::string name = op.text("mode").substr(0, op.text("mode").find('_'));
  Exprs results =
      g.node_with_results(1 + states.size(), name, inputs, settings_of(op, cells.size()));

  const std::int64_t size = op.integer("hidden_size");
  const Expr outputs = assume(results[0], {x.size(0), std::ssize(cells), x.size(1), size});
  results[0] = cells.size() == 1 ? squeeze(outputs, {1})
                                 : reshape(transpose(outputs, {0, 2, 1, 3}), {0, 0, 2 * size});
  for (std::size_t i = 0; i < states.size(); ++i) {
    const Expr last = assume(results[i + 1], Ints(states[i].dims()));
    // A sequence without steps keeps its first state, where a node may give zeros.
    if (lengths.exists()) results[i + 1] = where(unsqueeze(lengths == 0, {1}), states[i], last);
  }
  return results;
}

Exprs lower_rnn(Graph& g, const OpView& op) {
  if (g.quirks().recurrent_float64_fails && op["x"].dtype() == DType::F64)
    refuse("the runtime has no recurrent layer on float64");
  return RecurrentNetwork(op).run([&](Expr x, const Cells& cells, const Exprs& states) {
    return run_layer(g, op, x, cells, states);
  });
}

}  // namespace

HookTable<Lowering> recurrent_lowerings() {
  return {
      {"rnn", lower_rnn},
  };
}

}  // namespace pirkit::onnx
