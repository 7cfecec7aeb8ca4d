// Reading and writing elements by their places.

#include "decompose/tensors/indexing.h"

#include <algorithm>
#include <array>

#include "decompose/tensors/scatter.h"
#include "decompose/tensors/slicing.h"
#include "targets/onnx/hooks.h"

namespace pirkit::onnx {
namespace {

Exprs lower_gather(Graph& g, const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t axis = x.axis(op.integer("axis"));
  const Expr indices = op.has("indices") ? op["indices"] : without_unit_column(op["index"]);
  // pnnx knows an embedding only without the attribute.
  if (x.constant() && axis == 0) return {g.node("Gather", {x, indices})};
  return {g.node("Gather", {x, indices}, {{"axis", axis}})};
}

Exprs lower_gather_nd(Graph& g, const OpView& op) {
  const Expr x = op["x"];
  const Expr indices = op["index"];
  if (indices.size(-1) == 0) return {expand(x, {shape_of(indices, 0, -1), shape_of(x)})};
  if (indices.size(-1) == 1) return {gather(x, squeeze(indices, {-1}))};
  return {g.node("GatherND", {x, to_index(indices)})};
}

Exprs lower_take_along_axis(Graph& g, const OpView& op) {
  const Expr x = op["arr"];
  if (x.rank() == 0) return {x};
  return {g.node("GatherElements", {x, op["indices"]}, {{"axis", x.axis(op.integer("axis"))}})};
}

Exprs lower_nonzero(Graph& g, const OpView& op) {
  const Expr x = op["condition"];
  // TensorRT takes only floats.
  const Expr floats = x.dtype() == DType::F32 ? x : cast(cast(x, DType::Bool), DType::F32);
  const Expr found = g.node("NonZero", {floats});
  return {swap_axes(assume(found, {x.rank() == 0 ? kDynamic : x.rank(), kDynamic}), 0, 1)};
}

Exprs lower_put_along_axis(Graph& g, const OpView& op) {
  if (op.text("reduce") != "assign") refuse("it combines the elements");
  const Expr x = op["arr"];
  return {g.node("ScatterElements", {x, op["indices"], values_to_put(op)},
                 {{"axis", x.axis(op.integer("axis"))}})};
}

Exprs lower_scatter_nd(Graph& g, const OpView& op) {
  // How ONNX spells each way to combine, and from which opset on.
  constexpr auto kReductions = std::to_array<std::pair<std::string_view, int>>(
      {{"none", kLowestOpset}, {"add", 16}, {"mul", 16}, {"max", 18}, {"min", 18}});
  const Combine combine = op.has("reduce") ? parse_combine(op.text("reduce")) : Combine::Add;
  const auto [reduction, lowest_opset] = kReductions[static_cast<std::size_t>(combine)];
  const Expr x = op["x"];
  const Expr coordinates = to_index(op["index"]);
  const std::int64_t depth = coordinates.size(-1);
  if (depth == 0 && combine == Combine::Add)
    return {x + reduce_sum(op["updates"], axes_between(0, coordinates.rank() - 1))};
  const Expr updates = depth == kDynamic
                           ? op["updates"]
                           : with_rank(op["updates"], coordinates.rank() - 1 + x.rank() - depth);
  if (combine == Combine::Replace) return {g.node("ScatterND", {x, coordinates, updates})};
  if (g.opset() < lowest_opset || !g.takes("ScatterND", {x}, {{"reduction", reduction}}))
    return {scatter_nd_in_rounds(x, coordinates, updates, combine)};
  const Expr working = g.quirks().scatters_only_move_halves ? widened_for_sums(x) : x;
  return {cast(g.node("ScatterND", {working, coordinates, updates}, {{"reduction", reduction}}),
               x.dtype())};
}

/// Going backwards from before the start or to beyond the end gives nothing in Paddle, where ONNX
/// would clamp the bounds to something.
Expr end_for_onnx(Expr x, const SliceBounds& bounds) {
  const bool is_inside = bounds.start.integer() >= -1 && bounds.end.integer().value_or(kEnd) < kEnd;
  if (bounds.step.integer() > 0 || is_inside) return bounds.end;
  const Expr size = dim(x, bounds.axis);
  return where(bounds.step < 0 && (bounds.start < -size || bounds.end > size), size, bounds.end);
}

Exprs lower_slice(Graph& g, const OpView& op) {
  ExprBuilder& b = op.builder();
  Expr x = op.input();
  const Ints dropped = op.has("decrease_axis") ? sorted_axes(x, op.ints("decrease_axis")) : Ints{};
  std::vector<Input> picks(x.rank(), 0);
  Ints axes;
  Exprs starts;
  Exprs ends;
  Exprs steps;
  for (const SliceBounds& bounds : unlimited_bounds_of(op)) {
    if (!std::ranges::binary_search(dropped, bounds.axis)) {
      axes.push_back(bounds.axis);
      starts.push_back(bounds.start);
      ends.push_back(end_for_onnx(x, bounds));
      steps.push_back(bounds.step);
    } else if (bounds.end.integer() != 1) {
      // A slice of one element that ends at 1 takes element 0, whatever its start is.
      picks[bounds.axis] = bounds.start;
    }
  }
  const Expr strides = b.ints(steps).ints() == Ints(axes.size(), 1) ? Expr() : b.ints(steps);
  if (!axes.empty()) x = g.node("Slice", {x, b.ints(starts), b.ints(ends), axes, strides});
  for (std::int64_t i = 0; i < std::ssize(dropped); ++i) {
    x = g.node("Gather", {x, picks[dropped[i]]}, {{"axis", dropped[i] - i}});
  }
  return {x};
}

Exprs lower_flip(Graph& g, const OpView& op) {
  const Ints axes = sorted_axes(op["x"], op.ints("axis"));
  if (axes.empty()) return {op["x"]};
  const Ints back(axes.size(), -1);
  return {g.node("Slice", {op["x"], back, Ints(axes.size(), -kEnd), axes, back})};
}

Exprs lower_pad_sides(Graph& g, const OpView& op) {
  std::string mode = op.text("mode");
  if (mode == "circular") {
    g.require_opset(19, "wrapping around");
    mode = "wrap";
  } else if (mode == "replicate") {
    mode = "edge";
  }
  const Expr amounts = op.builder().ints({op["before"], op["after"]});
  const bool is_default = mode != "constant" || op["value"].real() == 0;
  return {g.node("Pad", {op["x"], amounts, is_default ? Expr() : op["value"]}, {{"mode", mode}})};
}

}  // namespace

HookTable<Lowering> indexing_lowerings() {
  return {
      {"gather", lower_gather},
      {"gather_nd", lower_gather_nd},
      {"take_along_axis", lower_take_along_axis},
      {"nonzero", lower_nonzero},
      {"put_along_axis", lower_put_along_axis},
      {"scatter_nd", lower_scatter_nd},
      {"slice", lower_slice},
      {"flip", lower_flip},
      {"pad_sides", lower_pad_sides},
  };
}

}  // namespace pirkit::onnx
