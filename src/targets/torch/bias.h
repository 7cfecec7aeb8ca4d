#pragma once

#include "targets/torch/translator.h"

namespace pirkit::torch {

/// Calls a convolution or a linear layer on `x`. If the only user of the op's result adds a
/// parameter along `channel_axis`, that becomes the layer's bias, and the call gives the sum.
/// Returns false, and does nothing, if the layer cannot have the weight.
bool give_layer_with_bias(Translator& t, const OpView& op, const Member& layer, const Slot& weight,
                          std::int64_t channel_axis, Expr x);

}  // namespace pirkit::torch
