// `rnn`, as an LSTM, GRU or RNN node for each layer.

#include <array>

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {
namespace {

struct Cell {
  std::string_view node;
  Ints gates;  ///< Where Paddle keeps each of ONNX's gates.
  std::size_t states;
};

Cell cell_of(const std::string& mode) {
  if (mode == "LSTM") return {"LSTM", {0, 3, 1, 2}, 2};
  if (mode == "GRU") return {"GRU", {1, 0, 2}, 1};
  if (mode == "RNN_TANH" || mode == "RNN_RELU") return {"RNN", {0}, 1};
  refuse("its mode '{}' is unknown", mode);
}

class Network {
 public:
  Network(Graph& g, const SourceOp& op)
      : g_(g),
        op_(op),
        cell_(cell_of(op.text("mode"))),
        layers_(op.integer("num_layers")),
        directions_(op.flag("is_bidirec") ? 2 : 1),
        weights_(op.list("weight_list")),
        initial_(op.list("pre_state")) {
    if (layers_ < 1 || std::ssize(weights_) != 4 * layers_ * directions_ ||
        initial_.size() != cell_.states) {
      refuse("its weights and states are not those of {} layers", layers_);
    }
    if (layers_ > 1 && !op.flag("is_test") && op.real("dropout_prob") != 0) {
      refuse("it was saved for training, with random dropout");
    }
    // The LSTM and GRU kernels accept float64, and then fail.
    if (op["x"].dtype() == DType::F64) refuse("ONNX Runtime has no {} on float64", cell_.node);
    if (op.has("sequence_length")) lengths_ = cast(flatten(op["sequence_length"]), DType::I32);
  }

  Results lower() const {
    Term x = op_["x"];
    std::vector<Terms> finals(cell_.states);
    for (std::int64_t layer = 0; layer < layers_; ++layer) {
      const Terms results = run_layer(x, layer);
      x = side_by_side(results[0]);
      for (std::size_t i = 0; i < cell_.states; ++i) {
        finals[i].push_back(results[i + 1]);
      }
    }
    Terms states;
    for (std::size_t i = 0; i < cell_.states; ++i) {
      const Term state = concat(finals[i], 0);
      // A sequence without steps keeps its first state, where ONNX Runtime gives zeros.
      states.push_back(lengths_.exists() ? where(unsqueeze(lengths_ == 0, {1}), initial_[i], state)
                                         : state);
    }
    return {x, Term(), states};
  }

 private:
  /// The list has the input and hidden weights of each layer and direction, and then their biases.
  Term parameter(std::int64_t layer, std::int64_t which, bool is_bias) const {
    Terms by_direction;
    for (std::int64_t direction = 0; direction < directions_; ++direction) {
      const std::int64_t pair = ((is_bias ? layers_ : 0) + layer) * directions_ + direction;
      by_direction.push_back(in_onnx_order(weights_[static_cast<std::size_t>(2 * pair + which)]));
    }
    return stack(by_direction, 0);
  }

  Term in_onnx_order(Term weight) const {
    if (cell_.gates.size() == 1) return weight;
    const std::int64_t size = op_.integer("hidden_size");
    Terms gates;
    for (const std::int64_t gate : cell_.gates) {
      gates.push_back(narrow(weight, 0, gate * size, (gate + 1) * size));
    }
    return concat(gates, 0);
  }

  std::vector<Setting> settings() const {
    std::vector<Setting> settings = {{"hidden_size", op_.integer("hidden_size")}};
    if (directions_ == 2) settings.push_back({"direction", "bidirectional"});
    if (cell_.node == "GRU") settings.push_back({"linear_before_reset", 1});
    if (cell_.node == "RNN") {
      Context& context = g_.program().context();
      const std::string name = op_.text("mode") == "RNN_RELU" ? "Relu" : "Tanh";
      const ArrayAttr names(static_cast<std::size_t>(directions_), context.attribute(name));
      settings.push_back({"activations", context.attribute(names)});
    }
    return settings;
  }

  Terms run_layer(Term x, std::int64_t layer) const {
    const Term bias = concat({parameter(layer, 0, true), parameter(layer, 1, true)}, 1);
    std::vector<Input> inputs = {x, parameter(layer, 0, false), parameter(layer, 1, false), bias,
                                 lengths_};
    for (const Term state : initial_) {
      inputs.emplace_back(narrow(state, 0, layer * directions_, (layer + 1) * directions_));
    }
    return g_.op_with_results(1 + cell_.states, cell_.node, inputs, settings());
  }

  /// From [steps, directions, batch, hidden] to [steps, batch, directions * hidden].
  Term side_by_side(Term outputs) const {
    if (directions_ == 1) return squeeze(outputs, {1});
    return reshape(transpose(outputs, {0, 2, 1, 3}), {0, 0, 2 * op_.integer("hidden_size")});
  }

  Graph& g_;
  const SourceOp& op_;
  Cell cell_;
  std::int64_t layers_;
  std::int64_t directions_;
  Terms weights_;
  Terms initial_;
  Term lengths_;
};

Results lower_rnn(Graph& g, const SourceOp& op) {
  return Network(g, op).lower();
}

}  // namespace

HookTable<Lowering> recurrent_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"rnn", lower_rnn},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
