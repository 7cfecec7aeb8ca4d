#pragma once

// The boxes of a diagram, grouped by the layers that made their ops.

#include "model/view/diagram.h"

namespace pirkit::view {

/// No layer has more parts than this.
inline constexpr std::size_t kMostParts = 32;

/// A layer of the model, an op with regions, a stretch of ops, or one box, which has no parts.
struct Layer {
  std::string title;
  Span span;
  std::vector<Layer> parts;
};

/// Paddle 3 notes the layers in each op's `struct_name`. Ops without one, and a layer with too many
/// parts, are divided into stretches where the fewest values pass.
Layer layers_of(const Diagram& diagram);

}  // namespace pirkit::view
