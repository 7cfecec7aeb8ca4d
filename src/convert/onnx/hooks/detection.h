#pragma once

// What the hooks of the detection ops share. A box is x1, y1, x2, y2 along the last axis.

#include <optional>

#include "convert/onnx/hooks/selection.h"

namespace pirkit::onnx {

/// Whether a box's far corner lies inside it, as for whole pixels, which makes its sides 1 longer.
enum class BoxUnits : std::uint8_t { Continuous, Pixels };

inline BoxUnits pixels_if(bool condition) {
  return condition ? BoxUnits::Pixels : BoxUnits::Continuous;
}

/// Boxes as two points, each x, y along the last axis.
struct Corners {
  static Corners of(Term boxes);
  Term joined() const { return concat({near, far}, -1); }
  Term size(BoxUnits units) const;

  Term near;
  Term far;
};

/// Boxes as a tensor for each coordinate, without the last axis.
struct Edges {
  static Edges of(Term boxes);
  Edges transformed(FunctionRef<Term(Term)> change) const;
  /// An inverted box has none.
  Term area(BoxUnits units) const;

  Term left;
  Term top;
  Term right;
  Term bottom;
};

/// Intersection over union, broadcast. As in Paddle, it is NaN for two empty boxes that touch.
Term overlap(const Edges& a, const Edges& b, BoxUnits units);

/// Moves and resizes `anchors`. A `shift` is in anchor sizes, and a `growth` is a logarithm.
Corners decode_boxes(const Corners& anchors, Term shift, Term growth, BoxUnits units);

/// `image` is the width and the height.
Corners clip_boxes(const Corners& boxes, Term image, BoxUnits units);

/// [N, 2] widths and heights, from rows that start with a height and a width.
Term widths_and_heights(Term images);

/// For each of `rows`, the image that it belongs to, given how many each image has. Without
/// `counts` all belong to the first.
Term image_of_each(Term rows, Term counts);

/// How many of `image_of_row` name each of `images` images, as int32.
Term count_by_image(Term image_of_row, Term images);

/// A limit that Paddle turns off with a value below `lowest`.
std::optional<std::int64_t> limit_from(const SourceOp& op, std::string_view name,
                                       std::int64_t lowest = 0);
Term at_most(Term count, std::optional<std::int64_t> limit);

}  // namespace pirkit::onnx
