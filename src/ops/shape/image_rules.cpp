// Resampling, and the ops of detection models.

#include <algorithm>
#include <cmath>
#include <set>

#include "ops/shape/query.h"

namespace pirkit {
namespace {

/// A symbolic size is scaled only by a factor that is a multiple of 1 / kFactorDenominator.
constexpr std::int64_t kFactorDenominator = 256;

/// Unknown if the size depends on whether the kernel multiplies in float32 or in float64.
Dim scaled_size(const Dim& size, const Element& factor) {
  const std::optional<double> real = as_real(factor);
  if (!real) return {};
  if (!size.constant()) {
    return floor_div(size * as_integer(*real * kFactorDenominator), kFactorDenominator);
  }
  const auto single = [](double value) { return as_real(cast_element(value, DType::F32)); };
  const auto length = static_cast<double>(*size.constant());
  const Dim exact = as_integer(std::trunc(length * *real));
  const std::optional<double> rounded = single(length * single(*real).value_or(0));
  return rounded && exact == as_integer(std::trunc(*rounded)) ? exact : Dim();
}

/// A factor for each axis, or none.
std::vector<Element> scale_factors(const ShapeQuery& query, std::size_t count) {
  std::vector<Element> factors;
  if (query.has("scale_tensor")) {
    factors = query.tensor("scale_tensor").contents;
    factors.resize(count, factors.size() == 1 ? factors[0] : Element());
    return factors;
  }
  for (const double factor : query.attribute("scale").as_doubles()) {
    if (factor > 0) factors.emplace_back(factor);
  }
  if (factors.size() < count) factors.clear();
  return factors;
}

Dims interpolated_sizes(const ShapeQuery& query, const Dims& sizes) {
  for (const char* name : {"size_tensor", "out_size"}) {
    if (!query.has(name)) continue;
    Dims wanted = query.any(name).integers().value_or(Dims(sizes.size()));
    if (!wanted.empty()) return wanted;
  }
  const std::vector<Element> factors = scale_factors(query, sizes.size());
  if (factors.empty()) {
    const Dims fixed = {query.integer("out_d"), query.integer("out_h"), query.integer("out_w")};
    return subrange(fixed, fixed.size() - sizes.size());
  }
  Dims scaled;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    scaled.push_back(scaled_size(sizes[i], factors[i]));
  }
  return scaled;
}

ValueShape interpolate(const ShapeQuery& query) {
  const ValueShape& x = query.tensor_from_rank(0, 3);
  if (x.rank() > 5) fail_invalid("the input must have rank 5 or less");
  const std::size_t count = x.dims.size() - 2;
  const std::size_t first = image_axes(query, x).first_spatial;
  const Dims sizes = interpolated_sizes(query, subrange(x.dims, first, first + count));
  if (sizes.size() != count) fail_invalid("there must be {} sizes", count);
  ValueShape out = shaped_like(x);
  std::ranges::copy(sizes, out.dims.begin() + first);
  return out;
}

/// Sets `dim` to itself over `divisor`, which must divide it.
void divide_exactly(Dim& dim, const Dim& divisor) {
  const Dim quotient = floor_div(dim, divisor);
  if (dim.constant() && quotient * divisor != dim) {
    fail_invalid("size {} is no multiple of {}", to_string(dim), to_string(divisor));
  }
  dim = quotient;
}

ValueShape depth_to_space(const ShapeQuery& query) {
  ValueShape out = shaped_like(query.tensor(0, 4));
  const auto [channel, first] = image_axes(query, out);
  const Dim factor = query.integer(1);
  divide_exactly(out.dims[channel], factor * factor);
  out.dims[first] = out.dims[first] * factor;
  out.dims[first + 1] = out.dims[first + 1] * factor;
  return out;
}

ValueShape space_to_depth(const ShapeQuery& query) {
  ValueShape out = shaped_like(query.tensor(0, 4));
  const auto [channel, first] = image_axes(query, out);
  const Dim factor = query.integer(1);
  out.dims[channel] = out.dims[channel] * factor * factor;
  divide_exactly(out.dims[first], factor);
  divide_exactly(out.dims[first + 1], factor);
  return out;
}

ValueShape maxout(const ShapeQuery& query) {
  ValueShape out = shaped_like(query.tensor(0));
  divide_exactly(out.dims[query.axis("axis", out)], query.integer("groups"));
  return out;
}

ValueShape affine_grid(const ShapeQuery& query) {
  const ValueShape& theta = query.tensor(0, 3);
  const Dims spatial = subrange(query.integers("output_shape"), 2);
  Dims dims = concatenated({theta.dims[0]}, spatial);
  dims.emplace_back(std::ssize(spatial));
  return ValueShape::tensor(theta.dtype, std::move(dims));
}

ValueShape grid_sample(const ShapeQuery& query) {
  const ValueShape& x = query.tensor_from_rank(0, 4);
  const Dims& grid = query.tensor(1, x.rank()).dims;
  const Dims leading = {agreed(x.dims[0], grid[0], "batch sizes"), x.dims[1]};
  return ValueShape::tensor(x.dtype, concatenated(leading, subrange(grid, 1, grid.size() - 1)));
}

std::int64_t length_of(const ShapeQuery& query, Field list) {
  return std::ssize(query.attribute(list).as_array());
}

/// Paddle starts from the ratio 1, and skips any that it has already.
std::int64_t distinct_ratio_count(const ShapeQuery& query) {
  constexpr double kTolerance = 1e-6;
  std::set<double> ratios = {1};
  std::int64_t count = 1;
  for (const double ratio : query.attribute("aspect_ratios").as_doubles()) {
    if (!(ratio > 0)) fail_invalid("an aspect ratio is {}", ratio);
    const auto near = ratios.upper_bound(ratio - kTolerance);
    if (near != ratios.end() && *near < ratio + kTolerance) continue;
    ratios.insert(ratio);
    if (query.flag("flip")) ratios.insert(1 / ratio);
    count += query.flag("flip") ? 2 : 1;
  }
  return count;
}

ValueShape boxes_at_each_pixel(const ShapeQuery& query, const Dim& count) {
  const ValueShape& input = query.tensor(0, 4);
  return ValueShape::tensor(input.dtype, {input.dims[2], input.dims[3], count, 4});
}

ValueShape prior_boxes(const ShapeQuery& query) {
  const Dim by_ratio = Dim(distinct_ratio_count(query)) * length_of(query, "min_sizes");
  return boxes_at_each_pixel(query, by_ratio + length_of(query, "max_sizes"));
}

ValueShape anchors(const ShapeQuery& query) {
  return boxes_at_each_pixel(
      query, Dim(length_of(query, "aspect_ratios")) * length_of(query, "anchor_sizes"));
}

ValueShape box_coder(const ShapeQuery& query) {
  const ValueShape& target = query.tensor_from_rank("target_box", 2);
  if (query.text("code_type") != "encode_center_size") {
    return shaped_like(target);
  }
  return ValueShape::tensor(target.dtype,
                            {target.dims[0], query.tensor("prior_box", 2).dims[0], 4});
}

/// `yolo_box(x, values per box)`
ValueShape yolo_box(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0, 4);
  const Dim boxes = x.dims[2] * x.dims[3] * (length_of(query, "anchors") / 2);
  return ValueShape::tensor(x.dtype, {x.dims[0], boxes, query.integer(1)});
}

