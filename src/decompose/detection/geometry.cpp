#include "decompose/detection/geometry.h"

namespace pirkit {
namespace {

Expr side(Expr from, Expr to, BoxUnits units) {
  return units == BoxUnits::Pixels ? to - from + 1 : to - from;
}

Expr last_inside(Expr end, BoxUnits units) {
  return units == BoxUnits::Pixels ? end - 1 : end;
}

void check_are_boxes(Expr boxes) {
  if (boxes.size(-1) != 4 && boxes.size(-1) != kDynamic) {
    refuse("boxes have {} coordinates, and only rectangles are supported", boxes.size(-1));
  }
}

}  // namespace

Corners Corners::of(Expr boxes) {
  check_are_boxes(boxes);
  const Exprs points = split(boxes, -1, {2, 2});
  return {points[0], points[1]};
}

Expr Corners::size(BoxUnits units) const {
  return side(near, far, units);
}

Edges Edges::of(Expr boxes) {
  check_are_boxes(boxes);
  return {gather(boxes, 0, -1), gather(boxes, 1, -1), gather(boxes, 2, -1), gather(boxes, 3, -1)};
}

Edges Edges::transformed(FunctionRef<Expr(Expr)> change) const {
  return {change(left), change(top), change(right), change(bottom)};
}

Expr Edges::area(BoxUnits units) const {
  return where(right < left || bottom < top, 0,
               side(left, right, units) * side(top, bottom, units));
}

Expr overlap(const Edges& a, const Edges& b, BoxUnits units) {
  const Expr apart = b.left > a.right || b.right < a.left || b.top > a.bottom || b.bottom < a.top;
  const Expr shared = side(maximum(a.left, b.left), minimum(a.right, b.right), units) *
                      side(maximum(a.top, b.top), minimum(a.bottom, b.bottom), units);
  return where(apart, 0, shared / (a.area(units) + b.area(units) - shared));
}

Corners decode_boxes(const Corners& anchors, Expr shift, Expr growth, BoxUnits units) {
  const Expr size = anchors.size(units);
  const Expr half_size = size * 0.5;
  const Expr center = shift * size + (anchors.near + half_size);
  const Expr reach = exp(growth) * half_size;
  return {center - reach, last_inside(center + reach, units)};
}

Corners clip_boxes(const Corners& boxes, Expr image, BoxUnits units) {
  const Expr last = last_inside(image, units);
  return {maximum(minimum(boxes.near, last), 0), maximum(minimum(boxes.far, last), 0)};
}

Expr widths_and_heights(Expr images) {
  return gather(images, Ints{1, 0}, 1);
}

Expr image_of_each(Expr rows, Expr counts) {
  ExprBuilder& b = rows.builder();
  if (!counts.exists() || counts.dims() == Ints{1})
    return b.full({dim(rows, 0)}, 0, b.index_dtype());
  const Expr ends = cumsum(to_index(flatten(counts)), 0);
  return count_true(unsqueeze(b.range(1, dim(rows, 0) + 1), {1}) > ends);
}

Expr count_by_image(Expr image_of_row, Expr images) {
  if (images.integer() == 1) return cast(shape_of(image_of_row), DType::I32);
  const Expr each_image = unsqueeze(images.builder().range(0, images), {1});
  // Some runtimes fail on the sum of an empty tensor, so a row is added that belongs to no image.
  const Expr none = images.builder().full({1}, -1, image_of_row.dtype());
  return cast(count_true(each_image == concat({image_of_row, none}, 0)), DType::I32);
}

std::optional<std::int64_t> limit_from(const OpView& op, std::string_view name,
                                       std::int64_t lowest) {
  const std::int64_t limit = op.integer(name);
  return limit >= lowest ? std::optional(limit) : std::nullopt;
}

Expr at_most(Expr count, std::optional<std::int64_t> limit) {
  return limit ? minimum(count, *limit) : count;
}

}  // namespace pirkit
