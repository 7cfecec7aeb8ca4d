#include "passes/weights/channel_map.h"

#include <algorithm>
#include <cmath>

#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"

namespace pirkit {

bool is_batch_norm(const Operation& op) {
  return functional_name(op) == "pd_op.batch_norm" || op.is("pd_op.sync_batch_norm_");
}

ChannelMap::ChannelMap(const LinearLayer& layer, DType dtype, const SharedStorage& storage)
    : layer_(layer),
      dtype_(dtype),
      storage_(storage),
      factors_(layer.channels, 1),
      offsets_(layer.channels, 0) {}

bool ChannelMap::append(const Operation& op, const Value& x) {
  const bool is_first = op.operand(0) == &x;
  if (is_batch_norm(op)) return is_first && append_batch_norm(op);
  if (op.is("pd_op.affine_channel")) return is_first && append_affine_channel(op);
  if (op.is("pd_op.scale")) return is_first && append_scale(op);
  return append_arithmetic(op, x);
}

bool ChannelMap::append_bias(const Value* bias) {
  const std::optional<Reals> offsets = broadcast_over_channels(bias);
  return offsets && append_step(all(1), *offsets);
}

bool ChannelMap::append_step(const Reals& factors, const Reals& offsets) {
  const auto is_finite = [this](double value) {
    return std::isfinite(dtype_ == DType::F32 ? static_cast<float>(value) : value);
  };
  for (std::size_t i = 0; i < factors_.size(); ++i) {
    if (!is_finite(factors_[i] * factors[i]) || !is_finite(offsets_[i] * factors[i] + offsets[i])) {
      return false;
    }
  }
  for (std::size_t i = 0; i < factors_.size(); ++i) {
    factors_[i] *= factors[i];
    offsets_[i] = offsets_[i] * factors[i] + offsets[i];
  }
  return true;
}

// The ops.

bool ChannelMap::append_batch_norm(const Operation& op) {
  if (!has_channels_at(op.attr("data_format"))) return false;
  const Value* scale = operand(op, "scale");
  const Value* bias = operand(op, "bias");
  const std::optional<Reals> mean = one_per_channel(operand(op, "mean"));
  const std::optional<Reals> variance = one_per_channel(operand(op, "variance"));
  std::optional<Reals> factors = scale && scale->type() ? one_per_channel(scale) : all(1);
  std::optional<Reals> offsets = bias && bias->type() ? one_per_channel(bias) : all(0);
  if (!mean || !variance || !factors || !offsets) return false;
  const double epsilon = op.attr("epsilon").as_double();
  for (std::size_t i = 0; i < factors->size(); ++i) {
    (*factors)[i] /= std::sqrt((*variance)[i] + epsilon);
    (*offsets)[i] -= (*mean)[i] * (*factors)[i];
  }
  return append_step(*factors, *offsets);
}

bool ChannelMap::append_affine_channel(const Operation& op) {
  if (!has_channels_at(op.attr("data_layout"))) return false;
  const std::optional<Reals> factors = one_per_channel(operand(op, "scale"));
  const std::optional<Reals> offsets = one_per_channel(operand(op, "bias"));
  return factors && offsets && append_step(*factors, *offsets);
}

bool ChannelMap::append_scale(const Operation& op) {
  const std::optional<Tensor> scale = constant(operand(op, "scale"));
  const Attribute bias = op.attr("bias");
  if (!scale || scale->size() != 1 || !bias.is_real()) return false;
  const double factor = scale->to_doubles()[0];
  const bool is_added_after = op.attr("bias_after_scale").as_bool();
  return append_step(all(factor), all(bias.as_double() * (is_added_after ? 1 : factor)));
}

bool ChannelMap::append_arithmetic(const Operation& op, const Value& x) {
  if (op.num_operands() != 2) return false;
  const bool is_first = op.operand(0) == &x;
  const Value* other = op.operand(is_first ? 1 : 0);
  if (op.is("pd_op.add")) return append_bias(other);
  const bool divides = op.is("pd_op.divide") && is_first;
  if (!divides && !op.is("pd_op.multiply") && !op.is("pd_op.subtract")) return false;

  std::optional<Reals> values = broadcast_over_channels(other);
  if (!values) return false;
  if (op.is("pd_op.subtract")) {
    if (is_first) std::ranges::transform(*values, values->begin(), std::negate<>());
    return append_step(all(is_first ? 1 : -1), *values);
  }
  if (divides) std::ranges::for_each(*values, [](double& value) { value = 1 / value; });
  return append_step(*values, all(0));
}

// Their constants.

bool ChannelMap::has_channels_at(const Attribute& format) const {
  if (format.as_string() == "NCHW") return layer_.channel_axis == 1;
  return format.as_string() == "NHWC" && layer_.channel_axis == layer_.rank - 1;
}

/// Only a float tensor that has no more elements than there are channels.
std::optional<Tensor> ChannelMap::constant(const Value* value) const {
  if (!value || storage_.is_mutable(*value)) return std::nullopt;
  std::optional<Tensor> tensor = constant_tensor(value);
  const bool is_real = tensor && (tensor->dtype() == DType::F32 || tensor->dtype() == DType::F64);
  return is_real && tensor->size() <= layer_.channels ? tensor : std::nullopt;
}

std::optional<ChannelMap::Reals> ChannelMap::one_per_channel(const Value* value) const {
  const std::optional<Tensor> tensor = constant(value);
  if (!tensor || tensor->size() != layer_.channels) return std::nullopt;
  return tensor->to_doubles();
}

std::optional<ChannelMap::Reals> ChannelMap::broadcast_over_channels(const Value* value) const {
  const std::optional<Tensor> tensor = constant(value);
  if (!tensor || tensor->dtype() != dtype_) return std::nullopt;
  const std::int64_t missing_axes = layer_.rank - std::ssize(tensor->dims());
  if (missing_axes < 0) return std::nullopt;
  if (tensor->size() == 1) return all(tensor->to_doubles()[0]);
  const std::int64_t axis = layer_.channel_axis - missing_axes;
  if (axis < 0 || tensor->dims()[axis] != layer_.channels || tensor->size() != layer_.channels) {
    return std::nullopt;
  }
  return tensor->to_doubles();
}

}  // namespace pirkit
