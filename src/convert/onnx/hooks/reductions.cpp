// Sums, products, extremes and norms over axes.
//
// ONNX Runtime adds and multiplies integers in double when it reduces them, so int64, which a
// double does not hold, goes through scans instead. So do products that should wrap around.

#include "convert/onnx/hooks/reductions.h"

#include <array>
#include <cmath>

#include "convert/onnx/hooks/axes.h"
#include "convert/onnx/hooks/creation.h"
#include "convert/onnx/hooks/extremes.h"
#include "convert/onnx/hooks/scans.h"
#include "pirkit/ops/access.h"

namespace pirkit::onnx {
namespace {

/// A product of this many factors, such as the sizes in a shape, is written out.
constexpr std::int64_t kFewFactors = 8;

using Reducer = Term (*)(Term x, const Ints& axes, bool keep_dims);

Term last_of_scan(Term x, const Ints& axes, bool keep_dims, std::int64_t neutral, Scan scan) {
  for (const std::int64_t axis : axes) {
    if (x.size(axis) <= 0) x = prepend(x, axis, neutral);
    x = gather(scan(x, axis), Ints{-1}, axis);
  }
  return keep_dims ? x : squeeze(x, axes);
}

Term exact_product(Term x, const Ints& axes, bool keep_dims) {
  if (is_float(x.dtype())) return reduce("ReduceProd", x, axes, keep_dims);
  const std::int64_t count = axes.size() == 1 ? x.size(axes[0]) : kDynamic;
  if (count < 1 || count > kFewFactors) return last_of_scan(x, axes, keep_dims, 1, running_product);
  Term product = gather(x, 0, axes[0]);
  for (std::int64_t i = 1; i < count; ++i)
    product = product * gather(x, i, axes[0]);
  return keep_dims ? unsqueeze(product, axes) : product;
}

}  // namespace

Term exact_sum(Term x, const Ints& axes, bool keep_dims) {
  if (x.dtype() != DType::I64) return reduce_sum(x, axes, keep_dims);
  return last_of_scan(x, axes, keep_dims, 0,
                      [](Term y, std::int64_t axis) { return cumsum(y, axis); });
}

namespace {

/// Reduces the axes one by one. Those that are done stay, so that the later ones keep their places.
Term reduce_at_run_time(Term x, Term axes, bool keep_dims, Reducer reducer) {
  const std::int64_t count = axes.size(0);
  if (count < 0 || count > x.rank()) refuse("the number of its axes is not known");
  for (std::int64_t i = 0; i < count; ++i) {
    const AxisView view(x, gather(axes, i));
    x = view.restore(reducer(view.tensor(), {view.axis()}, true));
  }
  if (keep_dims) return x;
  Graph& g = x.graph();
  const Term is_kept = g.op("ScatterElements", {g.full({x.rank()}, 1, DType::Bool), axes,
                                                g.full({count}, 0, DType::Bool)});
  const Term sizes =
      assume(g.op("Compress", {shape_of(x), is_kept}, {{"axis", 0}}), {x.rank() - count});
  return reshape_exactly(x, sizes);
}

/// Reduces `x` over the op's axes.
Term reduce_as_asked(const SourceOp& op, Term x, Reducer reducer) {
  const bool keep_dims = op.flag(op.has("keep_dim") ? "keep_dim" : "keepdim");
  const bool reduces_all = op.has("reduce_all") && op.flag("reduce_all");
  if (reduces_all || x.rank() == 0) return reducer(x, axes_or_all(x, {}), keep_dims);
  const Term axes = op.int_list("axis");
  const std::optional<Ints> known = axes.ints();
  if (!known) return reduce_at_run_time(x, axes, keep_dims, reducer);
  return reducer(x, axes_or_all(x, *known), keep_dims);
}

/// Whether the op's operand is of a narrow type, or was cast from one, as a mask that is counted
/// is.
bool holds_small_integers(const SourceOp& op) {
  const Value* x = operand(op.operation(), "x");
  if (const Operation* conversion = defined_by(x, "pd_op.cast")) x = conversion->operand(0);
  return size_of(x->dtype()) < 8 && !is_float(x->dtype());
}

Results lower_sum(Graph&, const SourceOp& op) {
  Term x = op["x"];
  const bool widens = op.dtype("dtype") == DType::Undefined &&
                      (x.dtype() == DType::Bool || x.dtype() == DType::I32);
  const DType dtype = widens ? op.result_type().dtype() : dtype_or_that_of(op, x);
  x = cast(x, dtype);
  // Narrow integers wrap around in Paddle, where ONNX Runtime would stop at their limits.
  if (!is_float(dtype)) x = cast(x, DType::I64);
  return {cast(reduce_as_asked(op, x, holds_small_integers(op) ? reduce_sum : exact_sum), dtype)};
}

/// `reduced`, or `fallback` if the `axes` of `x` hold nothing, which ONNX leaves undefined.
Term unless_empty(Term x, const Ints& axes, Term reduced, double fallback) {
  return where(size_of_axes(x, axes) == 0, fallback, reduced);
}

Term mean_of(Term x, const Ints& axes, bool keep_dims) {
  if (is_float(x.dtype())) return unless_empty(x, axes, reduce_mean(x, axes, keep_dims), kNan);
  const Term sum = exact_sum(cast(x, DType::I64), axes, keep_dims);
  return cast(x.dtype() == DType::Bool ? sum : sum / size_of_axes(x, axes), x.dtype());
}

Results lower_mean(Graph&, const SourceOp& op) {
  return {reduce_as_asked(op, op["x"], mean_of)};
}

Results lower_prod(Graph&, const SourceOp& op) {
  return {reduce_as_asked(op, op["x"], exact_product)};
}

Results lower_max(Graph&, const SourceOp& op) {
  return {reduce_as_asked(op, op["x"], max_or_nan)};
}

Results lower_min(Graph&, const SourceOp& op) {
  return {reduce_as_asked(op, op["x"], min_or_nan)};
}

/// Comparing, rather than casting back, makes `any` of nothing false and `all` of nothing true.
Results lower_all_or_any(Graph&, const SourceOp& op) {
  const Term flags = cast(cast(op["x"], DType::Bool), DType::I32);
  return {reduce_as_asked(op, flags, op.is("any") ? reduce_max : reduce_min) > 0};
}

/// Paddle subtracts the largest element, which gives NaN if that is infinite.
Results lower_logsumexp(Graph&, const SourceOp& op) {
  return {reduce_as_asked(op, op["x"], [](Term x, const Ints& axes, bool keep_dims) {
    const Term result = reduce("ReduceLogSumExp", x, axes, keep_dims);
    return unless_empty(x, axes, where(apply("IsInf", result), kNan, result), -kInfinity);
  })};
}

Term p_norm(Term x, double order, const Ints& axes, bool keep_dims) {
  if (order == 0) return reduce_sum(cast(x != 0, x.dtype()), axes, keep_dims);
  if (axes.empty()) return abs(x);
  if (order == 1) return reduce("ReduceL1", x, axes, keep_dims);
  if (order == 2) return reduce("ReduceL2", x, axes, keep_dims);
  if (std::isinf(order)) {
    return unless_empty(x, axes, (order > 0 ? reduce_max : reduce_min)(abs(x), axes, keep_dims), 0);
  }
  return pow(reduce_sum(pow(abs(x), order), axes, keep_dims), 1 / order);
}

Results lower_p_norm(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  const Ints axes = axes_or_all(x, op.flag("asvector") ? Ints{} : Ints{op.integer("axis")});
  return {p_norm(x, op.real("porder"), axes, op.flag("keepdim"))};
}

Results lower_frobenius_norm(Graph&, const SourceOp& op) {
  return {reduce_as_asked(op, op["x"], [](Term x, const Ints& axes, bool keep_dims) {
    return p_norm(x, 2, axes, keep_dims);
  })};
}

/// `x`, scaled down wherever `norm` is over the op's `max_norm`.
Term limit_norm(const SourceOp& op, Term x, Term norm) {
  const double limit = op.real("max_norm");
  return x * where(norm > limit, limit / norm, 1);
}

Results lower_renorm(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  const Ints axes = other_axes(x, {x.axis(op.integer("axis"))});
  return {limit_norm(op, x, p_norm(x, op.real("p"), axes, true))};
}

Results lower_clip_by_norm(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  return {limit_norm(op, x, p_norm(x, 2, axes_or_all(x, {}), false))};
}

/// Sums over the axes along which the target would be broadcast to `x`.
Results lower_reduce_as(Graph& g, const SourceOp& op) {
  const Term target = op["target"];
  Term x = cast(op["x"], op.result_type().dtype());
  x = exact_sum(x, axes_between(0, x.rank() - target.rank()));
  for (const std::int64_t axis : axes_between(0, target.rank())) {
    const Term summed = g.branch(
        dim(target, axis) == 1, [&] { return Terms{exact_sum(x, {axis}, true)}; },
        [&] { return Terms{x}; })[0];
    x = assume_rank(summed, target.rank());
  }
  return {x};
}

}  // namespace

HookTable<Lowering> reductions_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"sum", lower_sum},
      {"mean", lower_mean},
      {"prod", lower_prod},
      {"max", lower_max},
      {"min", lower_min},
      {"all_or_any", lower_all_or_any},
      {"logsumexp", lower_logsumexp},
      {"p_norm", lower_p_norm},
      {"frobenius_norm", lower_frobenius_norm},
      {"renorm", lower_renorm},
      {"clip_by_norm", lower_clip_by_norm},
      {"reduce_as", lower_reduce_as},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
