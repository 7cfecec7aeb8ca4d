#include "targets/onnx/integer_layers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "decompose/layers/quantization.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "targets/onnx/export.h"

namespace pirkit::onnx {
namespace {

using Reals = std::vector<double>;

constexpr double kLowestLevel = -128;
constexpr double kHighestLevel = 127;
constexpr double kLargestBiasLevel = 1 << 30;  // The other half of an int32 is for the products.

/// Empty unless `value` is a constant.
Reals reals_of(const Value* value) {
  const std::optional<Tensor> tensor = value ? constant_tensor(value) : std::nullopt;
  return tensor ? tensor->to_doubles() : Reals();
}

std::int64_t integer_attribute(const Operation& node, std::string_view name, std::int64_t usual) {
  return node.has_attr(name) ? node.attr(name).as_int() : usual;
}

/// The axis of the weights that runs along the channels of the result.
std::optional<std::int64_t> channel_axis_of(const Operation& node) {
  if (node.is("onnx.Conv")) return 0;
  if (node.is("onnx.ConvTranspose") && integer_attribute(node, "group", 1) == 1) return 1;
  if (node.is("onnx.Gemm") && !node.has_attr("alpha") && !node.has_attr("beta"))
    return integer_attribute(node, "transB", 0) == 0 ? 1 : 0;
  return std::nullopt;
}

/// Whether a node reads `value` that keeps it from a QuantizeLinear, whatever the runtime moves or
/// folds. If one could reach it, the runtime would quantise float weights again, and less finely.
bool stays_in_floats(const Value& value) {
  constexpr std::array kBarriers = {"onnx.HardSwish", "onnx.HardSigmoid", "onnx.Sigmoid",
                                    "onnx.Conv", "onnx.ConvTranspose"};
  const auto is_computed = [](const Value* operand) { return !constant_tensor(operand); };
  return std::ranges::any_of(value.uses(), [&](const Use& use) {
    const Operation& reader = use.user();
    if (reader.is("onnx.Relu")) return stays_in_floats(*reader.result());
    if (reader.is("onnx.Add") || reader.is("onnx.Mul"))
      return std::ranges::all_of(reader.operands(), is_computed);
    return std::ranges::count(kBarriers, reader.name().str()) > 0;
  });
}

/// A layer with a step and a bias for each channel of its result.
class ChannelwiseLayer {
 public:
  /// `weights` is the DequantizeLinear of `levels`.
  static std::optional<ChannelwiseLayer> read(Operation& node, const Operation& weights,
                                              Expr levels) {
    const std::optional<std::int64_t> axis = channel_axis_of(node);
    if (!axis || has_empty_axis(levels.dims())) return std::nullopt;
    ChannelwiseLayer layer(node, levels, *axis);
    const auto channels = layer.channels_.count();
    layer.steps_ = reals_of(weights.operand(1));
    if (layer.steps_.size() == 1) {
      layer.steps_.resize(channels, layer.steps_.front());
    } else if (integer_attribute(weights, "axis", 1) != *axis) {
      return std::nullopt;
    }
    const Value* bias = node.num_operands() > 2 ? node.operand(2) : nullptr;
    if (bias && bias->rank() != 1) return std::nullopt;
    layer.bias_ = bias ? reals_of(bias) : Reals(channels, 0);
    if (layer.steps_.size() != channels || layer.bias_.size() != channels) return std::nullopt;
    return layer;
  }

  void absorb_batch_norm() {
    Operation* norm = node_->result()->sole_user();
    if (!norm || !norm->is("onnx.BatchNormalization") || norm->block() != node_->block()) return;
    const Reals scale = reals_of(norm->operand(1));
    const Reals shift = reals_of(norm->operand(2));
    const Reals mean = reals_of(norm->operand(3));
    const Reals variance = reals_of(norm->operand(4));
    if (std::min({scale.size(), shift.size(), mean.size(), variance.size()}) < steps_.size())
      return;
    const double epsilon = norm->attr("epsilon").as_double();
    if (!std::ranges::all_of(variance, [&](double each) { return each + epsilon > 0; })) return;
    for (std::size_t channel = 0; channel < steps_.size(); ++channel) {
      const double factor = scale[channel] / std::sqrt(variance[channel] + epsilon);
      steps_[channel] *= factor;
      bias_[channel] = (bias_[channel] - mean[channel]) * factor + shift[channel];
    }
    node_->result()->set_name(norm->result()->name());
    norm->result()->replace_all_uses_with(node_->result());
  }

  void write_floats(ExprBuilder& b) const {
    write(b, b.constant(Tensor::from_doubles(DType::F32, levels_.dims(), weights())));
  }

