// Merges layers that are separate for training, but can be one layer for inference.

#include <algorithm>
#include <array>
#include <unordered_set>

#include "passes/weights/convolution.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/traits.h"
#include "pirkit/passes/passes.h"

namespace pirkit {
namespace {

/// How many scales and biases in a row are looked at.
constexpr std::size_t kLongestChain = 8;
/// A batch norm needs four numbers for each channel, even if the chain has only scalars.
constexpr std::int64_t kMostChannels = 1 << 16;

bool is_image(const Value* value) {
  return value && value->type().is<TensorType>() && value->rank() == 4;
}

/// Constant scales and biases, one after another.
struct Chain {
  Value* source;
  ChannelMap map;
  std::size_t length;
};

class LayerMerger {
 public:
  explicit LayerMerger(Program& program)
      : effects_(Effects::of(program.context())), storage_(program), maker_(program) {}

  /// Removing a dead result of an `if` or a `while` rebuilds the op. The storage analysis would
  /// take its new results for values that nothing overwrites, so it is run again.
  void remove_dead_code(Program& program) {
    eliminate_dead_code(program);
    storage_ = SharedStorage(program);
  }

  /// A sum of convolutions of one input, as RepVGG trains it, is one convolution.
  void merge_branches(Operation& sum) {
    if (!is_sum_of_branches(sum) || merged_sums_.contains(&sum)) return;
    for (const std::size_t side : {0, 1}) {
      std::optional<Convolution> layer = Convolution::giving(*sum.operand(side), storage_);
      if (!layer || !absorb(*layer, *sum.operand(1 - side))) continue;
      Value& total = absorb_further(*layer, *sum.result());
      layer->replace(total, layer->input(), maker_);
      return;
    }
  }

  /// A convolution without padding takes over the scales and biases before it.
  void fold_into_next(Operation& op) {
    if (op.num_operands() != 2 || !is_image(op.operand(0)) || !op.operand(0)->sole_user()) return;
    if (op.num_results() != 1 || op.is("pd_op.add")) return;
    std::optional<Convolution> layer = Convolution::giving(*op.result(), storage_);
    if (!layer) return;
    Value* result = op.result();
    if (Operation* user = result->sole_user(); user && user->is("pd_op.add")) {
      std::optional<Convolution> biased = Convolution::giving(*user->result(), storage_);
      if (biased && user->operand(0) == result) {
        layer = std::move(biased);
        result = user->result();
      }
    }
    const Chain chain = chain_to(*layer->input(), layer->input_layer(), nullptr);
    const bool has_offsets = std::ranges::any_of(chain.map.offsets(), std::identity());
    if (chain.length == 0 || (has_offsets && layer->is_padded())) return;
    layer->precede_by(chain.map);
    layer->replace(*result, chain.source, maker_);
  }

  /// Turns a chain of scales and biases into one batch norm. Runtimes compute that in one pass over
  /// the image, without leaving their own memory layout.
  void join_as_batch_norm(Operation& op) {
    if (!op.is("pd_op.add") || !op.has_uses() || !is_image(op.result())) return;
    Value& result = *op.result();
    const std::int64_t channels = result.dims()[1];
    if (channels < 1 || channels > kMostChannels) return;
    if (result.dtype() != DType::F32 || !follows_a_layer(result)) return;
    const Chain chain =
        chain_to(result, {.channels = channels, .rank = 4, .channel_axis = 1}, nullptr);
    if (chain.length < 2) return;
    const auto vector = [&](const std::vector<double>& values) {
      return maker_.constant(Tensor::from_doubles(DType::F32, {channels}, values), op);
    };
    const std::array operands = {chain.source, vector(std::vector(channels, 0.0)),
                                 vector(std::vector(channels, 1.0)), vector(chain.map.factors()),
                                 vector(chain.map.offsets())};
    Value* joined = OpBuilder(op)
                        .op("batch_norm", operands,
                            {{"is_test", true},
                             {"momentum", 0.9},
                             {"epsilon", 0.0},
                             {"data_format", "NCHW"},
                             {"use_global_stats", true},
                             {"trainable_statistics", false}})
                        .result();
    joined->set_type(result.type());
    joined->set_name(result.name());
    result.replace_all_uses_with(joined);
  }

