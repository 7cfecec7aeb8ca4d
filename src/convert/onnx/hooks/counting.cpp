// Finding and counting distinct values.

#include <array>

#include "convert/onnx/hooks/axes.h"
#include "convert/onnx/hooks/indexing.h"
#include "convert/onnx/hooks/scatter.h"

namespace pirkit::onnx {
namespace {

DType index_dtype(const SourceOp& op) {
  return op.dtype("dtype") == DType::I32 ? DType::I32 : DType::I64;
}

Results lower_unique(Graph& g, const SourceOp& op) {
  const Ints axes = op.ints("axis");
  const Term x = axes.empty() ? op["x"] : at_least_1d(op["x"]);
  std::vector<Setting> attributes = {{"sorted", op.flag("is_sorted") ? 1 : 0}};
  if (!axes.empty()) attributes.push_back({"axis", x.axis(axes[0])});
  const Terms found = g.op_with_results(4, "Unique", {axes.empty() ? flatten(x) : x}, attributes);
  const DType dtype = index_dtype(op);
  return {found[0], cast(found[1], dtype), cast(found[2], dtype), cast(found[3], dtype)};
}

Results lower_unique_consecutive(Graph& g, const SourceOp& op) {
  const Ints axes = op.ints("axis");
  const Term x = axes.empty() ? flatten(op["x"]) : at_least_1d(op["x"]);
  const std::int64_t axis = axes.empty() ? 0 : x.axis(axes[0]);
  const Term size = dim(x, axis);

  const Term differs = cast(narrow(x, axis, 1, kEnd) != narrow(x, axis, 0, -1), DType::I64);
  const Term changes = reduce_max(differs, other_axes(x, {axis}));
  const Term starts_run = narrow(g.ints({1, changes}), 0, 0, size);
  const Term starts = gather(nonzero_coordinates(starts_run), 0);
  const Term ends = narrow(g.ints({starts, size}), 0, 1, kEnd);
  const DType dtype = index_dtype(op);
  return {gather(x, starts, axis), cast(cumsum(starts_run, 0) - 1, dtype),
          cast(ends - starts, dtype)};
}

/// Adds up the weights in each of `size` bins. Without weights, each element counts as 1.
Term tally(Term bins, Term weights, const Input& size, DType dtype) {
  Graph& g = bins.graph();
  const Term zeros = g.full({size}, 0, dtype);
  if (weights.exists())
    return scatter_rows(zeros, bins, cast(flatten(weights), dtype), Combine::Add);
  const Terms found = g.op_with_results(4, "Unique", {bins});
  return scatter_rows(zeros, found[0], cast(found[3], dtype), Combine::Replace);
}

Results lower_bincount(Graph& g, const SourceOp& op) {
  const Term bins = cast(flatten(op["x"]), DType::I64);
  const Term weights = op["weights"];
  const Term size = reduce_max(g.ints({bins + 1, op.scalar("minlength", DType::I64)}), {0});
  if (!weights.exists()) return {tally(bins, weights, size, DType::I64)};
  return {tally(bins, weights, size, weights.dtype() == DType::F32 ? DType::F32 : DType::F64)};
}

Results lower_histogram(Graph&, const SourceOp& op) {
  const Term x = flatten(op["input"]);
  const std::int64_t count = op.integer("bins");
  if (count < 1 || count == kEnd) refuse("it has {} bins", count);
  Term low = op.scalar("min", x.dtype());
  Term high = op.scalar("max", x.dtype());
  if (low.real() == high.real()) {
    low = reduce_min(x, {0});
    high = reduce_max(x, {0});
    const Term margin = cast(low == high, x.dtype());
    low = low - margin;
    high = high + margin;
  }
  // What is out of range goes to one more bin, which is then dropped.
  const Term offset = is_float(x.dtype()) ? x - low : cast(x - low, DType::I64);
  const Term bin = minimum(cast(offset * count / (high - low), DType::I64), count - 1);
  const Term bins = where(x >= low && x <= high, bin, count);
  const bool is_density = op.flag("density");
  const DType dtype = is_density || op.has("weight") ? DType::F32 : DType::I64;
  const Term totals = narrow(tally(bins, op["weight"], count + 1, dtype), 0, 0, count);
  if (!is_density) return {totals};
  return {totals * (count / cast(high - low, dtype) / reduce_sum(totals, {0}))};
}

}  // namespace

HookTable<Lowering> counting_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"unique", lower_unique},
      {"unique_consecutive", lower_unique_consecutive},
      {"bincount", lower_bincount},
      {"histogram", lower_histogram},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
