#include "passes/surgery/image.h"

#include <algorithm>
#include <cmath>

#include "passes/weights/convolution.h"
#include "pirkit/ops/shape_analysis.h"
#include "pirkit/passes/passes.h"
#include "pirkit/rewrite/functions.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

using Reals = std::vector<double>;

constexpr std::int64_t kChannelsFirst = 1;
constexpr std::int64_t kChannelsLast = 3;

/// Grey, colour, or colour with opacity.
bool can_be_channels(std::int64_t size) {
  return size == 1 || size == 3 || size == 4;
}

/// Paddle's images have their channels first, but not those of a model that came from TensorFlow.
std::int64_t channel_axis_of(const Port& input) {
  const auto* type = input.value->type().get_if<TensorType>();
  if (!type || type->dims.size() != 4 || !is_float(type->dtype)) {
    fail_invalid("input {} is {}, and an image has floats on 4 axes", quote(input.name),
                 to_string(input.value->type()));
  }
  const bool is_last =
      !can_be_channels(type->dims[kChannelsFirst]) && can_be_channels(type->dims[kChannelsLast]);
  return is_last ? kChannelsLast : kChannelsFirst;
}

std::int64_t channel_axis_of(const Surgery::Image& image) {
  return image.channels_last ? kChannelsLast : kChannelsFirst;
}

template <class Items>
Items with_item_moved(Items items, std::int64_t from, std::int64_t to) {
  const auto item = items[from];
  items.erase(items.begin() + from);
  items.insert(items.begin() + to, item);
  return items;
}

/// `(x + shifts) * factors`, for each channel as the model takes it.
struct Normalisation {
  Reals shifts;
  Reals factors;
};

Normalisation normalisation_of(const Surgery::Image& image, std::int64_t channels) {
  const auto of_channel = [&](const Reals& values, std::int64_t channel) {
    if (values.size() != 1 && std::ssize(values) != channels) {
      fail_invalid("input {} has {}, and --image gives {}", quote(image.input),
                   count_of(channels, "channel"), count_of(values.size(), "number"));
    }
    return values[values.size() == 1 ? 0 : channel];
  };
  Normalisation steps;
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    steps.shifts.push_back(-of_channel(image.mean, channel) / image.scale);
    steps.factors.push_back(image.scale / of_channel(image.std, channel));
    if (!std::isfinite(static_cast<float>(steps.shifts.back())) ||
        !std::isnormal(static_cast<float>(steps.factors.back()))) {
      fail(ErrorKind::Usage, "the numbers of --image must be finite, and scale and std not 0");
    }
  }
  return steps;
}

std::int64_t channels_of(const Port& input, const Surgery::Image& image) {
  constexpr std::int64_t kMostChannels = 1024;
  std::int64_t channels = input.value->dims()[channel_axis_of(input)];
  if (channels == kDynamic) {
    // A single mean or std applies to any number of channels, so only a list tells how many.
    channels = std::max(std::ssize(image.mean), std::ssize(image.std));
    if (channels == 1) {
      fail_invalid("input {} has no fixed number of channels; give it one with --shape",
                   quote(input.name));
    }
  }
  if (channels < 1 || channels > kMostChannels || (image.swaps_red_and_blue && channels < 3)) {
    fail_invalid("input {} has {}, which does not suit this --image", quote(input.name),
                 count_of(channels, "channel"));
  }
  return channels;
}

/// If only a convolution reads `x`, folds the normalisation into its weights, and leaves in `steps`
/// what remains to be done. Padding adds zeros to the shifted image, so with padding the shifts
/// have to stay before the convolution.
bool fold_into_convolution(Value& x, Normalisation& steps, bool swaps) {
  Operation* user = x.sole_user();
  if (!user || user->num_results() != 1 || user->operand(0) != &x) return false;
  Program& program = user->block()->program();
  const SharedStorage storage(program);
  std::optional<Convolution> layer = Convolution::giving(*user->result(), storage);
  if (!layer || layer->input() != &x || (swaps && layer->is_grouped())) return false;
  if (layer->input_layer().channels != std::ssize(steps.shifts)) return false;

  const Reals zeros(steps.shifts.size(), 0);
  const Reals ones(steps.shifts.size(), 1);
  ChannelMap map(layer->input_layer(), layer->dtype(), storage);
  if (!map.append_step(ones, layer->is_padded() ? zeros : steps.shifts)) return false;
  if (!map.append_step(steps.factors, zeros)) return false;
  layer->precede_by(map);
  steps = {layer->is_padded() ? steps.shifts : zeros, ones};
  if (swaps) {
    layer->swap_inputs(0, 2);
    std::swap(steps.shifts[0], steps.shifts[2]);
  }
  ConstantMaker maker(program);
  layer->replace(*user->result(), &x, maker);
  return true;
}

/// Returns the new input, which takes the place of `old` among the inputs.
Value* declare_image(const Port& old, const Surgery::Image& image, std::int64_t channels) {
  Context& context = old.op->context();
  const std::int64_t from = channel_axis_of(old);
  const std::int64_t to = channel_axis_of(image);
  Ints dims = with_item_moved(old.value->dims(), from, to);
  dims[to] = channels;
  const Type type = context.tensor_type(image.dtype, dims);
  Operation& op = OpBuilder(*old.op).create(old.op->name(), {}, {type}, old.op->attrs());
  Value* input = op.result();
  input->set_name(old.value->name());
  if (op.is("pd_op.data")) {
    op.set_attr("shape", context.attribute(IntArray{dims}));
    op.set_attr("dtype", context.attribute(image.dtype));
  }
  if (const Attribute names = op.find_attr(kDimNamesAttr); names && names.as_array().size() == 4) {
    op.set_attr(kDimNamesAttr, context.attribute(with_item_moved(names.as_array(), from, to)));
  }
  return input;
}

}  // namespace

void take_image(const Port& input, const Surgery::Image& image) {
  Program& program = input.op->block()->program();
  const std::int64_t axis = channel_axis_of(input);
  const std::int64_t channels = channels_of(input, image);
  Normalisation steps = normalisation_of(image, channels);
  const bool is_folded = fold_into_convolution(*input.value, steps, image.swaps_red_and_blue);

  ExprBuilder b(*input.op);
  const DType dtype = input.value->dtype();
  const auto per_channel = [&](const Reals& values) {
    Ints dims(4, 1);
    dims[axis] = channels;
    return b.constant(Tensor::from_doubles(dtype, dims, values));
  };
  Expr x = cast(b.wrap(declare_image(input, image, channels)), dtype);
  x = move_axis(x, channel_axis_of(image), axis);
  if (image.swaps_red_and_blue && !is_folded) {
    // More runtimes have these two ops than have a gather.
    Exprs planes = split_evenly(x, axis, channels);
    std::swap(planes[0], planes[2]);
    x = concat(planes, axis);
  }
  if (steps.shifts != Reals(channels, 0)) x = x + per_channel(steps.shifts);
  if (steps.factors != Reals(channels, 1)) x = x * per_channel(steps.factors);
  input.op->replace_with({x.value()});
  eliminate_dead_code(program);
}

std::vector<std::string> in_layout_of(const Port& input, const Surgery::Image& image,
                                      std::vector<std::string> dims) {
  const std::int64_t own = channel_axis_of(input);
  const std::int64_t other = channel_axis_of(image);
  const std::string channels = std::to_string(input.value->dims()[own]);
  if (dims.size() != 4 || dims[own] == channels || dims[other] != channels) return dims;
  return with_item_moved(std::move(dims), other, own);
}

}  // namespace pirkit
