#pragma once

// An op whose output channels are each linear in their own part of a weight names, in its record,
// the function that says how: `linear convolution`.

#include <optional>
#include <vector>

#include "pirkit/ir/operation.h"
#include "pirkit/ir/tensor.h"
#include "pirkit/ops/op_def.h"

namespace pirkit {

struct LinearLayer {
  /// The weight, seen as [groups, outer, channels / groups, inner].
  std::int64_t groups = 1;
  std::int64_t outer = 1;
  std::int64_t channels = 1;
  std::int64_t inner = 1;

  // Of the result.
  std::int64_t rank = 0;
  std::int64_t channel_axis = 0;
};

/// Takes the op and the dimensions of its weight, none of which is 0.
using LayerReader = std::optional<LinearLayer>(const Operation&, const Ints&);

struct LinearRule {
  LayerReader* read = nullptr;
  std::size_t weight = 0;           ///< The index of the operand.
  std::optional<std::size_t> bias;  ///< Likewise, if the op adds one itself.
};

/// Without a reader if the record has no `linear` clause.
LinearRule parse_linear_rule(const OpDef& def);

/// A runtime relies on the weights of a quantised layer being exact quantisation levels, so no pass
/// may rescale them.
bool is_quantised(const Operation& op);

/// A float32 or float64 weight with the part for each channel multiplied by its factor. It is
/// computed as it is read, through a small buffer.
Tensor scale_channels(const Tensor& weight, const LinearLayer& layer,
                      const std::vector<double>& factors);

}  // namespace pirkit
