// Polygons as x1, y1, x2, y2 and so on along the last axis. They need not be convex, but their
// edges must not cross.
#pragma once

#include "decompose/families.h"

namespace pirkit {

/// Whether the last axis holds more than the two corners of a box.
inline bool are_polygons(Expr boxes) {
  return boxes.size(-1) > 4 && boxes.size(-1) % 2 == 0;
}

/// The smallest box around each polygon.
Expr bounding_boxes(Expr polygons);

/// Intersection over union, broadcast. It is 0 if either has no area.
Expr polygon_overlap(Expr a, Expr b);

}  // namespace pirkit
