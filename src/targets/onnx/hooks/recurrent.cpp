// `rnn`, as an LSTM, GRU or RNN node for each layer.

#include "decompose/layers/recurrent.h"

#include <algorithm>

#include "targets/onnx/hooks.h"

namespace pirkit::onnx {
namespace {

using Cell = RecurrentNetwork::Cell;
using Cells = std::vector<Cell>;

/// One tensor of each cell, stacked, with the gates in ONNX's order.
Expr parameter(const OpView& op, const Cells& cells, Expr Cell::* which) {
  const std::string& mode = op.text("mode");
  const Ints order = mode == "LSTM" ? Ints{0, 3, 1, 2} : mode == "GRU" ? Ints{1, 0, 2} : Ints{0};
  const std::int64_t size = op.integer("hidden_size");
  Exprs by_direction;
  for (const Cell& cell : cells) {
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
  if (mode == "RNN_RELU") {
    Context& context = op.builder().context();
    const ArrayAttr names(directions, context.attribute(std::string("Relu")));
    settings.push_back({"activations", context.attribute(names)});
  }
  return settings;
}

/// Every sequence has all the steps.
Exprs run_layer(Graph& g, const OpView& op, Expr x, const Cells& cells, const Exprs& states) {
  const Expr bias = concat(
      {parameter(op, cells, &Cell::input_bias), parameter(op, cells, &Cell::hidden_bias)}, 1);
  std::vector<Input> inputs = {x, parameter(op, cells, &Cell::input_weight),
                               parameter(op, cells, &Cell::hidden_weight), bias, Expr()};
  inputs.insert(inputs.end(), states.begin(), states.end());
  const std::string name = op.text("mode").substr(0, op.text("mode").find('_'));
  Exprs results =
      g.node_with_results(1 + states.size(), name, inputs, settings_of(op, cells.size()));

  const std::int64_t size = op.integer("hidden_size");
  const Expr outputs = assume(results[0], {x.size(0), std::ssize(cells), x.size(1), size});
  results[0] = cells.size() == 1 ? squeeze(outputs, {1})
                                 : reshape(transpose(outputs, {0, 2, 1, 3}), {0, 0, 2 * size});
  for (std::size_t i = 0; i < states.size(); ++i) {
    assume(results[i + 1], Ints(states[i].dims()));
  }
  return results;
}

/// The step `steps[t, n]` of each sequence `n` of `x`, which is [steps, batch, features].
Expr at_steps(Expr x, Expr steps) {
  return gather(merge_axes(x, 0, 2), steps * dim(x, 1) + positions(x, 1));
}

/// A weight for one more input, with which an LSTM forgets nothing and takes nothing in.
Expr weight_that_holds_the_cell(ExprBuilder& b, std::int64_t size, DType dtype) {
  constexpr double kSaturating = 1e4;
  std::vector<double> column(4 * size, 0);
  std::fill_n(column.begin(), size, -kSaturating);
  std::fill_n(column.begin() + size, size, kSaturating);
  return unsqueeze(b.constant(column, dtype), {1});
}

/// One direction, for sequences of several lengths. ONNX says little about the lengths of a node,
/// and the runtimes differ. So it runs forwards over all the steps, and the rest is done around it.
Exprs run_direction(Graph& g, const OpView& op, Expr x, Cell cell, const Exprs& states,
                    bool is_reverse) {
  const Expr lengths = to_index(flatten(op["sequence_length"]));
  const Expr time = unsqueeze(positions(x, 0), {1});
  const Expr is_inside = unsqueeze(time < lengths, {2});
  const auto in_running_order = [&](Expr all) {
    return where(is_inside, is_reverse ? at_steps(all, maximum(lengths - 1 - time, 0)) : all, 0);
  };
  Expr inputs = in_running_order(x);
  if (op.text("mode") == "LSTM") {
    const Expr holding =
        weight_that_holds_the_cell(op.builder(), op.integer("hidden_size"), x.dtype());
    inputs = concat({inputs, cast(!is_inside, x.dtype())}, 2);
    cell.input_weight = concat({cell.input_weight, holding}, 1);
  }
  Exprs results = run_layer(g, op, inputs, {cell}, states);
  const Expr last = at_steps(results[0], unsqueeze(maximum(lengths - 1, 0), {0}));
  results[1] = where(unsqueeze(lengths > 0, {0, 2}), last, states[0]);
  results[0] = in_running_order(results[0]);
  return results;
}

Exprs run_ragged_layer(Graph& g, const OpView& op, Expr x, const Cells& cells,
                       const Exprs& states) {
  std::vector<Exprs> by_direction(1 + states.size());
  for (std::int64_t i = 0; i < std::ssize(cells); ++i) {
    Exprs first;
    for (const Expr state : states) {
      first.push_back(narrow(state, 0, i, i + 1));
    }
    const Exprs results = run_direction(g, op, x, cells[i], first, i == 1);
    for (std::size_t k = 0; k < results.size(); ++k) {
      by_direction[k].push_back(results[k]);
    }
  }
  Exprs results;
  for (const Exprs& each : by_direction) {
    results.push_back(concat(each, results.empty() ? 2 : 0));
  }
  return results;
}

Exprs lower_rnn(Graph& g, const OpView& op) {
  if (g.quirks().recurrent_float64_fails && op["x"].dtype() == DType::F64)
    refuse("the runtime has no recurrent layer on float64");
  return RecurrentNetwork(op).run([&](Expr x, const Cells& cells, const Exprs& states) {
    return (op.has("sequence_length") ? run_ragged_layer : run_layer)(g, op, x, cells, states);
  });
}

}  // namespace

HookTable<Lowering> recurrent_lowerings() {
  return {
      {"rnn", lower_rnn},
  };
}

}  // namespace pirkit::onnx
