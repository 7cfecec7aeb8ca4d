#include "decompose/detection/polygons.h"

#include "decompose/detection/greedy_suppression.h"

namespace pirkit {
namespace {

/// An intersection below this fraction of the smaller polygon's area counts as a rounding error.
constexpr double kLeastShare = 1e-5;

/// The edges of polygons along the last axis, each from one point to the next.
struct Outline {
  /// Relative to the first point of `origin`, so that few digits cancel.
  Outline(Expr polygons, Expr origin) {
    const auto coordinates = [&](int which) {
      return narrow(polygons, -1, which, kEnd, 2) - narrow(origin, -1, which, which + 1);
    };
    const auto following = [](Expr all) {
      return concat({narrow(all, -1, 1, kEnd), narrow(all, -1, 0, 1)}, -1);
    };
    x = coordinates(0);
    y = coordinates(1);
    run = following(x) - x;
    rise = following(y) - y;
  }

  Expr area() const { return abs(reduce_sum(run * (y + rise * 0.5), {-1})); }
  Expr left() const { return x + minimum(run, 0); }
  Expr right() const { return x + maximum(run, 0); }
  /// Where each edge is at this x; at its nearer end if it does not get there.
  Expr height_at(Expr place) const {
    return y + rise * clip((place - x) / where(run == 0, 1, run), 0, 1);
  }
  void add_axis(std::int64_t axis) {
    for (Expr* part : {&x, &y, &run, &rise}) {
      *part = unsqueeze(*part, {axis});
    }
  }

  Expr x;
  Expr y;
  Expr run;
  Expr rise;
};

/// A polygon is the signed sum of the regions below its edges. So the intersection of two is a sum
/// over the pairs of edges. After terms cancel, each pair contributes the area between its two
/// edges.
Expr intersection_area(Outline a, Outline b) {
  a.add_axis(-1);
  b.add_axis(-2);
  const Expr from = maximum(a.left(), b.left());
  const Expr to = minimum(a.right(), b.right());
  const Expr first = a.height_at(from) - b.height_at(from);
  const Expr last = a.height_at(to) - b.height_at(to);
  const Expr sum = abs(first) + abs(last);
  // Edges that cross enclose two triangles, and others a trapezium.
  const Expr crosses = first * last < 0;
  const Expr heights = where(crosses, (first * first + last * last) / where(crosses, sum, 1), sum);
  const Expr sign = apply("sign", a.run) * apply("sign", b.run);
  return abs(reduce_sum(sign * maximum(to - from, 0) * heights, {-2, -1})) * 0.25;
}

/// The corners of rectangles that are given as x, y, width, height and angle, in these columns.
Expr corners_of(Expr boxes, const Ints& columns) {
  const auto column = [&](std::size_t i) { return narrow(boxes, -1, columns[i], columns[i] + 1); };
  const Expr across = column(2) * std::vector{-0.5, 0.5, 0.5, -0.5};
  const Expr along = column(3) * std::vector{-0.5, -0.5, 0.5, 0.5};
  const Expr cosine = apply("cos", column(4));
  const Expr sine = apply("sin", column(4));
  const Expr points = stack(
      {column(0) + (across * cosine - along * sine), column(1) + (across * sine + along * cosine)},
      -1);
  return merge_axes(points, boxes.rank() - 1, boxes.rank() + 1);
}

/// PaddleDetection's boxes. One with a side below a hundredth overlaps nothing.
Expr corners_of_rotated(Expr boxes) {
  if (boxes.size(-1) != 5 && boxes.size(-1) != kDynamic) refuse("a rotated box has 5 numbers");
  const Expr is_thin = reduce_min(narrow(boxes, -1, 2, 4), {-1}, true) < 0.01;
  return where(is_thin, 0, corners_of(boxes, {0, 1, 2, 3, 4}));
}

Exprs decompose_rotated_overlap(const OpView& op) {
  const Expr first = corners_of_rotated(op["rbox1"]);
  const Expr second = corners_of_rotated(op["rbox2"]);
  return {polygon_overlap(op.is("custom_op.rbox_iou") ? unsqueeze(first, {1}) : first, second)};
}

/// The positions of those that are kept, of polygons that are sorted best first.
Expr kept_polygons(Expr polygons, double threshold) {
  const Expr all = polygons.builder().full({1, dim(polygons, 0)}, 1, DType::Bool);
  return positions_of(suppress(unsqueeze(polygons, {0}), all, {.threshold = threshold}));
}

Exprs decompose_rotated_suppression(const OpView& op) {
  const Expr order = largest(op["scores"], dim(op["scores"], 0)).indices;
  const Expr sorted = gather(corners_of_rotated(op["boxes"]), order);
  return {gather(order, kept_polygons(sorted, op.real("threshold")))};
}

/// Paddle3D's boxes are x, y, z, three sides and an angle, and overlap as they are seen from above.
/// It leaves the end of the first result unset, which is zeros here.
Exprs decompose_suppression_from_above(const OpView& op) {
  Expr boxes = op["boxes"];
  if (boxes.rank() != 2 || boxes.size(1) < 7) refuse("a box has 7 numbers");
  if (op.is("custom_op.nms_normal_gpu"))
    boxes = pad(narrow(boxes, 1, 0, 6), Ints{0, 0}, Ints{0, 1});
  const Expr kept =
      kept_polygons(corners_of(boxes, {0, 1, 3, 4, 6}), op.real("nms_overlap_thresh"));
  return {pad(kept, Ints{0}, {dim(boxes, 0) - dim(kept, 0)}), shape_of(kept)};
}

}  // namespace

Expr bounding_boxes(Expr polygons) {
  const Expr points = reshape(polygons, {shape_of(polygons, 0, -1), polygons.size(-1) / 2, 2});
  return concat({reduce_min(points, {-2}), reduce_max(points, {-2})}, -1);
}

Expr polygon_overlap(Expr a, Expr b) {
  const Outline first(a, a);
  const Outline second(b, a);
  const Expr shared = intersection_area(first, second);
  const Expr smaller = minimum(first.area(), second.area());
  const Expr overlaps = shared > smaller * kLeastShare && smaller > 0;
  return where(overlaps, shared / where(overlaps, first.area() + second.area() - shared, 1), 0);
}

RewriteTable polygons_decompositions() {
  return {
      {"rotated_overlap", decompose_rotated_overlap},
      {"rotated_suppression", decompose_rotated_suppression},
      {"suppression_from_above", decompose_suppression_from_above},
  };
}

}  // namespace pirkit
