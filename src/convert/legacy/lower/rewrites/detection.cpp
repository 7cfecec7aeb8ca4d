// Detection ops, in the forms that the runtimes compute as Paddle does.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "convert/legacy/lower/forms.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/priors.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// The last operand says how many boxes each image has, and Paddle 3 takes it in either width.
Values box_counts_as_int32(OpBuilder& b, Operation& op) {
  std::vector<Value*> operands = op.operands().to_vector();
  if (!operands.back() || operands.back()->dtype() == DType::I32) return {};
  operands.back() = Expr(b, operands.back()).cast(DType::I32);
  return remake(b, op, operands);
}

/// Version 1 of the op is version 2 with a mask of ones.
Values with_mask(OpBuilder& b, Operation& op) {
  if (op.operand(3)) return {};
  const Expr offset(b, op.operand(1));
  std::vector<Expr> sizes = offset.sizes();
  sizes.at(1) = floor_divide(offset.size(1), size_literal(b, 2));
  return remake(b, op, {op.operand(0), offset, op.operand(2), offset.constant(1).expand(sizes)});
}

Values one_image_only(OpBuilder& b, Operation& op) {
  if (Expr(b, op.operand(0)).dim(0) != 1) refuse("OpenVINO takes every box from the first image");
  return {};
}

/// Paddle-Lite takes the height of the grid for its width too, which stretches every box sideways.
Values boxes_of_an_oblong_grid(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (is_settled(op) || (x.dim(2) == x.dim(3) && x.dim(2) != kDynamic)) return {};
  const Values found = settled(remake_on(x, op, {{"clip_bbox", false}}));
  const Expr ratio = (x.size(2).cast(x.dtype()) / x.size(3).cast(x.dtype())).reshape(Ints{1});
  const Expr one = ratio.filled(1);
  const Expr boxes = Expr(b, found[0]) * concat({ratio, one, ratio, one}, 0);
  if (!op.attr("clip_bbox").as_bool()) return {boxes, found[1]};

  const Expr image = Expr(b, op.operand(1)).cast(x.dtype());
  const Expr corner = image.apply("flip", {{"axis", Ints{1}}}).unsqueeze({1}) - 1.0;
  const Expr starts = maximum(boxes.slice(2, 0, 2), x.constant(0));
  return {concat({starts, minimum(boxes.slice(2, 2, 4), corner)}, 2), found[1]};
}

Values offsets_for_each_group(OpBuilder&, Operation& op) {
  if (op.attr("groups") != op.attr("deformable_groups")) {
    refuse("Paddle-Lite needs as many groups of offsets as of channels");
  }
  return {};
}

Expr floats(OpBuilder& b, const Ints& dims, const std::vector<double>& values) {
  return {b, b.constant(Tensor::from_doubles(DType::F32, dims, values))};
}

/// Paddle-Lite cuts the sizes down to whole numbers. OpenVINO wants a static image, one step for
/// both axes, and boxes in the middle of their cells.
Values priors_as_arithmetic(OpBuilder& b, Operation& op) {
  const Expr features(b, op.operand(0));
  const Expr image(b, op.operand(1));
  const std::vector<double> variances = op.attr("variances").as_doubles();
  if (variances.size() != 4) refuse("it has {} variances, not 4", variances.size());
  const std::vector<double> reaches = prior_reaches(op);
  const Expr pairs = floats(b, {std::ssize(reaches) / 2, 2}, reaches);
  const std::vector<Expr> sizes = {features.size(2), features.size(3), pairs.size(0),
                                   size_literal(b, 1)};
  const bool has_steps = op.attr("step_w").as_double() != 0 && op.attr("step_h").as_double() != 0;

  const auto edges = [&](std::int64_t axis, double side) {
    const Expr length = image.size(axis).cast(DType::F32);
    const Expr step = has_steps ? length.constant(op.attr(axis == 3 ? "step_w" : "step_h"))
                                : length / features.size(axis).cast(DType::F32);
    const Expr cells = iota(features.size(axis)).cast(DType::F32).along(axis - 2, 4);
    const Expr centres = (cells + op.attr("offset").as_double()) * step;
    return ((centres + pairs.slice(1, 3 - axis, 4 - axis) * side) / length).expand(sizes);
  };
  Expr boxes = concat({edges(3, -1), edges(2, -1), edges(3, 1), edges(2, 1)}, 3);
  if (op.attr("clip").as_bool()) boxes = boxes.apply("clip", {{"min", 0.0}, {"max", 1.0}});
  return {boxes, floats(b, {4}, variances).expand(boxes.sizes())};
}

