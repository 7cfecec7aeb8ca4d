#pragma once

#include "decompose/families.h"

namespace pirkit {

/// The layers of an `rnn`.
class RecurrentNetwork {
 public:
  explicit RecurrentNetwork(const OpView& op);

  /// One direction of one layer. Its gates are stacked along the first axis of each tensor: input,
  /// forget, candidate and output for an LSTM; reset, update and candidate for a GRU.
  struct Cell {
    Expr input_weight;
    Expr hidden_weight;
    Expr input_bias;
    Expr hidden_bias;
  };

  /// Gives the outputs of a layer, as [steps, batch, directions * hidden], and then its last
  /// states. It gets a cell for each direction, and the first states as [directions, batch,
  /// hidden].
  using Layer = FunctionRef<Exprs(Expr x, const std::vector<Cell>& cells, const Exprs& states)>;

  /// By layer, and then by direction.
  std::vector<Cell> cells() const;

  /// The results of the op.
  Exprs run(Layer layer) const;

 private:
  OpView op_;
  std::int64_t layers_;
  std::int64_t directions_;
  Exprs weights_;
  Exprs states_;
};

}  // namespace pirkit
