// The ops that lay out anchors, and that turn a network's outputs into boxes.

#include <algorithm>
#include <array>
#include <cmath>

#include "convert/onnx/hooks/detection.h"
#include "passes/decompose/priors.h"

namespace pirkit::onnx {
namespace {

using Reals = std::vector<double>;

/// Aspect ratios that are closer than this are one.

/// The column and the row of each cell of `features` [N, C, H, W], stacked along `axis`.
Term cell_coordinates(Graph& g, Term features, std::int64_t axis, DType dtype) {
  const Term sizes = shape_of(features, 2, 4);
  const Term columns = cast(g.range(0, dim(features, 3)), dtype);
  const Term rows = unsqueeze(cast(g.range(0, dim(features, 2)), dtype), {1});
  return stack({expand(columns, sizes), expand(rows, sizes)}, axis);
}

Term width_and_height(Term features, DType dtype) {
  return cast(features.graph().ints({dim(features, 3), dim(features, 2)}), dtype);
}

/// Boxes [H, W, P, 4] around `centers` [H, W, 2]. `reaches` has P half widths and half heights.
Corners boxes_around(Graph& g, Term centers, const Reals& reaches) {
  const Term reach =
      g.constant(Tensor::from_doubles(centers.dtype(), {std::ssize(reaches) / 2, 2}, reaches));
  const Term center = unsqueeze(centers, {2});
  return {center - reach, center + reach};
}

Results with_variances(Graph& g, const SourceOp& op, Term boxes) {
  const Reals variances = op.reals("variances");
  if (variances.size() != 4) refuse("it has {} variances, not 4", variances.size());
  return {boxes, expand(g.constant(variances, boxes.dtype()), shape_of(boxes))};
}

Results lower_prior_box(Graph& g, const SourceOp& op) {
  const Term features = op["input"];
  const DType dtype = features.dtype();
  const Term image = width_and_height(op["image"], dtype);
  const Reals steps = {op.real("step_w"), op.real("step_h")};
  const Term step = steps[0] == 0 || steps[1] == 0 ? image / width_and_height(features, dtype)
                                                   : g.constant(steps, dtype);
  const Term centers = (cell_coordinates(g, features, 2, dtype) + op.real("offset")) * step;
  const Term boxes =
      boxes_around(g, centers, prior_reaches(op.operation())).joined() / concat({image, image}, 0);
  return with_variances(g, op, op.flag("clip") ? clip(boxes, 0, 1) : boxes);
}

Results lower_anchor_generator(Graph& g, const SourceOp& op) {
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
  const Term features = op["input"];
  const Term step = g.constant(stride, features.dtype());
  const Term centers =
      cell_coordinates(g, features, 2, features.dtype()) * step + (step - 1) * op.real("offset");
  return with_variances(g, op, boxes_around(g, centers, reaches).joined());
}

/// Each of `targets` [N, 4] against each of `priors` [M, 4].
Term encode_boxes(const Corners& priors, Term targets, BoxUnits units) {
  const Corners target = Corners::of(unsqueeze(targets, {1}));
  const Term size = priors.size(units);
  const Term shift = ((target.near + target.far) * 0.5 - (priors.near + size * 0.5)) / size;
  return concat({shift, log(abs(target.size(units) / size))}, -1);
}

Results lower_box_coder(Graph& g, const SourceOp& op) {
  const BoxUnits units = pixels_if(!op.flag("box_normalized"));
  const std::string& code = op.text("code_type");
  Term priors = op["prior_box"];
  Term variance = op["prior_box_var"];
  if (!variance.exists()) {
    const Reals shared = op.reals("variance");
    variance = g.constant(shared.empty() ? Input(1) : Input(shared), priors.dtype());
  }
  if (code == "encode_center_size") {
    return {encode_boxes(Corners::of(priors), op["target_box"], units) / variance};
  }
  if (code != "decode_center_size") refuse("its code type '{}' is unknown", code);
  if (op.integer("axis") != 0) {
    priors = unsqueeze(priors, {1});
    if (variance.rank() == 2) variance = unsqueeze(variance, {1});
  }
  const Terms change = split(op["target_box"] * variance, -1, {2, 2});
  return {decode_boxes(Corners::of(priors), change[0], change[1], units).joined()};
}

Results lower_box_clip(Graph&, const SourceOp& op) {
  const Term info = only_item(op["im_info"]);
  const Term image = flatten(round_half_away(widths_and_heights(info) / narrow(info, 1, 2, 3)));
  const Term boxes = op["input"];
  const Corners clipped = clip_boxes(Corners::of(reshape(boxes, {-1, 4})), image, BoxUnits::Pixels);
  return {reshape(clipped.joined(), shape_of(boxes))};
}

/// What a YOLO head predicts for each anchor of each cell: [N, A, fields, H * W].
struct YoloFields {
  Term shift;
  Term growth;
  Term confidence;
  Term classes;
};

YoloFields yolo_fields(const SourceOp& op, std::int64_t anchors) {
  const std::int64_t classes = op.integer("class_num");
  const Term x = op["x"];
  const bool iou_aware = op.flag("iou_aware");
  const Term head = iou_aware ? narrow(x, 1, anchors, kEnd) : x;
  const Terms fields = split(reshape(head, {0, anchors, 5 + classes, -1}), 2, {2, 2, 1, classes});
  Term confidence = apply("Sigmoid", fields[2]);
  if (iou_aware) {
    const double factor = op.real("iou_aware_factor");
    const Term iou = apply("Sigmoid", reshape(narrow(x, 1, 0, anchors), {0, anchors, 1, -1}));
    confidence = pow(confidence, 1 - factor) * pow(iou, factor);
  }
  return {apply("Sigmoid", fields[0]), fields[1], confidence, apply("Sigmoid", fields[3])};
}

Results lower_yolo_box(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const DType dtype = x.dtype();
  const Ints anchor_sizes = op.ints("anchors");
  const std::int64_t anchors = std::ssize(anchor_sizes) / 2;
  const YoloFields fields = yolo_fields(op, anchors);

  const Term image = unsqueeze(cast(widths_and_heights(op["img_size"]), dtype), {1, 3});
  const Term cell_size = image / unsqueeze(width_and_height(x, dtype), {1});
  const double stretch = op.real("scale_x_y");
  const Term cells = reshape(cell_coordinates(g, x, 0, dtype), {2, -1}) - (stretch - 1) / 2;
  const Term center = (fields.shift * stretch + cells) * cell_size;
  const Term anchor = g.constant(Tensor::from_ints(dtype, {anchors, 2, 1}, anchor_sizes));
  const Term reach = exp(fields.growth) * (anchor / (2 * op.real("downsample_ratio")) * cell_size);

  Corners boxes = {center - reach, center + reach};
  if (op.flag("clip_bbox")) boxes = {maximum(boxes.near, 0), minimum(boxes.far, image - 1)};
  const Term is_faint = fields.confidence < op.real("conf_thresh");
  const auto as_rows = [](Term values) {
    return reshape(transpose(values, {0, 1, 3, 2}), {0, -1, dim(values, 2)});
  };
  return {as_rows(where(is_faint, 0, concat({boxes.near, boxes.far}, 2))),
          as_rows(fields.classes * where(is_faint, 0, fields.confidence))};
}

}  // namespace

HookTable<Lowering> boxes_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"prior_box", lower_prior_box},
      {"anchor_generator", lower_anchor_generator},
      {"box_coder", lower_box_coder},
      {"box_clip", lower_box_clip},
      {"yolo_box", lower_yolo_box},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