/// The number of detections in each image. With scores of rank 2, `rois_num` tells the images.
ValueShape detection_counts(const ShapeQuery& query) {
  const ValueShape& scores = query.tensor_from_rank("scores", 2);
  const ValueShape& boxes = query.tensor("bboxes", 3);
  if (scores.rank() > 3) fail_invalid("the scores must have rank 2 or 3");
  agreed(boxes.dims[0], scores.dims[0], "first sizes of the boxes and the scores");
  agreed(boxes.dims[1], scores.dims.back(), "numbers of boxes and of scores");
  if (scores.rank() == 3) return ValueShape::tensor(DType::I32, {scores.dims[0]});
  return ValueShape::tensor(
      DType::I32, {query.has("rois_num") ? product(query.tensor("rois_num").dims) : Dim()});
}

ValueShape at_each_level(const ShapeQuery& query, const ValueShape& part) {
  const Dim levels = query.integer("max_level") - query.integer("min_level") + 1;
  return vector_of(std::vector(query.part_count(levels.constant().value_or(-1)), part));
}

ValueShape level_boxes(const ShapeQuery& query) {
  return at_each_level(query, ValueShape::tensor(query.tensor(0).dtype, {{}, 4}));
}

ValueShape level_counts(const ShapeQuery& query) {
  const Dim images = query.has(0) ? product(query.tensor(0).dims) : Dim();
  const auto* declared = query.op().result(query.result_index())->type().get_if<VectorType>();
  if (declared && declared->elements.empty()) return vector_of({});
  return at_each_level(query, ValueShape::tensor(DType::I32, {images}));
}

}  // namespace

HookTable<ShapeRule> image_rules() {
  return {
      {"affine_grid", affine_grid},
      {"anchors", anchors},
      {"box_coder", box_coder},
      {"depth_to_space", depth_to_space},
      {"detection_counts", detection_counts},
      {"grid_sample", grid_sample},
      {"interpolate", interpolate},
      {"level_boxes", level_boxes},
      {"level_counts", level_counts},
      {"maxout", maxout},
      {"prior_boxes", prior_boxes},
      {"space_to_depth", space_to_depth},
      {"yolo_box", yolo_box},
  };
}

}  // namespace pirkit
