#include "passes/weights/convolution.h"

#include <algorithm>
#include <functional>

#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"

namespace pirkit {
namespace {

/// The weights are held as doubles, so a larger filter is left as it is.
constexpr std::int64_t kMostWeights = 1 << 22;

bool is_plain_convolution(const Operation* op) {
  if (!op || (!op->is("pd_op.conv2d") && !op->is("pd_op.depthwise_conv2d"))) return false;
  return op->attr("data_format").as_string() == "NCHW" &&
         op->attr("padding_algorithm").as_string() == "EXPLICIT" &&
         op->attr("dilations").as_ints() == Ints{1, 1} && !is_quantised(*op) &&
         defined_by(op->operand(1), "builtin.parameter");
}

Ints four_paddings(const Ints& given) {
  return given.size() == 2 ? Ints{given[0], given[0], given[1], given[1]} : given;
}

}  // namespace

std::optional<Convolution> Convolution::giving(const Value& result, const SharedStorage& storage) {
  const Operation* sum = defined_by(&result, "pd_op.add");
  const Value& product = sum ? *sum->operand(0) : result;
  const Operation* op = product.defining_op();
  if (!is_plain_convolution(op) || storage.touches_mutable(*op)) return std::nullopt;
  if (sum && (!product.sole_user() || storage.touches_mutable(*sum))) return std::nullopt;
  const std::optional<Tensor> filter = constant_tensor(op->operand(1));
  if (!filter || filter->dims().size() != 4 || filter->size() == 0 || filter->size() > kMostWeights)
    return std::nullopt;
  if (filter->dtype() != DType::F32 && filter->dtype() != DType::F64) return std::nullopt;

  Convolution found;
  found.op_ = op;
  found.groups_ = op->attr("groups").as_int();
  found.strides_ = op->attr("strides").as_ints();
  found.paddings_ = four_paddings(op->attr("paddings").as_ints());
  found.dims_ = filter->dims();
  if (found.paddings_.size() != 4 || found.groups_ < 1 || found.outputs() % found.groups_ != 0)
    return std::nullopt;
  ChannelMap bias({.channels = found.outputs(), .rank = 4, .channel_axis = 1}, filter->dtype(),
                  storage);
  if (sum && !bias.append_bias(sum->operand(1))) return std::nullopt;
  found.bias_ = bias.offsets();
  return found;
}

LinearLayer Convolution::input_layer() const {
  return {.channels = inputs_per_group() * groups_, .rank = 4, .channel_axis = 1};
}

bool Convolution::is_padded() const {
  return paddings_ != Ints(4, 0);
}

std::span<double> Convolution::weights() const {
  if (weights_.empty()) weights_ = constant_tensor(op_->operand(1))->to_doubles();
  return weights_;
}

std::span<double> Convolution::weights_of(std::int64_t output) const {
  const std::int64_t count = inputs_per_group() * area();
  return weights().subspan(output * count, count);
}

std::optional<std::int64_t> Convolution::place_of(const Ints& kernel, const Ints& paddings) const {
  Ints corner;
  for (const std::size_t axis : {0, 1}) {
    const std::int64_t before = paddings_[2 * axis] - paddings[2 * axis];
    const std::int64_t after = paddings_[2 * axis + 1] - paddings[2 * axis + 1];
    if (before < 0 || after < 0 || before + kernel[axis] + after != dims_[2 + axis])
      return std::nullopt;
    corner.push_back(before);
  }
  return corner[0] * dims_[3] + corner[1];
}

bool Convolution::add(const Convolution& other) {
  const Ints kernel = {other.dims_[2], other.dims_[3]};
  const std::optional<std::int64_t> corner = place_of(kernel, other.paddings_);
  if (!corner || other.input() != input() || other.groups_ != groups_ ||
      other.strides_ != strides_ || other.outputs() != outputs() ||
      other.inputs_per_group() != inputs_per_group())
    return false;
  std::ranges::transform(bias_, other.bias_, bias_.begin(), std::plus());
  const std::span<const double> added = other.weights();
  const std::span<double> own = weights();
  const std::int64_t filters = outputs() * inputs_per_group();
  const std::int64_t other_area = other.area();
  const std::int64_t own_area = area();
  for (std::int64_t from = 0; from < other_area; ++from) {
    const std::int64_t to = *corner + from / kernel[1] * dims_[3] + from % kernel[1];
    for (std::int64_t filter = 0; filter < filters; ++filter) {
      own[filter * own_area + to] += added[filter * other_area + from];
    }
  }
  return true;
}

bool Convolution::add(const ChannelMap& map) {
  const std::optional<std::int64_t> centre = place_of({1, 1}, Ints(4, 0));
  if (!centre || strides_ != Ints{1, 1} || outputs() != input_layer().channels) return false;
  for (std::int64_t output = 0; output < outputs(); ++output) {
    weights_of(output)[output % inputs_per_group() * area() + *centre] += map.factors()[output];
    bias_[output] += map.offsets()[output];
  }
  return true;
}

void Convolution::precede_by(const ChannelMap& map) {
  for (std::int64_t output = 0; output < outputs(); ++output) {
    const std::int64_t first = output / (outputs() / groups_) * inputs_per_group();
    const std::span<double> filter = weights_of(output);
    double bias = bias_[output];
    for (std::int64_t input = 0; input < inputs_per_group(); ++input) {
      for (double& weight : filter.subspan(input * area(), area())) {
        bias += weight * map.offsets()[first + input];
        weight *= map.factors()[first + input];
      }
    }
    bias_[output] = bias;
  }
}

void Convolution::swap_inputs(std::int64_t first, std::int64_t second) {
  for (std::int64_t output = 0; output < outputs(); ++output) {
    const std::span<double> filter = weights_of(output);
    std::ranges::swap_ranges(filter.subspan(first * area(), area()),
                             filter.subspan(second * area(), area()));
  }
}

void Convolution::replace(Value& replaced, Value* input, ConstantMaker& maker) const {
  const std::string& name = op_->operand(1)->defining_op()->attr("parameter_name").as_string();
  Value* filter = maker.weight(Tensor::from_doubles(dtype(), dims_, weights()), name);
  OpBuilder builder(*replaced.defining_op());
  Value* result =
      builder.create(op_->name(), {input, filter}, {replaced.type()}, op_->attrs()).result();
  if (std::ranges::any_of(bias_, std::identity())) {
    Value* bias =
        maker.weight(Tensor::from_doubles(dtype(), {1, outputs(), 1, 1}, bias_), name + ".bias");
    result = builder.op("add", {result, bias}, {}, {replaced.type()}).result();
  }
  result->set_name(replaced.name());
  replaced.replace_all_uses_with(result);
}

}  // namespace pirkit
