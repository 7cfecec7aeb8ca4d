// Pooling over regions of interest.
#pragma once

#include "decompose/detection/geometry.h"

namespace pirkit {

/// The operands that these ops have in common.
struct Regions {
  explicit Regions(const OpView& op)
      : features(op.has("boxes_num") ? op["x"] : only_item(op["x"])),
        boxes(op["boxes"]),
        images(image_of_each(boxes, op["boxes_num"])),
        height(op.integer("pooled_height")),
        width(op.integer("pooled_width")),
        scale(op.real("spatial_scale")) {}

  Expr features;
  Expr boxes;
  Expr images;
  std::int64_t height;
  std::int64_t width;
  double scale;
};

}  // namespace pirkit
