#pragma once

// What the hooks of the detection ops share. A box is x1, y1, x2, y2 along the last axis.

#include <optional>

#include "decompose/detection/selection.h"

namespace pirkit {

/// Whether a box's far corner lies inside it, as for whole pixels, which makes its sides 1 longer.
enum class BoxUnits : std::uint8_t { Continuous, Pixels };

inline BoxUnits pixels_if(bool condition) {
  return condition ? BoxUnits::Pixels : BoxUnits::Continuous;
}

/// Boxes as two points, each x, y along the last axis.
struct Corners {
  static Corners of(Expr boxes);
  Expr joined() const { return concat({near, far}, -1); }
  Expr size(BoxUnits units) const;

  Expr near;
  Expr far;
};

/// Boxes as a tensor for each coordinate, without the last axis.
struct Edges {
  static Edges of(Expr boxes);
  Edges transformed(FunctionRef<Expr(Expr)> change) const;
  /// It is 0 for an inverted box.
  Expr area(BoxUnits units) const;

  Expr left;
  Expr top;
  Expr right;
  Expr bottom;
};

/// Intersection over union, broadcast. As in Paddle, it is NaN for two empty boxes that touch.
Expr overlap(const Edges& a, const Edges& b, BoxUnits units);

/// Moves and resizes `anchors`. A `shift` is in anchor sizes, and a `growth` is a logarithm.
Corners decode_boxes(const Corners& anchors, Expr shift, Expr growth, BoxUnits units);

/// `image` is the width and the height.
Corners clip_boxes(const Corners& boxes, Expr image, BoxUnits units);

/// [N, 2] widths and heights, from rows that start with a height and a width.
Expr widths_and_heights(Expr images);

/// For each of `rows`, the image that it belongs to, given how many each image has. Without
/// `counts` all belong to the first.
Expr image_of_each(Expr rows, Expr counts);

/// How many of `image_of_row` name each of `images` images, as int32.
Expr count_by_image(Expr image_of_row, Expr images);

/// A limit that Paddle turns off with a value below `lowest`.
std::optional<std::int64_t> limit_from(const OpView& op, std::string_view name,
                                       std::int64_t lowest = 0);
Expr at_most(Expr count, std::optional<std::int64_t> limit);

}  // namespace pirkit
