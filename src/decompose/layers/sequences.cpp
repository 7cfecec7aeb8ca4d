// The ops of Paddle 1.x that work on LoD tensors, for a target that takes one sequence a call. The
// rows of a tensor are then the steps of that sequence.

#include <algorithm>
#include <array>

#include "decompose/detection/selection.h"
#include "decompose/families.h"
#include "decompose/layers/activations.h"

namespace pirkit {
namespace {

Expr in_running_order(const OpView& op, Expr rows) {
  return op.flag("is_reverse") ? flip(rows, {0}) : rows;
}

// The `fusion_` forms of these ops also do the product that is otherwise a layer before them.

Expr hidden_weight(const OpView& op) {
  return op[op.has("weight_h") ? "weight_h" : "weight"];
}

Expr projected_input(const OpView& op) {
  if (!op.has("weight_x")) return operand_of_rank(op, "input", 2);
  if (!is_float(op["x"].dtype()) || !is_float(op["weight_x"].dtype())) refuse("it is quantised");
  return matmul(op["x"], op["weight_x"]);
}

Expr first_state(ExprBuilder& b, const OpView& op, std::string_view name) {
  const Expr weight = hidden_weight(op);
  return op.has(name) ? assume(op[name], {1, weight.size(0)})
                      : b.full({1, dim(weight, 0)}, 0, weight.dtype());
}

/// Each of the `states` [1, D] after each step: [T, D].
Exprs scan(const OpView& op, Expr inputs, const Exprs& states,
           FunctionRef<Exprs(Expr, const Exprs&)> step) {
  const Expr steps = unsqueeze(in_running_order(op, inputs), {1});
  const auto trip = [&](Expr number, const Exprs& carried) {
    const Exprs next = step(gather(steps, number), carried);
    return Trip{.next = next, .stacked = next};
  };
  const Exprs results = inputs.builder().loop(dim(inputs, 0), Expr(), states, trip);
  Exprs histories;
  for (std::size_t i = states.size(); i < results.size(); ++i) {
    histories.push_back(in_running_order(op, squeeze(results[i], {1})));
  }
  return histories;
}

Exprs decompose_lstm(const OpView& op) {
  require_one_sequence(op.builder());
  ExprBuilder& b = op.builder();
  const Expr weight = hidden_weight(op);
  const Expr size = dim(weight, 0);
  const Expr bias = flatten(op["bias"]);
  // The bias ends with the peepholes of the input, forget and output gates.
  const auto gate = [&](Expr sum, Expr cell, int peephole) {
    if (op.flag("use_peepholes")) {
      sum = sum + cell * narrow(bias, 0, size * (4 + peephole), size * (5 + peephole));
    }
    return activate(op.text("gate_activation"), sum);
  };
  const auto step = [&](Expr input, const Exprs& state) {
    const Exprs sums = split_evenly(input + matmul(state[0], weight), 1, 4);
    const Expr candidate = activate(op.text("candidate_activation"), sums[0]);
    const Expr cell =
        candidate * gate(sums[1], state[1], 0) + state[1] * gate(sums[2], state[1], 1);
    return Exprs{gate(sums[3], cell, 2) * activate(op.text("cell_activation"), cell), cell};
  };
  const Exprs histories = scan(op, projected_input(op) + narrow(bias, 0, 0, size * 4),
                               {first_state(b, op, "h0"), first_state(b, op, "c0")}, step);
  return {histories[0], histories[1]};
}

class GruCell {
 public:
  GruCell(const OpView& op, std::string_view gate_activation, std::string_view activation)
      : size_(dim(hidden_weight(op), 0)),
        gate_activation_(gate_activation),
        activation_(activation),
        update_keeps_state_(op.flag("origin_mode")) {
    // Whatever its shape says, the weight holds one matrix after the other.
    const Expr both = flatten(hidden_weight(op));
    const Expr border = size_ * size_ * 2;
    gate_weight_ = reshape(narrow(both, 0, 0, border), {size_, -1});
    candidate_weight_ = reshape(narrow(both, 0, border, kEnd), {size_, -1});
  }