  /// `x + x * gate`, with one gate for each channel, takes one pass over `x` as `x * (gate + 1)`.
  void join_gated_residual(Operation& sum) const {
    if (!sum.is("pd_op.add") || !is_image(sum.result()) || storage_.touches_mutable(sum)) return;
    Value* x = sum.operand(0);
    Operation* product = defined_by(sum.operand(1), "pd_op.multiply");
    if (!product || product->operand(0) != x || !product->result()->sole_user()) return;
    Value* gate = product->operand(1);
    if (!is_image(gate) || gate->dims()[2] != 1 || gate->dims()[3] != 1) return;
    if (gate->dtype() != DType::F32 || storage_.touches_mutable(*product)) return;
    OpBuilder builder(*product);
    product->set_operand(1, builder.value("scale", {gate}, {{"scale", 1.0}, {"bias", 1.0}}));
    product->result()->set_name(sum.result()->name());
    sum.result()->replace_all_uses_with(product->result());
  }

 private:
  bool is_sum_of_branches(const Operation& op) const {
    return op.is("pd_op.add") && is_image(op.result()) && !storage_.touches_mutable(op) &&
           op.operand(0)->sole_user() && op.operand(1)->sole_user();
  }

  /// `layer` gives `value`. It takes over the branches that are added next, so that its weights are
  /// stored once. Returns what it then gives.
  Value& absorb_further(Convolution& layer, Value& value) {
    Value* total = &value;
    while (const Operation* sum = total->sole_user()) {
      if (!is_sum_of_branches(*sum)) break;
      if (!absorb(layer, *sum->operand(sum->operand(0) == total ? 1 : 0))) break;
      merged_sums_.insert(sum);
      total = sum->result();
    }
    return *total;
  }

  bool absorb(Convolution& layer, Value& branch) const {
    if (const std::optional<Convolution> other = Convolution::giving(branch, storage_))
      return layer.add(*other);
    const Chain chain = chain_to(branch, layer.input_layer(), layer.input());
    return chain.source == layer.input() && layer.add(chain.map);
  }

  /// The operand of `op` that is an image and no constant.
  static Value* image_operand(const Operation& op) {
    for (Value* operand : op.operands()) {
      if (is_image(operand) && !constant_tensor(operand)) return operand;
    }
    return nullptr;
  }

  /// Whether a convolution gives `value` through a few ops, so that it is an image with channels.
  static bool follows_a_layer(const Value& value) {
    const Operation* op = value.defining_op();
    for (std::size_t i = 0; op && i < kLongestChain; ++i) {
      if (has_trait(*op, "convolution")) return !is_quantised(*op);
      const Value* before = image_operand(*op);
      op = before ? before->defining_op() : nullptr;
    }
    return false;
  }

  /// The longest chain that ends in `end`, and whose steps nothing else reads. It starts at `first`
  /// or after it.
  Chain chain_to(Value& end, const LinearLayer& layer, const Value* first) const {
    const ChannelMap identity(layer, end.dtype(), storage_);
    std::vector<const Operation*> steps;
    Value* source = &end;
    while (source != first && steps.size() < kLongestChain &&
           (steps.empty() || source->sole_user())) {
      const Operation* op = source->defining_op();
      Value* before = op && source->index() == 0 ? image_operand(*op) : nullptr;
      if (!before || before->dims()[1] != layer.channels || before->dtype() != end.dtype()) break;
      if (!effects_.is_pure(*op) || storage_.touches_mutable(*op)) break;
      if (!ChannelMap(identity).append(*op, *before)) break;
      steps.insert(steps.begin(), op);
      source = before;
    }
    Chain chain = {source, identity, steps.size()};
    for (const Operation* step : steps) {
      // Together the factors may overflow.
      if (!chain.map.append(*step, *image_operand(*step))) return {&end, identity, 0};
    }
    return chain;
  }

  Effects& effects_;
  SharedStorage storage_;
  ConstantMaker maker_;
  std::unordered_set<const Operation*> merged_sums_;
};

}  // namespace

void merge_layers(Program& program) {
  if (program.weights().empty()) return;
  const std::uint32_t first_made = program.op_id_limit();
  LayerMerger merger(program);
  walk(program, [&](Operation& op) { merger.merge_branches(op); });
  if (program.op_id_limit() != first_made) {
    merger.remove_dead_code(program);
    fold_into_weights(program);
  }
  walk(program, [&](Operation& op) { merger.fold_into_next(op); });
  merger.remove_dead_code(program);
  walk(program, [&](Operation& op) {
    merger.join_as_batch_norm(op);
    merger.join_gated_residual(op);
  });
}

}  // namespace pirkit
