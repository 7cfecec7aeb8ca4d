// The ops of Paddle 1.x that work on LoD tensors. ONNX has no LoD, so a tensor's rows are the steps
// of one sequence.

#include <algorithm>
#include <array>

#include "convert/onnx/hooks/selection.h"
#include "convert/onnx/lowerer.h"

namespace pirkit::onnx {
namespace {

Term activate(std::string_view function, Term x) {
  if (function == "sigmoid") return apply("Sigmoid", x);
  if (function == "tanh") return apply("Tanh", x);
  if (function == "relu") return apply("Relu", x);
  if (function == "identity" || function.empty()) return x;
  refuse("its activation '{}' is unknown", function);
}

Term in_running_order(const SourceOp& op, Term rows) {
  return op.flag("is_reverse") ? narrow(rows, 0, -1, kBeforeStart, -1) : rows;
}

// The `fusion_` forms of these ops also do the product that is otherwise a layer before them.

Term hidden_weight(const SourceOp& op) {
  return op[op.has("weight_h") ? "weight_h" : "weight"];
}

Term projected_input(const SourceOp& op) {
  if (!op.has("weight_x")) return op["input"];
  if (!is_float(op["x"].dtype()) || !is_float(op["weight_x"].dtype())) refuse("it is quantised");
  return matmul(op["x"], op["weight_x"]);
}

Term first_state(Graph& g, const SourceOp& op, std::string_view name) {
  const Term weight = hidden_weight(op);
  return op.has(name) ? op[name] : g.full({1, dim(weight, 0)}, 0, weight.dtype());
}

/// Each of the `states` [1, D] after each step: [T, D]. These ops take their input already
/// projected, so ONNX's LSTM and GRU would multiply it by a large identity matrix.
Terms scan(const SourceOp& op, Term inputs, const Terms& states,
           FunctionRef<Terms(Term, const Terms&)> step) {
  const Term steps = unsqueeze(in_running_order(op, inputs), {1});
  const Ints state_dims = {1, hidden_weight(op).size(0)};
  const auto trip = [&](Term number, const Terms& carried) {
    for (const Term state : carried) {
      assume(state, state_dims);
    }
    const Terms next = step(gather(steps, number), carried);
    return Trip{.next = next, .stacked = next};
  };
  const Terms results = inputs.graph().loop(dim(inputs, 0), Term(), states, trip);
  Terms histories;
  for (std::size_t i = states.size(); i < results.size(); ++i) {
    histories.push_back(in_running_order(op, squeeze(results[i], {1})));
  }
  return histories;
}

Results lower_lstm(Graph& g, const SourceOp& op) {
  const Term weight = hidden_weight(op);
  const Term size = dim(weight, 0);
  const Term bias = flatten(op["bias"]);
  // The bias ends with the peepholes of the input, forget and output gates.
  const auto gate = [&](Term sum, Term cell, int peephole) {
    if (op.flag("use_peepholes")) {
      sum = sum + cell * narrow(bias, 0, size * (4 + peephole), size * (5 + peephole));
    }
    return activate(op.text("gate_activation"), sum);
  };
  const auto step = [&](Term input, const Terms& state) {
    const Terms sums = split_evenly(input + matmul(state[0], weight), 1, 4);
    const Term candidate = activate(op.text("candidate_activation"), sums[0]);
    const Term cell =
        candidate * gate(sums[1], state[1], 0) + state[1] * gate(sums[2], state[1], 1);
    return Terms{gate(sums[3], cell, 2) * activate(op.text("cell_activation"), cell), cell};
  };
  const Terms histories = scan(op, projected_input(op) + narrow(bias, 0, 0, size * 4),
                               {first_state(g, op, "h0"), first_state(g, op, "c0")}, step);
  return {histories[0], histories[1]};
}

class GruCell {
 public:
  GruCell(const SourceOp& op, std::string_view gate_activation, std::string_view activation)
      : size_(dim(hidden_weight(op), 0)),
        gate_activation_(gate_activation),
        activation_(activation),
        update_keeps_state_(op.flag("origin_mode")) {
    // Whatever its shape says, the weight holds one matrix after the other.
    const Term both = flatten(hidden_weight(op));
    const Term border = size_ * size_ * 2;
    gate_weight_ = reshape(narrow(both, 0, 0, border), {size_, -1});
    candidate_weight_ = reshape(narrow(both, 0, border, kEnd), {size_, -1});
  }

