// Detection ops that Paddle 3 lacks, or has only in later forms.

#include <array>
#include <cmath>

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
  op.set_output("Out", with_lengths(b, found.rows, cast_to(b, found.counts, DType::I64)));
}

Value* last_axis_slice(OpBuilder& b, Value* x, std::int64_t start, std::int64_t end) {
  return b.value("slice", {x},
                 {{"starts", Ints{start}},
                  {"ends", Ints{end}},
                  {"axes", Ints{x->rank() - 1}},
                  {"infer_flags", Ints{1}},
                  {"decrease_axis", Ints{}}});
}

/// The first version measures boxes against `min_size` at the image's original scale. Up to a size
/// of 1 that makes no difference.
void generate_proposals(LegacyOp& op) {
  if (op.attr("min_size").as_double() > 1) refuse("it drops small boxes by the image's scale");
  OpBuilder& b = op.builder();
  op.give_operand("im_shape", last_axis_slice(b, op.input("ImInfo"), 0, 2));
  op.give_attr("pixel_offset", true);
  const Operation& proposals = op.apply();
  // Later ops tell the images apart by a LoD, where their successors take the counts.
  Value* counts = proposals.result(2);
  counts->set_type(op.context().tensor_type(DType::I32, {kDynamic}));
  Value* lengths = cast_to(b, counts, DType::I64);
  op.set_output("RpnRois", with_lengths(b, proposals.result(0), lengths));
  op.set_output("RpnRoiProbs", with_lengths(b, proposals.result(1), lengths));
}

/// Of each box in `X` with each in `Y`.
void iou_similarity(LegacyOp& op) {
  OpBuilder& b = op.builder();
  const double pixel = op.attr("box_normalized").as_bool() ? 0 : 1;
  const auto area = [&](Value* low, Value* high, bool may_be_empty) {
    Value* sides = b.value("scale", {b.value("subtract", {high, low})}, {{"bias", pixel}});
    if (may_be_empty) sides = b.value("relu", {sides});
    return b.value("prod", {sides},
                   {{"axis", Ints{-1}}, {"keepdim", false}, {"reduce_all", false}});
  };
  Value* x = b.value("unsqueeze", {op.input("X")}, {{"axis", Ints{1}}});
  Value* y = op.input("Y");
  const std::array low = {last_axis_slice(b, x, 0, 2), last_axis_slice(b, y, 0, 2)};
  const std::array high = {last_axis_slice(b, x, 2, 4), last_axis_slice(b, y, 2, 4)};
  Value* common = area(b.value("maximum", low), b.value("minimum", high), true);
  Value* both = b.value("add", {area(low[0], high[0], false), area(low[1], high[1], false)});
  Value* either = b.value("scale", {b.value("subtract", {both, common})}, {{"bias", 1e-10}});
  op.set_output("Out", b.value("divide", {common, either}));
}

