// Sums, products, extremes and rankings along axes.

#include <ranges>

#include "decompose/math/extremes.h"
#include "decompose/math/scans.h"
#include "targets/onnx/hooks.h"
#include "targets/onnx/unread_results.h"

namespace pirkit::onnx {
namespace {

/// A product of this many factors, such as the sizes in a shape, is written out.
constexpr std::int64_t kFewFactors = 8;

/// A reduction, as an op asks for it.
struct Reduction {
  static Reduction of(const OpView& op) {
    const bool reduces_all = op.has("reduce_all") && op.flag("reduce_all");
    return {axes_or_all(op["x"], reduces_all ? Ints{} : op.ints("axis")), op.flag("keepdim")};
  }

  Expr by_node(Graph& g, std::string_view name, Expr x) const {
    if (axes.empty()) return x;
    Ints dims = x.dims();
    for (const std::int64_t axis : std::views::reverse(axes)) {
      dims[axis] = 1;
      if (!keeps_dims) dims.erase(dims.begin() + axis);
    }
    return assume(
        g.node_with_axes(name, x, axes, name == "ReduceSum" ? 13 : 18, {{"keepdims", keeps_dims}}),
        dims);
  }

  /// For integers that a double does not hold, or that should wrap around.
  Expr by_scans(Expr x, std::int64_t neutral, Expr (*scan)(Expr, std::int64_t)) const {
    for (const std::int64_t axis : axes) {
      if (x.size(axis) <= 0) x = prepend(x, axis, neutral);
      x = gather(scan(x, axis), Ints{-1}, axis);
    }
    return keeps_dims ? x : squeeze(x, axes);
  }

