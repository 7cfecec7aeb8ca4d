// Norms and statistics, in plain reductions.

#include <cmath>

#include "decompose/families.h"

namespace pirkit {
namespace {

/// The norm of `x` over `axes`.
Expr norm_of(Expr x, double order, const Ints& axes, bool keep_dims) {
  if (order == 0) return reduce_sum(cast(x != 0, x.dtype()), axes, keep_dims);
  if (axes.empty()) return abs(x);
  if (order == 2) return sqrt(reduce_sum(x * x, axes, keep_dims));
  if (!std::isinf(order)) return pow(reduce_sum(pow(abs(x), order), axes, keep_dims), 1 / order);
  const Expr extreme = (order > 0 ? reduce_max : reduce_min)(abs(x), axes, keep_dims);
  return where(size_of_axes(x, axes) == 0, 0, extreme);
}

Exprs decompose_p_norm(const OpView& op) {
  const Expr x = op["x"];
  const Ints axes = axes_or_all(x, op.flag("asvector") ? Ints{} : op.ints("axis"));
  return {
      cast(norm_of(widened_for_sums(x), op.real("porder"), axes, op.flag("keepdim")), x.dtype())};
}

Exprs decompose_renorm(const OpView& op) {
  const Expr x = op["x"];
  const Expr norm = norm_of(x, op.real("p"), other_axes(x, {x.axis(op.integer("axis"))}), true);
  const double limit = op.real("max_norm");
  return {x * where(norm > limit, limit / norm, 1)};
}

/// Sums over the axes along which the target would be broadcast to `x`.
Exprs decompose_reduce_as(const OpView& op) {
  const Expr target = op["target"];
  Expr x = cast(op["x"], op.result_type().dtype());
  x = reduce_sum(x, axes_between(0, x.rank() - target.rank()));
  for (const std::int64_t axis : axes_between(0, target.rank())) {
    if (target.size(axis) == 1) x = reduce_sum(x, {axis}, true);
    if (target.size(axis) != kDynamic) continue;
    const Expr size = dim(target, axis);
    x = where(size == 1, reduce_sum(x, {axis}, true), narrow(x, axis, 0, size));
  }
  return {x};
}

/// Paddle goes by `correction` alone, whatever `unbiased` says.
Exprs decompose_variance(const OpView& op) {
  const Expr x = widened_for_sums(op["x"]);
  if (!is_float(x.dtype())) refuse("it takes the variance of {}", long_name(x.dtype()));
  const Ints axes = axes_or_all(x, op.ints("axis"));
  const Expr deviation = x - reduce_mean(x, axes, true);
  const double correction = op.real("correction");
  const Expr divisor = cast(size_of_axes(x, axes), x.dtype()) - correction;
  Expr variance = reduce_sum(deviation * deviation, axes, op.flag("keepdim")) / divisor;
  // Where the correction is more than the count, Paddle gives 0.
  if (correction > 1) variance = variance * cast(divisor >= 0, x.dtype());
  return {cast(op.is("std") ? sqrt(variance) : variance, op["x"].dtype())};
}

}  // namespace

RewriteTable reductions_decompositions() {
  return {
      {"p_norm", decompose_p_norm},
      {"renorm", decompose_renorm},
      {"reduce_as", decompose_reduce_as},
      {"variance", decompose_variance},
  };
}

}  // namespace pirkit
