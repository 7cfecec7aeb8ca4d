// The ops that lay out anchors, and that turn a network's outputs into boxes.

#include <algorithm>
#include <cmath>

#include "decompose/detection/geometry.h"

namespace pirkit {
namespace {

using Reals = std::vector<double>;

/// Aspect ratios that are closer than this count as equal.
constexpr double kSameRatio = 1e-6;

/// The ratios other than 1, each once.
std::vector<double> oblong_ratios(const OpView& op) {
  std::vector<double> ratios = {1};
  for (const double ratio : op.reals("aspect_ratios")) {
    const auto is_same = [&](double other) { return std::abs(ratio - other) < kSameRatio; };
    if (std::ranges::any_of(ratios, is_same)) continue;
    ratios.push_back(ratio);
    if (op.flag("flip")) ratios.push_back(1 / ratio);
  }
  return {ratios.begin() + 1, ratios.end()};
}

/// Half the width and half the height of each box that a `prior_box` puts around a cell.
std::vector<double> prior_reaches(const OpView& op) {
  const std::vector<double> small = op.reals("min_sizes");
  const std::vector<double> large = op.reals("max_sizes");
  if (!large.empty() && large.size() != small.size()) refuse("its sizes do not pair up");
  const std::vector<double> ratios = oblong_ratios(op);
  const bool large_comes_second = op.flag("min_max_aspect_ratios_order");

  std::vector<double> reaches;
  const auto add = [&](double size, double ratio) {
    reaches.push_back(size * std::sqrt(ratio) / 2);
    reaches.push_back(size / std::sqrt(ratio) / 2);
  };
  for (std::size_t i = 0; i < small.size(); ++i) {
    add(small[i], 1);
    if (!large.empty() && large_comes_second) add(std::sqrt(small[i] * large[i]), 1);
    for (const double ratio : ratios) {
      add(small[i], ratio);
    }
    if (!large.empty() && !large_comes_second) add(std::sqrt(small[i] * large[i]), 1);
  }
  return reaches;
}

/// The column and the row of each cell of `features` [N, C, H, W], stacked along `axis`.
Expr cell_coordinates(Expr features, std::int64_t axis, DType dtype) {
  const Expr sizes = shape_of(features, 2, 4);
  const Expr columns = cast(positions(features, 3), dtype);
  const Expr rows = unsqueeze(cast(positions(features, 2), dtype), {1});
  return stack({expand(columns, sizes), expand(rows, sizes)}, axis);
}

Expr width_and_height(Expr features, DType dtype) {
  return cast(features.builder().ints({dim(features, 3), dim(features, 2)}), dtype);
}

/// Boxes [H, W, P, 4] around `centers` [H, W, 2]. `reaches` has P half widths and half heights.
Corners boxes_around(ExprBuilder& b, Expr centers, const Reals& reaches) {
  const Expr reach =
      b.constant(Tensor::from_doubles(centers.dtype(), {std::ssize(reaches) / 2, 2}, reaches));
  const Expr center = unsqueeze(centers, {2});
  return {center - reach, center + reach};
}

Exprs with_variances(ExprBuilder& b, const OpView& op, Expr boxes) {
  const Reals variances = op.reals("variances");
  if (variances.size() != 4) refuse("it has {} variances, not 4", variances.size());
  return {boxes, expand(b.constant(variances, boxes.dtype()), shape_of(boxes))};
}

Exprs decompose_prior_box(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr features = op["input"];
  const DType dtype = features.dtype();
  const Expr image = width_and_height(op["image"], dtype);
  const Reals steps = {op.real("step_w"), op.real("step_h")};
  const Expr step = steps[0] == 0 || steps[1] == 0 ? image / width_and_height(features, dtype)
                                                   : b.constant(steps, dtype);
  const Expr centers = (cell_coordinates(features, 2, dtype) + op.real("offset")) * step;
  const Expr boxes =
      boxes_around(b, centers, prior_reaches(op)).joined() / concat({image, image}, 0);
  return with_variances(b, op, op.flag("clip") ? clip(boxes, 0, 1) : boxes);
}

Exprs decompose_anchor_generator(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Reals stride = op.reals("stride");
  if (stride.size() != 2) refuse("it has {} strides, not 2", stride.size());
  Reals reaches;
  for (const double ratio : op.reals("aspect_ratios")) {
    const double width = std::round(std::sqrt(stride[0] * stride[1] / ratio));
    const double height = std::round(static_cast<float>(width * ratio));
    for (const double size : op.reals("anchor_sizes")) {
      reaches.push_back((size / stride[0] * width - 1) / 2);
      reaches.push_back((size / stride[1] * height - 1) / 2);
    }
  }
  const Expr features = op["input"];
  const Expr step = b.constant(stride, features.dtype());
  const Expr centers =
      cell_coordinates(features, 2, features.dtype()) * step + (step - 1) * op.real("offset");
  return with_variances(b, op, boxes_around(b, centers, reaches).joined());
}

/// Each of `targets` [N, 4] against each of `priors` [M, 4].
Expr encode_boxes(const Corners& priors, Expr targets, BoxUnits units) {
  const Corners target = Corners::of(unsqueeze(targets, {1}));
  const Expr size = priors.size(units);
  const Expr shift = ((target.near + target.far) * 0.5 - (priors.near + size * 0.5)) / size;
  return concat({shift, log(abs(target.size(units) / size))}, -1);
}

Exprs decompose_box_coder(const OpView& op) {
  ExprBuilder& b = op.builder();
  const BoxUnits units = pixels_if(!op.flag("box_normalized"));
  const std::string& code = op.text("code_type");
  Expr priors = op["prior_box"];
  Expr variance = op["prior_box_var"];
  if (!variance.exists()) {
    const Reals shared = op.reals("variance");
    variance = b.constant(shared.empty() ? Input(1) : Input(shared), priors.dtype());
  }
  if (code == "encode_center_size") {
    return {encode_boxes(Corners::of(priors), op["target_box"], units) / variance};
  }
  if (code != "decode_center_size") refuse("its code type '{}' is unknown", code);
  if (op.integer("axis") != 0) {
    priors = unsqueeze(priors, {1});
    if (variance.rank() == 2) variance = unsqueeze(variance, {1});
  }
  const Exprs change = split(op["target_box"] * variance, -1, {2, 2});
  return {decode_boxes(Corners::of(priors), change[0], change[1], units).joined()};
}

Exprs decompose_box_clip(const OpView& op) {
  const Expr info = only_item(op["im_info"]);
  const Expr image = flatten(round_half_away(widths_and_heights(info) / narrow(info, 1, 2, 3)));
  const Expr boxes = op["input"];
  const Corners clipped = clip_boxes(Corners::of(reshape(boxes, {-1, 4})), image, BoxUnits::Pixels);
  return {reshape(clipped.joined(), shape_of(boxes))};
}

/// What a YOLO head predicts for each anchor of each cell: [N, A, fields, H * W].
struct YoloFields {
  Expr shift;
  Expr growth;
  Expr confidence;
  Expr classes;
};

YoloFields yolo_fields(const OpView& op, std::int64_t anchors) {
  const std::int64_t classes = op.integer("class_num");
  const Expr x = op["x"];
  const bool iou_aware = op.flag("iou_aware");
  const Expr head = iou_aware ? narrow(x, 1, anchors, kEnd) : x;
  const Exprs fields = split(reshape(head, {0, anchors, 5 + classes, -1}), 2, {2, 2, 1, classes});
  Expr confidence = apply("sigmoid", fields[2]);
  if (iou_aware) {
    const double factor = op.real("iou_aware_factor");
    const Expr iou = apply("sigmoid", reshape(narrow(x, 1, 0, anchors), {0, anchors, 1, -1}));
    confidence = pow(confidence, 1 - factor) * pow(iou, factor);
  }
  return {apply("sigmoid", fields[0]), fields[1], confidence, apply("sigmoid", fields[3])};
}

Exprs decompose_yolo_box(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr x = op["x"];
  const DType dtype = x.dtype();
  const Ints anchor_sizes = op.ints("anchors");
  const std::int64_t anchors = std::ssize(anchor_sizes) / 2;
  const YoloFields fields = yolo_fields(op, anchors);

  const Expr image = unsqueeze(cast(widths_and_heights(op["img_size"]), dtype), {1, 3});
  const Expr cell_size = image / unsqueeze(width_and_height(x, dtype), {1});
  const double stretch = op.real("scale_x_y");
  const Expr cells = reshape(cell_coordinates(x, 0, dtype), {2, -1}) - (stretch - 1) / 2;
  const Expr center = (fields.shift * stretch + cells) * cell_size;
  const Expr anchor = b.constant(Tensor::from_ints(dtype, {anchors, 2, 1}, anchor_sizes));
  const Expr reach = exp(fields.growth) * (anchor / (2 * op.real("downsample_ratio")) * cell_size);

  Corners boxes = {center - reach, center + reach};
  if (op.flag("clip_bbox")) boxes = {maximum(boxes.near, 0), minimum(boxes.far, image - 1)};
  const Expr is_faint = fields.confidence < op.real("conf_thresh");
  const auto as_rows = [](Expr values) {
    return reshape(transpose(values, {0, 1, 3, 2}), {0, -1, dim(values, 2)});
  };
  return {as_rows(where(is_faint, 0, concat({boxes.near, boxes.far}, 2))),
          as_rows(fields.classes * where(is_faint, 0, fields.confidence))};
}

}  // namespace

RewriteTable boxes_decompositions() {
  return {
      {"prior_box", decompose_prior_box}, {"anchor_generator", decompose_anchor_generator},
      {"box_coder", decompose_box_coder}, {"box_clip", decompose_box_clip},
      {"yolo_box", decompose_yolo_box},
  };
}

}  // namespace pirkit
