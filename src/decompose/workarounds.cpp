// Forms of an op that avoid a defect which runtimes of both ONNX and .pdmodel files have.

#include <algorithm>
#include <cmath>

#include "decompose/forms.h"
#include "decompose/layers/pooling.h"
#include "decompose/tensors/slicing.h"

namespace pirkit {
namespace {

/// In a cast to a narrower integer, Paddle keeps the low bits, but these runtimes saturate.
Exprs wrapped_before_narrowing(const OpView& op) {
  const Expr x = op["x"];
  const DType dtype = op.dtype("dtype");
  if (!is_integer(x.dtype()) || !is_integer(dtype) || size_of(dtype) > 2 || x.dtype() == dtype)
    return {};
  const std::int64_t count = 1 << (8 * size_of(dtype));
  const std::int64_t least = dtype == DType::U8 || dtype == DType::U16 ? 0 : -count / 2;
  const Expr wide = size_of(x.dtype()) <= 2 ? cast(x, DType::I32) : x;
  return {cast((wide - least) % count + least, dtype)};
}

/// For a runtime whose broadcasting is reliable only if the right operand is a single number.
Exprs operands_of_one_shape(const OpView& op) {
  const Expr x = op["x"];
  const Expr y = op["y"];
  if (have_one_shape(x, y) || (element_count(y.dims()) == 1 && y.rank() <= x.rank())) return {};
  return with_operands_broadcast(op);
}

Exprs cast_to_bool_by_comparison(const OpView& op) {
  const Expr x = op["x"];
  if (x.dtype() == op.dtype("dtype")) return {x};
  return op.dtype("dtype") == DType::Bool ? Exprs{x != 0} : Exprs();
}

/// For a runtime whose `max` starts from the lowest finite number, and so gives that number if all
/// elements are -inf; likewise for `min`. After halving, no finite element equals that number.
/// Doubling the result then restores finite numbers, and overflows that one to infinity.
Exprs extremum_of_halves(const OpView& op) {
  return op["x"].dtype() == DType::F32 ? Exprs{op.remake(op["x"] * 0.5).front() * 2} : Exprs();
}

Exprs static_filter_only(const OpView& op) {
  if (!is_static(op["filter"].dims())) refuse("the runtime needs a filter of a static shape");
  return {};
}

/// Paddle gives one window to an input that is less than a stride too small for it, and a runtime
/// may fail. Padding that does not count makes room, and the window that it may add is cut off.
Exprs room_for_one_window(const OpView& op) {
  if (!slides(op) || op.text("padding_algorithm") == "SAME") return {};
  const Window window(op);
  if (op.text("pooling_type") == "avg" && !op.flag("exclusive") && window.is_padded()) return {};
  Window roomy = window;
  Ints cut_axes;
  IntList counts;
  for (std::int64_t i = 0; i < window.rank(); ++i) {
    const std::int64_t least_size = window.kernel[i] - window.before[i] - window.after[i];
    const std::int64_t size = op["x"].size(2 + i);
    if (window.strides[i] < 2 || std::max<std::int64_t>(size, 1) >= least_size) continue;
    roomy.after[i] = std::min(window.after[i] + window.strides[i] - 1, window.kernel[i] - 1);
    cut_axes.push_back(2 + i);
    counts.push_back(window.count(i));
  }
  if (cut_axes.empty()) return {};
  const Expr y = op.remake({{"paddings", roomy.paddings()},
                            {"padding_algorithm", "EXPLICIT"},
                            {"exclusive", true}})
                     .front();
  return {slice(y, cut_axes, Ints(cut_axes.size(), 0), counts)};
}

/// Several runtimes mistake a vector that is added to a `matmul` for its bias, even if it lies
/// along another axis than the last. This broadcasts it along the last axis, so that it is no
/// vector.
Exprs bias_along_last_axis(const OpView& op) {
  for (const auto& [product, other] : {std::pair{"x", "y"}, {"y", "x"}}) {
    const Expr x = op[product];
    if (x.rank() < 3 || !producer(x, {"matmul"}) || op[other].rank() > x.rank()) continue;
    const Expr y = with_rank(op[other], x.rank());
    const bool is_a_line = std::ranges::count(y.dims(), 1) == y.rank() - 1;
    if (is_a_line && y.size(-1) == 1 && x.size(-1) > 1 && element_count(y.dims()) == x.size(-1))
      op.set({other, broadcast(y, {x.size(-1)})});
  }
  return {};
}

Exprs matmul_without_broadcast(const OpView& op) {
  const bool is_row = op["x"].rank() == 1;
  const bool is_column = op["y"].rank() == 1;
  Expr x = is_row ? unsqueeze(op["x"], {0}) : op["x"];
  Expr y = is_column ? unsqueeze(op["y"], {1}) : op["y"];
  const auto batch_of = [](Expr each) { return Ints(each.dims().begin(), each.dims().end() - 2); };
  if (y.rank() > 2 && (batch_of(x) != batch_of(y) || !is_static(batch_of(x)))) {
    x = broadcast(x, {shape_of(y, 0, -2), 1, 1});
    y = expand(y, {shape_of(x, 0, -2), shape_of(y, -2)});
  }
  if (x.is(op["x"]) && y.is(op["y"])) return {};
  const Expr product = op.remake(x, {{"y", y},
                                     {"transpose_x", !is_row && op.flag("transpose_x")},
                                     {"transpose_y", !is_column && op.flag("transpose_y")}})
                           .front();
  Ints added;
  if (is_row) added.push_back(-2);
  if (is_column) added.push_back(-1);
  return {squeeze(product, added)};
}

/// OpenVINO fails on some vectors, and on a batch of weights.
Exprs unusual_matmul_without_broadcast(const OpView& op) {
  const bool has_vector = op["x"].rank() == 1 || op["y"].rank() == 1;
  return has_vector || op["x"].rank() < op["y"].rank() ? matmul_without_broadcast(op) : Exprs();
}

}  // namespace

Exprs whole_power_as_product(const OpView& op) {
  constexpr double kMostFactors = 64;
  const Expr x = op["x"];
  const double exponent = op.real("y");
  if (exponent != std::trunc(exponent)) return {};
  if (std::abs(exponent) > kMostFactors || (exponent < 0 && !is_float(x.dtype())))
    refuse("it raises to the power of {}", exponent);
  Expr power = exponent == 0 ? full_like(x, 1) : x;
  for (int i = 1; i < static_cast<int>(std::abs(exponent)); ++i) {
    power = power * x;
  }
  return {exponent < 0 ? 1 / power : power};
}

Exprs with_operands_broadcast(const OpView& op) {
  const Exprs both = broadcast_together({op["x"], op["y"]});
  return op.remake(both[0], {{"y", both[1]}});
}

Exprs last_index_to_the_end(const OpView& op) {
  const Ints dropped = sorted_axes(op.input(), op.ints("decrease_axis"));
  const Ints starts = op.known_ints("starts").value_or(Ints());
  const bool may_end_at_0 = std::ranges::count(op.known_ints("ends").value_or(Ints{0}), 0) > 0;
  if (dropped.empty() || std::ranges::count(starts, -1) == 0 || !may_end_at_0) return {};
  IntList ends;
  for (const SliceBounds& bounds : bounds_of(op)) {
    const bool is_last =
        bounds.start.integer() == -1 && std::ranges::count(dropped, bounds.axis) > 0;
    ends.push_back(is_last ? op.builder().index(kEnd) : bounds.end);
  }
  op.set({"ends", op.builder().int_array(ends)});
  return {};
}

Exprs computed_index_from_the_front(const OpView& op) {
  const Ints dropped = sorted_axes(op.input(), op.ints("decrease_axis"));
  if (dropped.empty() || op.known_ints("starts")) return {};
  IntList starts;
  IntList ends;
  for (SliceBounds bounds : bounds_of(op)) {
    if (std::ranges::count(dropped, bounds.axis) > 0) {
      bounds.start = from_the_front(bounds.start, dim(op.input(), bounds.axis));
      bounds.end = bounds.start + 1;
    }
    starts.push_back(bounds.start);
    ends.push_back(bounds.end);
  }
  op.set({"starts", op.builder().int_array(starts)});
  op.set({"ends", op.builder().int_array(ends)});
  return {};
}

RewriteTable shared_workarounds() {
  return {
      {"last_index_to_the_end", last_index_to_the_end},
      {"computed_index_from_the_front", computed_index_from_the_front},
      {"whole_power_as_product", whole_power_as_product},
      {"wrapped_before_narrowing", wrapped_before_narrowing},
      {"operands_of_one_shape", operands_of_one_shape},
      {"cast_to_bool_by_comparison", cast_to_bool_by_comparison},
      {"extremum_of_halves", extremum_of_halves},
      {"static_filter_only", static_filter_only},
      {"room_for_one_window", room_for_one_window},
      {"bias_along_last_axis", bias_along_last_axis},
      {"matmul_without_broadcast", matmul_without_broadcast},
      {"unusual_matmul_without_broadcast", unusual_matmul_without_broadcast},
  };
}

}  // namespace pirkit