  Ints axes;
  bool keeps_dims;
};

/// Whether `x` is of a narrow type, or was cast from one, as a mask that is counted is.
bool holds_small_integers(Expr x) {
  const std::optional<OpView> conversion = producer(x, {"cast"});
  const DType dtype =
      conversion && x.dtype() == DType::I64 ? conversion->input().dtype() : x.dtype();
  return size_of(dtype) < 8 && !is_float(dtype);
}

Exprs lower_sum(Graph& g, const OpView& op) {
  const Reduction reduction = Reduction::of(op);
  const DType dtype = op.result_type().dtype();
  const Expr x = cast(op["x"], dtype);
  if (is_float(dtype)) return {reduction.by_node(g, "ReduceSum", x)};
  // Narrow integers wrap around in Paddle, where a runtime may stop at their limits.
  const bool would_round = g.quirks().computes_integers_in_double && !holds_small_integers(x) &&
                           !holds_small_integers(op["x"]);
  return {cast(would_round ? reduction.by_scans(to_index(x), 0, cumsum)
                           : reduction.by_node(g, "ReduceSum", to_index(x)),
               dtype)};
}

Exprs lower_mean(Graph& g, const OpView& op) {
  const Reduction reduction = Reduction::of(op);
  const Expr x = op["x"];
  const Expr count = size_of_axes(x, reduction.axes);
  // ONNX leaves the mean of nothing undefined, and 0 / 0 makes it NaN.
  if (is_float(x.dtype())) {
    const Expr any = cast(minimum(count, 1), x.dtype());
    return {reduction.by_node(g, "ReduceMean", x) * (any / any)};
  }
  const Expr sum = reduce_sum(to_index(x), reduction.axes, reduction.keeps_dims);
  return {cast(x.dtype() == DType::Bool ? sum : sum / count, x.dtype())};
}

Exprs lower_prod(Graph& g, const OpView& op) {
  const Reduction reduction = Reduction::of(op);
  const Ints& axes = reduction.axes;
  const Expr x = op["x"];
  if (is_float(x.dtype()) || !g.quirks().computes_integers_in_double)
    return {reduction.by_node(g, "ReduceProd", x)};
  const std::int64_t count = axes.size() == 1 ? x.size(axes[0]) : kDynamic;
  if (count < 1 || count > kFewFactors) return {reduction.by_scans(x, 1, running_product)};
  Expr product = gather(x, 0, axes[0]);
  for (std::int64_t i = 1; i < count; ++i) {
    product = product * gather(x, i, axes[0]);
  }
  return {reduction.keeps_dims ? unsqueeze(product, axes) : product};
}

/// ONNX does not say what becomes of a NaN, and Paddle gives it.
Exprs lower_extreme(Graph& g, const OpView& op) {
  const Reduction reduction = Reduction::of(op);
  const Expr x = op["x"];
  const Expr extreme = reduction.by_node(g, op.is("max") ? "ReduceMax" : "ReduceMin", x);
  if (!is_float(x.dtype()) || reduction.axes.empty()) return {extreme};
  if (reduction.axes.size() == 1 && has_no_lone_nan(x, reduction.axes[0])) return {extreme};
  // The sum of the magnitudes is NaN if an element is, and otherwise below none of them.
  return {minimum(extreme, g.takes("ReduceL1", {x})
                               ? reduction.by_node(g, "ReduceL1", x)
                               : reduce_sum(abs(x), reduction.axes, reduction.keeps_dims))};
}

Exprs lower_arg_extreme(Graph& g, const OpView& op) {
  const bool is_flat = op.flag("flatten") || op["x"].rank() == 0;
  Expr x = is_flat ? flatten(op["x"]) : op["x"];
  const std::int64_t axis = is_flat ? 0 : x.axis(op.integer("axis"));
  if (!has_no_lone_nan(x, axis)) {
    // Paddle's search starts from the worst finite value, and moves on only for a better one.
    const double limit = largest_finite(x.dtype());
    x = op.is("argmax") ? where(x > -limit, x, -limit) : where(x < limit, x, limit);
  }
  const bool keeps_dims = op.flag("keepdims") && !is_flat;
  std::string_view name = op.is("argmax") ? "ArgMax" : "ArgMin";
  if (!g.takes(name, {x})) {
    x = cast(x == reduce(op.is("argmax") ? "max" : "min", x, {axis}, true), DType::F32);
    name = "ArgMax";
  }
  const Expr places = g.node(name, {x}, {{"axis", axis}, {"keepdims", keeps_dims}});
  return {is_flat ? with_rank(assume(places, {}), op.result_type().rank()) : places};
}

Exprs lower_softmax(Graph& g, const OpView& op) {
  Expr x = op["x"];
  if (x.rank() == 0) return {to_scalar(op.remake(flatten(x)).front())};
  const std::int64_t axis = x.axis(op.integer("axis"));
  // Before opset 13, the nodes work on all the axes from `axis` on. Later, ONNX Runtime makes these
  // transposes itself, and MNN overflows on another axis than the last.
  if (axis != x.rank() - 1)
    return {move_axis(op.remake(move_axis(x, axis, -1), {{"axis", -1}}).front(), -1, axis)};
  // Paddle raises each logit to within 64 of the largest. A softmax hides that, but its logarithm
  // shows it.
  if (op.is("log_softmax"))
    x = maximum(x - Reduction{{axis}, true}.by_node(g, "ReduceMax", x), -64);
  return {g.node(op.is("log_softmax") ? "LogSoftmax" : "Softmax", {x}, {{"axis", axis}})};
}

Exprs lower_cumsum(Graph& g, const OpView& op) {
  const Expr x = op.flag("flatten") ? flatten(op["x"]) : op["x"];
  if (x.rank() == 0) return {x};
  const Expr sums = g.node("CumSum", {x, x.axis(op.integer("axis"))},
                           {{"exclusive", op.flag("exclusive")}, {"reverse", op.flag("reverse")}});
  return {unless_single(op, x, sums)};
}

Exprs lower_topk(Graph& g, const OpView& op) {
  const Expr x = op["x"];
  if (x.rank() == 0) return {x, op.builder().index(0)};
  const Exprs best =
      g.node_with_results(2, "TopK", {x, op.builder().ints({op.index("k")})},
                          {{"axis", x.axis(op.integer("axis"))}, {"largest", op.flag("largest")}});
  return with_both_read(g, op, best);
}

Exprs lower_unique(Graph& g, const OpView& op) {
  const Ints axes = op.ints("axis");
  const Expr x = axes.empty() ? flatten(op["x"]) : at_least_1d(op["x"]);
  std::vector<Setting> attributes = {{"sorted", op.flag("is_sorted")}};
  if (!axes.empty()) attributes.push_back({"axis", x.axis(axes[0])});
  return g.node_with_results(4, "Unique", {x}, attributes);
}

}  // namespace

HookTable<Lowering> reductions_lowerings() {
  return {
      {"sum", lower_sum},
      {"mean", lower_mean},
      {"prod", lower_prod},
      {"extreme", lower_extreme},
      {"arg_extreme", lower_arg_extreme},
      {"softmax", lower_softmax},
      {"cumsum", lower_cumsum},
      {"topk", lower_topk},
      {"unique", lower_unique},
  };
}

}  // namespace pirkit::onnx
