// Detection ops that Paddle 3 lacks, or has only in later forms.

#include <array>
#include <cmath>

#include "decompose/detection/geometry.h"
#include "import/legacy/raise/hooks.h"
#include "import/legacy/raise/pieces.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// The rows of detections, and how many of them each image has.
struct Detections {
  Value* rows;
  Value* counts;
};

/// Where nothing is detected, the first version gives [[-1]].
Detections mark_if_empty(OpBuilder& b, Detections found) {
  const DType dtype = found.rows->dtype();
  Value* is_empty = b.value("equal", {b.value("numel", {found.rows}), b.scalar(DType::I64, 0)});
  const std::array types = {b.context().tensor_type(dtype, {kDynamic, kDynamic}),
                            b.context().tensor_type(DType::I32, {kDynamic})};
  Operation& choice = b.create("pd_op.if", {is_empty}, types, {}, 2);
  OpBuilder branch = b;
  branch.set_insertion_at_end(choice.body(0));
  branch.yield({branch.full(dtype, {1, 1}, -1), branch.full(DType::I32, {1}, 1)});
  branch.set_insertion_at_end(choice.body(1));
  branch.yield({branch.value("assign", {found.rows}), branch.value("assign", {found.counts})});
  return {choice.result(0), choice.result(1)};
}

void multiclass_nms(LegacyOp& op) {
  OpBuilder& b = op.builder();
  std::vector<Setting> settings;
  for (const AttrDef& attr : op.rule().def->attributes) {
    settings.push_back({attr.name, op.attr(attr.name)});
  }
  const Operation& nms =
      b.op("multiclass_nms3", {op.input("BBoxes"), op.input("Scores")}, settings);
  Detections found = {nms.result(0), nms.result(2)};
  if (!op.has_output("Index")) found = mark_if_empty(b, found);
  op.set_output("Index", nms.result(1));
  op.set_output("Out", with_lengths(op.wrap(found.rows), op.wrap(found.counts)));
}

/// The first version measures boxes against `min_size` at the image's original scale. Up to a size
/// of 1 that makes no difference.
void generate_proposals(LegacyOp& op) {
  if (op.attr("min_size").as_double() > 1) refuse("it drops small boxes by the image's scale");
  op.give_operand("im_shape", narrow(op["ImInfo"], -1, 0, 2).value());
  op.give_attr("pixel_offset", true);
  const Operation& proposals = op.apply();
  // Later ops tell the images apart by a LoD, where their successors take the counts.
  Value* counts = proposals.result(2);
  counts->set_type(op.context().tensor_type(DType::I32, {kDynamic}));
  op.set_output("RpnRois", with_lengths(op.wrap(proposals.result(0)), op.wrap(counts)));
  op.set_output("RpnRoiProbs", with_lengths(op.wrap(proposals.result(1)), op.wrap(counts)));
}

/// Of each box in `X` with each in `Y`.
void iou_similarity(LegacyOp& op) {
  const BoxUnits units = pixels_if(!op.attr("box_normalized").as_bool());
  const auto area = [](Expr sides) { return reduce("prod", sides, {-1}); };
  const Corners x = Corners::of(unsqueeze(op["X"], {1}));
  const Corners y = Corners::of(op["Y"]);
  const Corners inner = {maximum(x.near, y.near), minimum(x.far, y.far)};
  const Expr common = area(apply("relu", inner.size(units)));
  op.set_output("Out", common / (area(x.size(units)) + area(y.size(units)) - common + 1e-10));
}

/// For each size and ratio, a grid of `density` by `density` boxes around the centre of a cell.
struct DensePriors {
  explicit DensePriors(LegacyOp& op) {
    const std::vector<double> sizes = op.attr("fixed_sizes").as_doubles();
    const Ints given = op.attr("densities").as_ints();
    if (sizes.size() != given.size()) refuse("its sizes and densities differ in number");
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      for (const double ratio : op.attr("fixed_ratios").as_doubles()) {
        add_grid(given[i], sizes[i] * std::sqrt(ratio), sizes[i] / std::sqrt(ratio));
      }
    }
    if (densities.empty()) refuse("it has no boxes");
  }

  void add_grid(std::int64_t density, double width, double height) {
    constexpr std::int64_t kMostPriors = 1024;
    if (density < 1 || density > kMostPriors ||
        std::ssize(densities) + density * density > kMostPriors) {
      refuse("a density of {} is outside the limit of {} priors a cell", density, kMostPriors);
    }
    for (std::int64_t row = 0; row < density; ++row) {
      for (std::int64_t column = 0; column < density; ++column) {
        densities.push_back(static_cast<double>(density));
        places.insert(places.end(),
                      {static_cast<double>(column) + 0.5, static_cast<double>(row) + 0.5});
        half_sides.insert(half_sides.end(), {width / 2, height / 2});
      }
    }
  }

  // For each prior.
  std::vector<double> densities;
  std::vector<double> places;
  std::vector<double> half_sides;
};

/// [height, width, 1, 2]: the column and the row of each cell.
Expr cell_numbers(Expr width_and_height) {
  ExprBuilder& b = width_and_height.builder();
  const Exprs lines = {b.range(0, gather(width_and_height, 1)),
                       b.range(0, gather(width_and_height, 0))};
  const Exprs grid = b.parts(apply("meshgrid", b.list(lines)));
  return unsqueeze(stack({grid[1], grid[0]}, 2), {2});
}

void density_prior_box(LegacyOp& op) {
  ExprBuilder& b = op.translator().formulas();
  const DensePriors priors(op);
  const auto by_prior = [&](const std::vector<double>& values, std::int64_t width) {
    return b.constant(
        Tensor::from_doubles(DType::F32, {std::ssize(priors.densities), width}, values));
  };
  const Expr cells = cast(sizes_along(op["Input"], {3, 2}), DType::F32);
  const Expr image = cast(sizes_along(op["Image"], {3, 2}), DType::F32);
  const std::vector<double> given = {op.real("step_w"), op.real("step_h")};
  const Expr steps = given[0] == 0 || given[1] == 0 ? image / cells : b.constant(given, DType::F32);
  // The grids are laid out in whole pixels.
  const Expr span = floor(reduce_mean(steps, {0}));
  const Expr offsets =
      floor(span / by_prior(priors.densities, 1)) * by_prior(priors.places, 2) - span * 0.5;
  const Expr centres = (cell_numbers(cells) + op.real("offset")) * steps + offsets;
  const Expr reach = by_prior(priors.half_sides, 2);
  Expr boxes = Corners{maximum((centres - reach) / image, 0), minimum((centres + reach) / image, 1)}
                   .joined();
  if (op.attr("clip").as_bool()) boxes = clip(boxes, 0, 1);
  if (op.attr("flatten_to_2d").as_bool()) boxes = reshape(boxes, {-1, 4});
  const std::vector<double> variances = op.attr("variances").as_doubles();
  if (variances.size() != 4) refuse("it has {} variances", variances.size());
  op.set_output("Boxes", boxes);
  op.set_output("Variances",
                apply("expand", {b.constant(variances, DType::F32), apply("shape64", boxes)}));
}

}  // namespace

HookTable<Raiser> detection_hooks() {
  return {
      {"density_prior_box", density_prior_box},
      {"generate_proposals", generate_proposals},
      {"iou_similarity", iou_similarity},
      {"multiclass_nms", multiclass_nms},
  };
}

}  // namespace pirkit::legacy
