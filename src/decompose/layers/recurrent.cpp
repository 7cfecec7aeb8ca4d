#include "decompose/layers/recurrent.h"

namespace pirkit {
namespace {

/// The states after one step. The first is the output too.
Exprs step_cell(const std::string& mode, Expr from_input, Expr from_hidden, const Exprs& states) {
  if (mode == "GRU") {
    const Exprs input = split_evenly(from_input, 1, 3);
    const Exprs hidden = split_evenly(from_hidden, 1, 3);
    const Expr candidate =
        apply("tanh", input[2] + apply("sigmoid", input[0] + hidden[0]) * hidden[2]);
    return {(states[0] - candidate) * apply("sigmoid", input[1] + hidden[1]) + candidate};
  }
  const Expr sum = from_input + from_hidden;
  if (mode != "LSTM") return {apply(mode == "RNN_RELU" ? "relu" : "tanh", sum)};
  const Exprs gates = split_evenly(sum, 1, 4);
  const Expr kept = apply("sigmoid", gates[1]) * states[1];
  const Expr cell = kept + apply("sigmoid", gates[0]) * apply("tanh", gates[2]);
  return {apply("sigmoid", gates[3]) * apply("tanh", cell), cell};
}

/// The last states, and then the output of each step.
Exprs run_direction(const OpView& op, Expr x, const RecurrentNetwork::Cell& cell,
                    const Exprs& first, bool is_reverse) {
  const auto project = [](Expr input, Expr weight, Expr bias) {
    return apply("matmul", {input, weight}, {{"transpose_y", true}}) + bias;
  };
  const Expr inputs = project(x, cell.input_weight, cell.input_bias);
  const Expr steps = dim(x, 0);
  Exprs results = op.builder().loop(steps, Expr(), first, [&](Expr number, const Exprs& states) {
    const Expr time = is_reverse ? steps - 1 - number : number;
    const Expr from_hidden = project(states[0], cell.hidden_weight, cell.hidden_bias);
    Exprs next = step_cell(op.text("mode"), gather(inputs, time), from_hidden, states);
    if (!op.has("sequence_length")) return Trip{.next = next, .stacked = {next[0]}};
    // Past its end, a sequence keeps its states and gives zeros.
    const Expr is_inside = unsqueeze(time < flatten(op["sequence_length"]), {1});
    const Expr output = where(is_inside, next[0], 0);
    for (std::size_t i = 0; i < next.size(); ++i) {
      next[i] = where(is_inside, next[i], states[i]);
    }
    return Trip{.next = next, .stacked = {output}};
  });
  if (is_reverse) results.back() = flip(results.back(), {0});
  return results;
}

/// A loop over the steps, for each layer and direction.
Exprs decompose_rnn(const OpView& op) {
  return RecurrentNetwork(op).run([&](Expr x, const auto& cells, const Exprs& states) {
    std::vector<Exprs> by_direction(1 + states.size());
    for (std::size_t direction = 0; direction < cells.size(); ++direction) {
      Exprs first;
      for (const Expr state : states) {
        first.push_back(gather(state, direction));
      }
      const Exprs last = run_direction(op, x, cells[direction], first, direction == 1);
      by_direction[0].push_back(last.back());
      for (std::size_t i = 0; i < states.size(); ++i) {
        by_direction[1 + i].push_back(last[i]);
      }
    }
    Exprs results = {concat(by_direction[0], 2)};
    for (const Exprs& each : std::span(by_direction).subspan(1)) {
      results.push_back(stack(each, 0));
    }
    return results;
  });
}

}  // namespace

RecurrentNetwork::RecurrentNetwork(const OpView& op)
    : op_(op),
      layers_(op.integer("num_layers")),
      directions_(op.flag("is_bidirec") ? 2 : 1),
      weights_(op.list("weight_list")),
      states_(op.list("pre_state")) {
  const std::string& mode = op.text("mode");
  if (mode != "LSTM" && mode != "GRU" && mode != "RNN_TANH" && mode != "RNN_RELU")
    refuse("its mode '{}' is unknown", mode);
  if (layers_ < 1 || std::ssize(weights_) != 4 * layers_ * directions_ ||
      states_.size() != (mode == "LSTM" ? 2 : 1)) {
    refuse("its weights and states are not those of {} layers", layers_);
  }
  if (layers_ > 1 && !op.flag("is_test") && op.real("dropout_prob") != 0) {
    refuse("it was saved for training, with random dropout");
  }
}

std::vector<RecurrentNetwork::Cell> RecurrentNetwork::cells() const {
  // The list has the two weights of each layer and direction, and then their biases.
  const std::size_t half = weights_.size() / 2;
  std::vector<Cell> cells;
  for (std::size_t i = 0; i < half; i += 2) {
    cells.push_back({weights_[i], weights_[i + 1], weights_[half + i], weights_[half + i + 1]});
  }
  return cells;
}

Exprs RecurrentNetwork::run(Layer layer) const {
  const std::vector<Cell> all = cells();
  Expr x = op_["x"];
  std::vector<Exprs> by_layer(states_.size());
  for (std::int64_t first = 0; first < layers_ * directions_; first += directions_) {
    Exprs states;
    for (const Expr state : states_) {
      states.push_back(narrow(state, 0, first, first + directions_));
    }
    const Exprs results =
        layer(x, {all.begin() + first, all.begin() + first + directions_}, states);
    x = results.front();
    for (std::size_t i = 0; i < states_.size(); ++i) {
      by_layer[i].push_back(results[1 + i]);
    }
  }
  Exprs last;
  for (const Exprs& each : by_layer) {
    last.push_back(concat(each, 0));
  }
  return {x, Expr(), op_.builder().list(last)};
}

RewriteTable recurrent_decompositions() {
  return {
      {"rnn", decompose_rnn},
  };
}

}  // namespace pirkit