  Term step(Term input, Term hidden) const {
    const Terms parts = split(input, 1, {size_ * 2, size_});
    const Terms gates =
        split_evenly(activate(gate_activation_, parts[0] + matmul(hidden, gate_weight_)), 1, 2);
    const Term candidate =
        activate(activation_, parts[1] + matmul(gates[1] * hidden, candidate_weight_));
    return update_keeps_state_ ? candidate + gates[0] * (hidden - candidate)
                               : hidden + gates[0] * (candidate - hidden);
  }

 private:
  Term size_;
  Term gate_weight_;
  Term candidate_weight_;
  std::string_view gate_activation_;
  std::string_view activation_;
  bool update_keeps_state_;
};

Term biased_input(const SourceOp& op) {
  return op.has("bias") ? projected_input(op) + op["bias"] : projected_input(op);
}

Results lower_gru(Graph& g, const SourceOp& op) {
  if (op.is("fusion_gru") && op.flag("origin_mode")) {
    refuse("it has origin_mode, which Paddle's plain CPU kernel ignores");
  }
  const GruCell cell(op, op.text("gate_activation"), op.text("activation"));
  const auto step = [&](Term input, const Terms& state) {
    return Terms{cell.step(input, state[0])};
  };
  Results results(op.operation().num_results());  // All but the last are scratch space.
  results.back() = scan(op, biased_input(op), {first_state(g, op, "h0")}, step)[0];
  return results;
}

std::string_view numbered_activation(std::int64_t number) {
  constexpr std::array<std::string_view, 4> kNames = {"identity", "sigmoid", "tanh", "relu"};
  if (number < 0 || number >= std::ssize(kNames)) refuse("its activation {} is unknown", number);
  return kNames[static_cast<std::size_t>(number)];
}

Results lower_gru_unit(Graph&, const SourceOp& op) {
  const GruCell cell(op, numbered_activation(op.integer("gate_activation")),
                     numbered_activation(op.integer("activation")));
  return {Term(), Term(), cell.step(biased_input(op), op["hidden_prev"])};
}

Term pooled(Term x, const std::string& kind) {
  const Term steps = cast(dim(x, 0), x.dtype());
  if (kind == "SUM") return reduce_sum(x, {0}, true);
  if (kind == "AVERAGE") return reduce_sum(x, {0}, true) / steps;
  if (kind == "SQRT") return reduce_sum(x, {0}, true) / sqrt(steps);
  if (kind == "MAX") return reduce_max(x, {0}, true);
  if (kind == "FIRST") return narrow(x, 0, 0, 1);
  if (kind == "LAST") return narrow(x, 0, -1, kEnd);
  refuse("its pool type '{}' is unknown", kind);
}

Results lower_sequence_pool(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const std::string& kind = op.text("pooltype");
  const double when_empty = op.real("pad_value");
  const Term row = pooled(x, kind);
  if (x.size(0) > 0 || (kind == "SUM" && when_empty == 0)) return {row};
  const Term filler = g.full({1, shape_of(x, 1)}, when_empty, x.dtype());
  return {
      assume(narrow(concat({narrow(row, 0, 0, dim(x, 0)), filler}, 0), 0, 0, 1), filler.dims())};
}

Results lower_sequence_softmax(Graph&, const SourceOp& op) {
  return {softmax(op["x"], 0)};
}

Results lower_sequence_expand(Graph&, const SourceOp& op) {
  const Term x = only_item(op["x"]);
  return {expand(x, {dim(op["y"], 0), shape_of(x, 1)})};
}

/// `x` moved along `axis` by each of `count` distances from `first` on, with zeros moving in.
Terms shifted(Term x, std::int64_t axis, std::int64_t first, std::int64_t count) {
  constexpr std::int64_t kLongestContext = 1024;  // Each step costs nodes.
  if (count < 1 || count > kLongestContext) {
    refuse("a context of {} steps is outside the limit of {}", count, kLongestContext);
  }
  const std::int64_t lead = std::max<std::int64_t>(-first, 0);
  Ints before(x.dims().size(), 0);
  Ints after = before;
  before[static_cast<std::size_t>(x.axis(axis))] = lead;
  after[static_cast<std::size_t>(x.axis(axis))] = std::max<std::int64_t>(first + count, 1);
  const Term padded = pad(x, before, after);
  Terms copies;
  for (std::int64_t start = lead + first; start < lead + first + count; ++start) {
    copies.push_back(narrow(padded, axis, start, dim(x, axis) + start));
  }
  return copies;
}

Results lower_sequence_conv(Graph&, const SourceOp& op) {
  if (op.flag("padding_trainable")) refuse("it has trained padding");
  const Terms context =
      shifted(op["x"], 0, op.integer("context_start"), op.integer("context_length"));
  return {matmul(concat(context, 1), op["filter"])};
}

Results lower_row_conv(Graph&, const SourceOp& op) {
  const Term filter = op["filter"];
  const Term ahead = stack(shifted(op["x"], -2, 0, filter.size(0)), -2);
  return {reduce_sum(ahead * filter, {-2})};
}

/// The patches of each image, a row each.
Results lower_im2sequence(Graph& g, const SourceOp& op) {
  const Ints kernel = op.ints("kernels");
  const Ints strides = op.ints("strides");
  const Ints pads = op.ints("paddings");
  if (kernel.size() != 2 || strides.size() != 2 || pads.size() != 4) refuse("it is not 2-D");
  // With real sizes, the images of a batch give sequences of different lengths.
  const Term images = pad(op.has("y") ? only_item(op["x"]) : op["x"], {0, 0, pads[0], pads[1]},
                          {0, 0, pads[2], pads[3]});
  op.lowerer().set_sequence_count(*op.operation().result(), dim(images, 0));
  const auto windows = [&](std::size_t axis) {
    const Term last = dim(images, static_cast<std::int64_t>(axis) + 2) - kernel[axis];
    return unsqueeze(g.range(0, last + 1, strides[axis]), {1}) + g.range(0, kernel[axis]);
  };
  const Term patches = gather(gather(images, windows(1), 3), windows(0), 2);
  return {reshape(transpose(patches, {0, 2, 4, 1, 3, 5}),
                  {-1, dim(images, 1) * kernel[0] * kernel[1]})};
}

Results lower_lod_reset(Graph&, const SourceOp& op) {
  const Term y = op["y"];
  const bool has_offsets = y.exists() && y.dtype() == DType::I32 && y.rank() == 1;
  const bool divides =
      y.exists() ? has_offsets && y.size(0) != 2 : op.ints("target_lod").size() > 2;
  if (divides) refuse("it may divide its input into several sequences, and ONNX has no LoD");
  return {op["x"]};
}

Results lower_sequence_mask(Graph& g, const SourceOp& op) {
  const Term lengths = op["x"];
  Term width = op.scalar("max_len", DType::I64);
  if (width.integer().value_or(-1) < 0) {
    const Term longest = cast(reduce_max(flatten(lengths), {0}), DType::I64);
    width = where(width < 0, maximum(longest, 0), width);
  }
  const Term steps = cast(g.range(0, width), lengths.dtype());
  return {cast(steps < unsqueeze(lengths, {-1}), op.dtype("out_dtype"))};
}

}  // namespace

HookTable<Lowering> sequences_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"lstm", lower_lstm},
      {"gru", lower_gru},
      {"gru_unit", lower_gru_unit},
      {"sequence_pool", lower_sequence_pool},
      {"sequence_softmax", lower_sequence_softmax},
      {"sequence_expand", lower_sequence_expand},
      {"sequence_conv", lower_sequence_conv},
      {"row_conv", lower_row_conv},
      {"im2sequence", lower_im2sequence},
      {"lod_reset", lower_lod_reset},
      {"sequence_mask", lower_sequence_mask},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
