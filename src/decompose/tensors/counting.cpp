// Finding and counting distinct values.

#include "decompose/families.h"
#include "decompose/tensors/indexing.h"
#include "decompose/tensors/scatter.h"

namespace pirkit {
namespace {

Exprs decompose_unique_consecutive(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Ints axes = op.ints("axis");
  const Expr x = axes.empty() ? flatten(op["x"]) : at_least_1d(op["x"]);
  const std::int64_t axis = axes.empty() ? 0 : x.axis(axes[0]);
  const Expr size = dim(x, axis);

  const Expr differs = to_index(narrow(x, axis, 1, kEnd) != narrow(x, axis, 0, -1));
  const Expr changes = reduce_max(differs, other_axes(x, {axis}));
  const Expr starts_run = narrow(b.ints({1, changes}), 0, 0, size);
  const Expr starts = positions_of(starts_run);
  const Expr ends = narrow(b.ints({starts, size}), 0, 1, kEnd);
  return {gather(x, starts, axis), cumsum(starts_run, 0) - 1, ends - starts};
}

/// Adds up the weights in each of `size` bins. Without weights, each element counts as 1.
Expr tally(Expr bins, Expr weights, const Input& size, DType dtype) {
  ExprBuilder& b = bins.builder();
  const Expr amounts =
      weights.exists() ? cast(flatten(weights), dtype) : b.full(sizes_of(bins), 1, dtype);
  return scatter_rows(b.full({size}, 0, dtype), bins, amounts, Combine::Add);
}

Exprs decompose_bincount(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr bins = to_index(flatten(op["x"]));
  const Expr weights = op["weights"];
  const Expr size = reduce_max(b.ints({bins + 1, op.index("minlength")}), {0});
  if (!weights.exists()) return {tally(bins, weights, size, b.index_dtype())};
  return {tally(bins, weights, size, weights.dtype() == DType::F32 ? DType::F32 : DType::F64)};
}

Exprs decompose_histogram(const OpView& op) {
  const Expr x = flatten(op["input"]);
  const std::int64_t count = op.integer("bins");
  if (count < 1 || count >= kEnd) refuse("it has {} bins", count);
  Expr low = op.scalar("min", x.dtype());
  Expr high = op.scalar("max", x.dtype());
  if (low.real() == high.real()) {
    low = reduce_min(x, {0});
    high = reduce_max(x, {0});
    const Expr margin = cast(low == high, x.dtype());
    low = low - margin;
    high = high + margin;
  }
  // What is out of range goes to one more bin, which is then dropped.
  const bool is_exact = !is_float(x.dtype()) || op.builder().capabilities().divides_exactly;
  if (!is_exact) refuse("its bins depend on an exact division of floats, which the runtime lacks");
  const Expr offset = is_float(x.dtype()) ? x - low : cast(x - low, DType::I64);
  const Expr bin = minimum(to_index(offset * count / (high - low)), count - 1);
  const Expr bins = where(x >= low && x <= high, bin, count);
  const bool is_density = op.flag("density");
  const DType dtype = is_density || op.has("weight") ? DType::F32 : bins.dtype();
  const Expr totals = narrow(tally(bins, op["weight"], count + 1, dtype), 0, 0, count);
  if (!is_density) return {totals};
  return {totals * (count / cast(high - low, dtype) / reduce_sum(totals, {0}))};
}

}  // namespace

RewriteTable counting_decompositions() {
  return {
      {"unique_consecutive", decompose_unique_consecutive},
      {"bincount", decompose_bincount},
      {"histogram", decompose_histogram},
  };
}

}  // namespace pirkit