  void write_levels(ExprBuilder& b, Graph& graph, double input_step) const {
    constexpr double kLeastProduct = std::numeric_limits<float>::min();
    Reals steps;
    for (std::size_t channel = 0; channel < steps_.size(); ++channel) {
      const double least = std::max(std::abs(bias_[channel]) / kLargestBiasLevel, kLeastProduct);
      steps.push_back(std::max(std::abs(steps_[channel]), least / input_step));
    }
    Reals levels = weights();
    for (std::size_t i = 0; i < levels.size(); ++i) {
      const double level = std::round(levels[i] / steps[channels_.of(i)]);
      levels[i] = std::clamp(level, kLowestLevel, kHighestLevel);
    }
    const Expr bytes = b.constant(Tensor::from_doubles(DType::I8, levels_.dims(), levels));
    const Expr zeros = b.constant(Ints(steps.size(), 0), DType::I8);
    write(b, graph.node("DequantizeLinear", {bytes, b.constant(steps, DType::F32), zeros},
                        {{"axis", axis_}}));
  }

 private:
  ChannelwiseLayer(Operation& node, Expr levels, std::int64_t axis)
      : node_(&node), levels_(*levels.constant()), axis_(axis), channels_(levels, axis) {}

  Reals weights() const {
    Reals values = levels_.to_doubles();
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] *= steps_[channels_.of(i)];
    }
    return values;
  }

  void write(ExprBuilder& b, Expr weights) const {
    std::vector<Value*> operands = {node_->operand(0), weights.value()};
    if (std::ranges::any_of(bias_, std::identity()))
      operands.push_back(b.constant(bias_, DType::F32).value());
    node_->set_operands(operands);
  }

  Operation* node_;
  Tensor levels_;
  std::int64_t axis_;
  Channels channels_;
  Reals steps_;  // A batch norm may make some negative.
  Reals bias_;
};

struct QuantisedOperands {
  const Operation* input;
  Operation* weights;
  Tensor levels;
};

std::optional<QuantisedOperands> quantised_operands(const Operation& node) {
  if (!channel_axis_of(node) && !node.is("onnx.MatMul") && !node.is("onnx.Gemm")) return {};
  const Operation* input = defined_by(node.operand(0), "onnx.DequantizeLinear");
  Operation* weights = defined_by(node.operand(1), "onnx.DequantizeLinear");
  if (!input || !weights) return {};
  const std::optional<Tensor> levels = constant_tensor(weights->operand(0));
  if (!levels || levels->dtype() != DType::I8) return {};
  return QuantisedOperands{input, weights, *levels};
}

void rewrite_by_channel(Operation& node, ExprBuilder& b, Graph& graph) {
  const std::optional<QuantisedOperands> operands = quantised_operands(node);
  if (!operands) return;
  const Reals input_steps = reals_of(operands->input->operand(1));
  std::optional<ChannelwiseLayer> layer =
      ChannelwiseLayer::read(node, *operands->weights, b.wrap(operands->weights->operand(0)));
  if (!layer || input_steps.size() != 1 || input_steps.front() <= 0) return;
  layer->absorb_batch_norm();
  b.set_insertion_before(node);
  if (node.is("onnx.Conv") && stays_in_floats(*node.result())) {
    layer->write_floats(b);
  } else {
    layer->write_levels(b, graph, input_steps.front());
  }
}

void avoid_saturating_products(const Operation& node, ExprBuilder& b) {
  const std::optional<QuantisedOperands> operands = quantised_operands(node);
  if (!operands || operands->input->operand(0)->dtype() != DType::I8) return;
  constexpr std::int64_t kMiddle = 128;
  Ints shifted = operands->levels.to_ints();
  for (std::int64_t& level : shifted) {
    level += kMiddle;
  }
  Operation& weights = *operands->weights;
  b.set_insertion_before(weights);
  const Expr levels = b.constant(Tensor::from_ints(DType::U8, operands->levels.dims(), shifted));
  const Expr zero_point =
      b.constant(Tensor::from_ints(DType::U8, weights.operand(1)->dims(), {kMiddle}));
  weights.set_operands({levels.value(), weights.operand(1), zero_point.value()});
}

}  // namespace

void prepare_integer_layers(Program& program, Graph& graph) {
  constexpr int kOpsetOfStepsByChannel = 13;
  ExprBuilder b(program.body(), capabilities_of(graph.quirks()));
  graph.use(b);
  walk(program, [&](Operation& node) {
    if (graph.opset() >= kOpsetOfStepsByChannel) rewrite_by_channel(node, b, graph);
    avoid_saturating_products(node, b);
  });
}

}  // namespace pirkit::onnx
