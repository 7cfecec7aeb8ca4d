#include "convert/onnx/hooks/detection.h"

namespace pirkit::onnx {
namespace {

Term side(Term from, Term to, BoxUnits units) {
  return units == BoxUnits::Pixels ? to - from + 1 : to - from;
}

Term last_inside(Term end, BoxUnits units) {
  return units == BoxUnits::Pixels ? end - 1 : end;
}

void check_are_boxes(Term boxes) {
  if (boxes.size(-1) != 4 && boxes.size(-1) != kDynamic) {
    refuse("boxes have {} coordinates, and only rectangles can be exported", boxes.size(-1));
  }
}

}  // namespace

Corners Corners::of(Term boxes) {
  check_are_boxes(boxes);
  const Terms points = split(boxes, -1, {2, 2});
  return {points[0], points[1]};
}

Term Corners::size(BoxUnits units) const {
  return side(near, far, units);
}

Edges Edges::of(Term boxes) {
  check_are_boxes(boxes);
  return {gather(boxes, 0, -1), gather(boxes, 1, -1), gather(boxes, 2, -1), gather(boxes, 3, -1)};
}

Edges Edges::transformed(FunctionRef<Term(Term)> change) const {
  return {change(left), change(top), change(right), change(bottom)};
}

Term Edges::area(BoxUnits units) const {
  return where(right < left || bottom < top, 0,
               side(left, right, units) * side(top, bottom, units));
}

Term overlap(const Edges& a, const Edges& b, BoxUnits units) {
  const Term apart = b.left > a.right || b.right < a.left || b.top > a.bottom || b.bottom < a.top;
  const Term shared = side(maximum(a.left, b.left), minimum(a.right, b.right), units) *
                      side(maximum(a.top, b.top), minimum(a.bottom, b.bottom), units);
  return where(apart, 0, shared / (a.area(units) + b.area(units) - shared));
}

Corners decode_boxes(const Corners& anchors, Term shift, Term growth, BoxUnits units) {
  const Term size = anchors.size(units);
  const Term half_size = size * 0.5;
  const Term center = shift * size + (anchors.near + half_size);
  const Term reach = exp(growth) * half_size;
  return {center - reach, last_inside(center + reach, units)};
}

Corners clip_boxes(const Corners& boxes, Term image, BoxUnits units) {
  const Term last = last_inside(image, units);
  return {maximum(minimum(boxes.near, last), 0), maximum(minimum(boxes.far, last), 0)};
}

Term widths_and_heights(Term images) {
  return gather(images, Ints{1, 0}, 1);
}

Term image_of_each(Term rows, Term counts) {
  Graph& g = rows.graph();
  if (!counts.exists() || counts.dims() == Ints{1}) return g.full({dim(rows, 0)}, 0, DType::I64);
  const Term ends = cumsum(cast(flatten(counts), DType::I64), 0);
  return count_true(unsqueeze(g.range(1, dim(rows, 0) + 1), {1}) > ends);
}

Term count_by_image(Term image_of_row, Term images) {
  if (images.integer() == 1) return cast(shape_of(image_of_row), DType::I32);
  const Term each_image = unsqueeze(images.graph().range(0, images), {1});
  return cast(count_true(each_image == image_of_row), DType::I32);
}

std::optional<std::int64_t> limit_from(const SourceOp& op, std::string_view name,
                                       std::int64_t lowest) {
  const std::int64_t limit = op.integer(name);
  return limit >= lowest ? std::optional(limit) : std::nullopt;
}

Term at_most(Term count, std::optional<std::int64_t> limit) {
  return limit ? minimum(count, *limit) : count;
}

}  // namespace pirkit::onnx