/// For each size and ratio, a grid of `density` by `density` boxes around the centre of each cell.
class DensePriors {
 public:
  explicit DensePriors(LegacyOp& op) : op_(op), b_(op.builder()) {
    const std::vector<double> sizes = op.attr("fixed_sizes").as_doubles();
    const Ints densities = op.attr("densities").as_ints();
    if (sizes.size() != densities.size()) refuse("its sizes and densities differ in number");
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      for (const double ratio : op.attr("fixed_ratios").as_doubles()) {
        add_grid(densities[i], sizes[i] * std::sqrt(ratio), sizes[i] / std::sqrt(ratio));
      }
    }
    if (densities_.empty()) refuse("it has no boxes");
  }

  /// [height, width, priors, 4]
  Value* boxes() {
    Value* cells = width_and_height(op_.input("Input"));
    Value* image = width_and_height(op_.input("Image"));
    const std::vector<double> given = {op_.attr("step_w").as_double(),
                                       op_.attr("step_h").as_double()};
    Value* steps =
        given[0] == 0 || given[1] == 0 ? b_.value("divide", {image, cells}) : floats({2}, given);

    // The grids are laid out in whole pixels.
    Value* span = b_.value("floor", {b_.value("mean", {steps})});
    const std::int64_t count = std::ssize(densities_);
    Value* shift = b_.value("floor", {b_.value("divide", {span, floats({count, 1}, densities_)})});
    Value* offsets =
        b_.value("subtract", {b_.value("multiply", {shift, floats({count, 2}, places_)}),
                              b_.value("scale", {span}, {{"scale", 0.5}})});
    Value* centres = b_.value("add", {cell_centres(cells, steps), offsets});
    const auto corner = [&](std::string_view side, std::string_view bound, double limit) {
      Value* pixels = b_.value(side, {centres, floats({count, 2}, half_sides_)});
      return b_.value(bound, {b_.value("divide", {pixels, image}), b_.scalar(DType::F32, limit)});
    };
    Value* corners = b_.combine({corner("subtract", "maximum", 0), corner("add", "minimum", 1)});
    return b_.value("concat", {corners}, {{"axis", 3}});
  }

 private:
  void add_grid(std::int64_t density, double width, double height) {
    if (density < 1 || density > kMostPriors ||
        std::ssize(densities_) + density * density > kMostPriors) {
      refuse("a density of {} is outside the limit of {} priors a cell", density, kMostPriors);
    }
    for (std::int64_t row = 0; row < density; ++row) {
      for (std::int64_t column = 0; column < density; ++column) {
        densities_.push_back(static_cast<double>(density));
        places_.insert(places_.end(),
                       {static_cast<double>(column) + 0.5, static_cast<double>(row) + 0.5});
        half_sides_.insert(half_sides_.end(), {width / 2, height / 2});
      }
    }
  }

  Value* floats(Ints dims, const std::vector<double>& values) {
    return b_.constant(Tensor::from_doubles(DType::F32, std::move(dims), values));
  }

  Value* width_and_height(Value* images) {
    return cast_to(b_, sizes_of(b_, images, {3, 2}), DType::F32);
  }

  /// [height, width, 1, 2], with x before y.
  Value* cell_centres(Value* cells, Value* steps) {
    const auto positions = [&](std::int64_t axis) {
      return b_.value("arange", {nullptr, last_axis_slice(b_, cells, axis, axis + 1)},
                      {{"start", 0.0}, {"step", 1.0}, {"dtype", DType::F32}});
    };
    const std::vector<Value*> grid =
        b_.split(b_.value("meshgrid", {b_.combine({positions(1), positions(0)})}));
    Value* pairs = b_.value("stack", {b_.combine({grid[1], grid[0]})}, {{"axis", 2}});
    Value* centres =
        b_.value("multiply", {b_.value("scale", {pairs}, {{"bias", op_.attr("offset")}}), steps});
    return b_.value("unsqueeze", {centres}, {{"axis", Ints{2}}});
  }

  static constexpr std::int64_t kMostPriors = 1024;

  LegacyOp& op_;
  OpBuilder& b_;
  // For each prior.
  std::vector<double> densities_;
  std::vector<double> places_;
  std::vector<double> half_sides_;
};

void density_prior_box(LegacyOp& op) {
  OpBuilder& b = op.builder();
  Value* boxes = DensePriors(op).boxes();
  if (op.attr("clip").as_bool()) boxes = b.value("clip", {boxes}, {{"min", 0.0}, {"max", 1.0}});
  if (op.attr("flatten_to_2d").as_bool())
    boxes = b.value("reshape", {boxes}, {{"shape", Ints{-1, 4}}});
  const std::vector<double> variances = op.attr("variances").as_doubles();
  if (variances.size() != 4) refuse("it has {} variances", variances.size());
  Value* row = b.constant(Tensor::from_doubles(DType::F32, {4}, variances));
  op.set_output("Boxes", boxes);
  op.set_output("Variances", b.value("expand", {row, b.value("shape64", {boxes})}));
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