  Expr step(Expr input, Expr hidden) const {
    const Exprs parts = split(input, 1, {size_ * 2, size_});
    const Exprs gates =
        split_evenly(activate(gate_activation_, parts[0] + matmul(hidden, gate_weight_)), 1, 2);
    const Expr candidate =
        activate(activation_, parts[1] + matmul(gates[1] * hidden, candidate_weight_));
    return update_keeps_state_ ? candidate + gates[0] * (hidden - candidate)
                               : hidden + gates[0] * (candidate - hidden);
  }

 private:
  Expr size_;
  Expr gate_weight_;
  Expr candidate_weight_;
  std::string_view gate_activation_;
  std::string_view activation_;
  bool update_keeps_state_;
};

Expr biased_input(const OpView& op) {
  return op.has("bias") ? projected_input(op) + op["bias"] : projected_input(op);
}

Exprs decompose_gru(const OpView& op) {
  require_one_sequence(op.builder());
  ExprBuilder& b = op.builder();
  if (op.is("fusion_gru") && op.flag("origin_mode")) {
    refuse("it has origin_mode, which Paddle's plain CPU kernel ignores");
  }
  const GruCell cell(op, op.text("gate_activation"), op.text("activation"));
  const auto step = [&](Expr input, const Exprs& state) {
    return Exprs{cell.step(input, state[0])};
  };
  Exprs results(op.operation().num_results());  // All but the last are scratch space.
  results.back() = scan(op, biased_input(op), {first_state(b, op, "h0")}, step)[0];
  return results;
}

std::string_view numbered_activation(std::int64_t number) {
  constexpr std::array<std::string_view, 4> kNames = {"identity", "sigmoid", "tanh", "relu"};
  if (number < 0 || number >= std::ssize(kNames)) refuse("its activation {} is unknown", number);
  return kNames[static_cast<std::size_t>(number)];
}

Exprs decompose_gru_unit(const OpView& op) {
  const GruCell cell(op, numbered_activation(op.integer("gate_activation")),
                     numbered_activation(op.integer("activation")));
  return {Expr(), Expr(), cell.step(biased_input(op), op["hidden_prev"])};
}

Expr pooled(Expr x, const std::string& kind) {
  const Expr steps = cast(dim(x, 0), x.dtype());
  if (kind == "SUM") return reduce_sum(x, {0}, true);
  if (kind == "AVERAGE") return reduce_sum(x, {0}, true) / steps;
  if (kind == "SQRT") return reduce_sum(x, {0}, true) / sqrt(steps);
  if (kind == "MAX") return reduce_max(x, {0}, true);
  if (kind == "FIRST") return narrow(x, 0, 0, 1);
  if (kind == "LAST") return narrow(x, 0, -1, kEnd);
  refuse("its pool type '{}' is unknown", kind);
}

Exprs decompose_sequence_pool(const OpView& op) {
  require_one_sequence(op.builder());
  ExprBuilder& b = op.builder();
  const Expr x = op["x"];
  const std::string& kind = op.text("pooltype");
  const double when_empty = op.real("pad_value");
  const Expr row = pooled(x, kind);
  if (x.size(0) > 0 || (kind == "SUM" && when_empty == 0)) return {row};
  const Expr filler = b.full({1, shape_of(x, 1)}, when_empty, x.dtype());
  // For an empty sequence the pooled row is cut away, so that the filler comes first.
  const Expr rows = concat({narrow(row, 0, 0, dim(x, 0)), filler}, 0);
  return {assume(narrow(rows, 0, 0, 1), filler.dims())};
}

Exprs decompose_sequence_softmax(const OpView& op) {
  require_one_sequence(op.builder());
  return {softmax(op["x"], 0)};
}

Exprs decompose_sequence_expand(const OpView& op) {
  require_one_sequence(op.builder());
  const Expr x = only_item(op["x"]);
  return {expand(x, {dim(op["y"], 0), shape_of(x, 1)})};
}

/// `x` moved along `axis` by each of `count` distances from `first` on, with zeros moving in.
Exprs shifted(Expr x, std::int64_t axis, std::int64_t first, std::int64_t count) {
  constexpr std::int64_t kLongestContext = 1024;  // Each step costs nodes.
  if (count < 1 || count > kLongestContext) {
    refuse("a context of {} steps is outside the limit of {}", count, kLongestContext);
  }
  const std::int64_t lead = std::max<std::int64_t>(-first, 0);
  Ints before(x.dims().size(), 0);
  Ints after = before;
  before[static_cast<std::size_t>(x.axis(axis))] = lead;
  after[static_cast<std::size_t>(x.axis(axis))] = std::max<std::int64_t>(first + count, 1);
  const Expr padded = pad(x, before, after);
  Exprs copies;
  for (std::int64_t start = lead + first; start < lead + first + count; ++start) {
    copies.push_back(narrow(padded, axis, start, dim(x, axis) + start));
  }
  return copies;
}

Exprs decompose_sequence_conv(const OpView& op) {
  require_one_sequence(op.builder());
  if (op.flag("padding_trainable")) refuse("it has trained padding");
  const Exprs context =
      shifted(op["x"], 0, op.integer("context_start"), op.integer("context_length"));
  return {matmul(concat(context, 1), op["filter"])};
}

Exprs decompose_row_conv(const OpView& op) {
  if (op["x"].rank() == 2) require_one_sequence(op.builder());
  const Expr filter = op["filter"];
  const Expr ahead = stack(shifted(op["x"], -2, 0, filter.size(0)), -2);
  return {reduce_sum(ahead * filter, {-2})};
}

/// The patches of each image, a row each.
Exprs decompose_im2sequence(const OpView& op) {
  require_one_sequence(op.builder());
  // With real sizes, the images of a batch give sequences of different lengths.
  const Expr columns = op.remake_as("unfold", {{"x", op.has("y") ? only_item(op["x"]) : op["x"]},
                                               {"kernel_sizes", op.attr("kernels")},
                                               {"dilations", Ints{1, 1}}})
                           .front();
  return {merge_axes(swap_axes(columns, 1, 2), 0, 2)};
}

Exprs decompose_lod_reset(const OpView& op) {
  require_one_sequence(op.builder());
  const Expr y = op["y"];
  const bool has_offsets = y.exists() && y.dtype() == DType::I32 && y.rank() == 1;
  const bool divides =
      y.exists() ? has_offsets && y.size(0) != 2 : op.ints("target_lod").size() > 2;
  if (divides) {
    const bool may_be_one = y.exists() && y.size(0) == kDynamic;
    refuse("it may divide its input into several sequences, and the target has no LoD{}",
           may_be_one ? "; give each input a batch of 1 with --shape" : "");
  }
  return {op["x"]};
}

Exprs decompose_sequence_mask(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr lengths = op["x"];
  Expr width = op.index("max_len");
  if (width.integer().value_or(-1) < 0) {
    const Expr longest = to_index(reduce_max(flatten(lengths), {0}));
    width = where(width < 0, maximum(longest, 0), width);
  }
  const Expr steps = cast(b.range(0, width), lengths.dtype());
  return {cast(steps < unsqueeze(lengths, {-1}), op.dtype("out_dtype"))};
}

}  // namespace

RewriteTable sequences_decompositions() {
  return {
      {"lstm", decompose_lstm},
      {"gru", decompose_gru},
      {"gru_unit", decompose_gru_unit},
      {"sequence_pool", decompose_sequence_pool},
      {"sequence_softmax", decompose_sequence_softmax},
      {"sequence_expand", decompose_sequence_expand},
      {"sequence_conv", decompose_sequence_conv},
      {"row_conv", decompose_row_conv},
      {"im2sequence", decompose_im2sequence},
      {"lod_reset", decompose_lod_reset},
      {"sequence_mask", decompose_sequence_mask},
  };
}

}  // namespace pirkit