/// The least number above it that no runtime takes for 0.
void raise_threshold(Operation& op, std::string_view name) {
  float raised = std::nextafter(static_cast<float>(op.attr(name).as_double()), HUGE_VALF);
  if (std::fpclassify(raised) == FP_SUBNORMAL) raised = std::numeric_limits<float>::min();
  op.set_attr(name, op.context().attribute(raised));
}

/// OpenVINO compares with `>=` where Paddle has `>`, for both the score and the overlap.
Values thresholds_raised(OpBuilder& /*b*/, Operation& op) {
  raise_threshold(op, "score_threshold");
  // Only an overlap threshold above a half adapts.
  const bool would_adapt =
      op.attr("nms_threshold").as_double() == 0.5 && op.attr("nms_eta").as_double() < 1;
  if (!would_adapt) raise_threshold(op, "nms_threshold");
  return {};
}

/// An image without proposals gets a box of zeros with a score of zero. Paddle-Lite clears only the
/// first coordinate of that box.
Values placeholder_proposal_cleared(OpBuilder& b, Operation& op) {
  if (is_settled(op)) return {};
  Values found = settled(remake(b, op, op.operands().to_vector()));
  const Expr boxes(b, found[0]);
  const Expr evidence = boxes.slice(1, 0, 1).apply("abs") + Expr(b, found[1]).apply("abs");
  found[0] = boxes * (evidence > 0.0).cast(boxes.dtype());
  return found;
}

/// OpenVINO gives an image without proposals no box at all.
Values placeholder_proposal_added(OpBuilder& b, Operation& op) {
  if (is_settled(op)) return {};
  if (op.attr("pre_nms_top_n").as_int() <= 0 || op.attr("post_nms_top_n").as_int() <= 0) {
    refuse("OpenVINO needs a limit on the number of proposals");
  }
  const Values found = settled(remake(b, op, op.operands().to_vector()));
  const Expr found_counts(b, found[2]);
  const Expr counts = maximum(found_counts, found_counts.constant(1));
  const Expr ends = counts.apply("cumsum", {{"axis", 0}});
  const Expr rows = iota(counts.reduce("sum", {}, false).cast(DType::I32));
  const auto placeholders_before = [&](Expr row) {
    const Expr is_past = row.unsqueeze({1}).with("greater_equal", {ends}).cast(DType::I32);
    return (is_past * (counts - found_counts)).reduce("sum", {1}, false).cast(DType::I32);
  };
  const Expr before = placeholders_before(rows);
  const Expr is_found = 1.0 - (placeholders_before(rows + 1.0) - before);
  const auto filled_in = [&](Value* value, std::int64_t width) {
    const Expr zeros(b, b.full(value->dtype(), {1, width}, 0));
    return concat({zeros, Expr(b, value)}, 0).gather(0, (rows - before + 1.0) * is_found);
  };
  return {filled_in(found[0], 4), filled_in(found[1], 1), counts};
}

Values rectangles_only(OpBuilder& b, Operation& op) {
  const std::int64_t count = Expr(b, op.operand(0)).dim(-1);
  if (count != 4 && count != kDynamic) {
    refuse("boxes have {} coordinates, and the runtime suppresses only rectangles", count);
  }
  return {};
}

}  // namespace

HookTable<Rewrite> detection_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"box_counts_as_int32", box_counts_as_int32},
      {"with_mask", with_mask},
      {"one_image_only", one_image_only},
      {"boxes_of_an_oblong_grid", boxes_of_an_oblong_grid},
      {"offsets_for_each_group", offsets_for_each_group},
      {"priors_as_arithmetic", priors_as_arithmetic},
      {"thresholds_raised", thresholds_raised},
      {"placeholder_proposal_cleared", placeholder_proposal_cleared},
      {"placeholder_proposal_added", placeholder_proposal_added},
      {"rectangles_only", rectangles_only},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
