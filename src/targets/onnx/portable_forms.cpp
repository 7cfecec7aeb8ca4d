#include "targets/onnx/portable_forms.h"

#include <algorithm>
#include <numbers>

#include "decompose/forms.h"
#include "decompose/layers/interpolation.h"
#include "decompose/math/random.h"
#include "decompose/math/roundings.h"
#include "decompose/tensors/scatter.h"
#include "decompose/tensors/slicing.h"
#include "import/pir/interpolation.h"
#include "pirkit/decompose.h"

namespace pirkit::onnx {
namespace {

/// Runtimes drop a cast to a 16-bit float and back, and with it the rounding.
Exprs rounded_before_casting(const OpView& op) {
  if (!is_float(op["x"].dtype())) return {};
  if (casts_on_cpu_to(op.operation(), DType::F16)) return {cast_to_nearest_f16(op["x"])};
  if (casts_on_cpu_to(op.operation(), DType::BF16)) return {cast_to_nearest_bf16(op["x"])};
  return {};
}

/// For a runtime that takes the logarithm of `1 + exp(x)` as it stands.
Exprs softplus_without_overflow(const OpView& op) {
  // From here on, the softplus of a float64 rounds to the number itself.
  constexpr double kLinearFrom = 40;
  const Expr y = op["x"] * op.real("beta");
  const Expr curved =
      op.remake(minimum(y, kLinearFrom), {{"beta", 1.0}, {"threshold", 2 * kLinearFrom}}).front();
  return {where(y > std::min(op.real("threshold"), kLinearFrom), y, curved) / op.real("beta")};
}

/// For a runtime whose Equal takes no bools.
Exprs bools_as_integers(const OpView& op) {
  if (op["x"].dtype() != DType::Bool) return {};
  return op.remake(cast(op["x"], DType::I32), {{"y", cast(op["y"], DType::I32)}});
}

/// For a runtime that takes no negative index, and no fewer indices than elements on another axis.
Exprs plain_indices_along_axis(const OpView& op) {
  Expr x = op["arr"];
  if (x.rank() == 0) return {};
  const std::int64_t axis = x.axis(op.integer("axis"));
  for (const std::int64_t other : other_axes(x, {axis})) {
    const bool is_whole = x.size(other) != kDynamic && x.size(other) == op["indices"].size(other);
    if (is_whole || !op.is("take_along_axis")) continue;
    // OpenVINO infers from the node that a slice of a dynamic axis takes all of it, and drops it.
    x = x.size(other) == kDynamic ? gather(x, positions(op["indices"], other), other)
                                  : narrow(x, other, 0, dim(op["indices"], other));
  }
  return op.remake(x, {{"indices", from_the_front(op["indices"], dim(x, axis))}});
}

/// One index for each row of a matrix, in the place of several coordinates that may be negative.
Exprs coordinates_as_rows(const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t depth = op["index"].size(-1);
  if (depth == 0) return {};
  if (op.is("gather_nd")) {
    return {
        gather(merge_axes(x, 0, std::max<std::int64_t>(depth, 1)), row_numbers(x, op["index"]))};
  }
  const auto scatter = [&](Expr all, Expr rows, Expr updates) {
    return op.remake(all, {{"index", unsqueeze(rows, {1})}, {"updates", updates}}).front();
  };
  const std::int64_t rank = op["index"].rank() - 1 + x.rank() - depth;
  return {scatter_as_rows(x, op["index"], with_rank(op["updates"], rank), scatter)};
}

/// For a runtime that does not bring the bounds of a slice into its axis.
Exprs bounds_inside(const OpView& op) {
  const Expr x = op.input();
  const Ints dropped = op.has("decrease_axis") ? sorted_axes(x, op.ints("decrease_axis")) : Ints{};
  IntList starts;
  IntList ends;
  bool changes = false;
  for (SliceBounds bounds : bounds_of(op)) {
    const bool is_plain = bounds.start.integer() == 0 && bounds.end.integer() >= 0;
    if (!is_plain && bounds.step.integer() > 0 && std::ranges::count(dropped, bounds.axis) == 0) {
      const Selection selection(x, bounds);
      bounds.start = selection.first;
      bounds.end = selection.first + selection.span;
      changes = true;
    }
    starts.push_back(bounds.start);
    ends.push_back(bounds.end);
  }
  if (!changes) return {};
  return op.remake(
      {{"starts", op.builder().int_array(starts)}, {"ends", op.builder().int_array(ends)}});
}

/// For a runtime whose Where broadcasts only a single number.
Exprs choices_of_one_shape(const OpView& op) {
  Exprs operands = {op["condition"], op["x"], op["y"]};
  const auto widest = *std::ranges::max_element(operands, {}, &Expr::rank);
  const auto fits = [&](Expr x) { return x.rank() == 0 || have_one_shape(x, widest); };
  if (std::ranges::all_of(operands, fits)) return {};
  operands = broadcast_together(operands);
  return op.remake(operands[0], {{"x", operands[1]}, {"y", operands[2]}});
}

/// MNN gives wrong numbers where it has to repeat a last choice of several elements.
Exprs last_choice_whole(const OpView& op) {
  const Ints& dims = op.result_type().dims();
  const Expr y = op["y"];
  if (element_count(y.dims()) == 1) return {};
  Ints aligned(dims.size() - y.rank(), 1);
  std::ranges::copy(y.dims(), std::back_inserter(aligned));
  const auto is_whole = [](std::int64_t size, std::int64_t full) { return size != 1 || full == 1; };
  if (std::ranges::equal(aligned, dims, is_whole)) return {};
  return op.remake({{"y", broadcast_together({op["condition"], op["x"], y}).back()}});
}

/// For a runtime that multiplies only matrices of floats.
Exprs integer_product_as_sum(const OpView& op) {
  if (is_float(op["x"].dtype()) || op["x"].rank() < 2 || op["y"].rank() < 2) return {};
  const Expr x = oriented_factor(op, "x");
  const Expr y = oriented_factor(op, "y");
  return {reduce_sum(unsqueeze(x, {-1}) * unsqueeze(y, {-3}), {-2})};
}

/// BERT numbers its tokens by summing ones, and TensorRT has a running sum only for floats.
Exprs ones_counted(const OpView& op) {
  const Expr x = op["x"];
  const std::optional<OpView> fill = producer(x, {"full_with_tensor", "full_like"});
  if (!fill || !is_integer(x.dtype()) || (*fill)["value"].real() != 1) return {};
  if (x.rank() == 0 || op.flag("flatten") || op.flag("reverse")) return {};
  const std::int64_t axis = x.axis(op.integer("axis"));
  const Expr counts = positions(x, axis) + (op.flag("exclusive") ? 0 : 1);
  return {cast(along_axis(counts, axis, x.rank()) * x, op.result_type().dtype())};
}

/// Box and Muller's transform. One draw gives both of its numbers, since two may get one seed.
Exprs normal_from_uniform(const OpView& op) {
  if (!is_standard_draw(op)) return decompose(op);
  const Expr pairs = draw_unit(op, {2, op.int_list("shape")}, op.dtype("dtype"));
  const Expr radius = sqrt(-2 * log(1 - gather(pairs, 0)));
  return {radius * apply("cos", gather(pairs, 1) * (2 * std::numbers::pi))};
}

/// For a runtime whose scatters only replace. It takes a number for each pair of a row and an
/// update.
Exprs sums_by_a_product(const OpView& op) {
  if (op["index"].size(-1) == 0) return {};
  const auto add = [](Expr all, Expr rows, Expr updates) {
    const Expr is_named = unsqueeze(positions(all, 0), {1}) == rows;
    const Expr matrix =
        reshape(updates, {dim(rows, 0), size_of_axes(all, axes_between(1, all.rank()))});
    return all + reshape(matmul(cast(is_named, all.dtype()), matrix), shape_of(all));
  };
  const Expr x = op["x"];
  const std::int64_t rank = op["index"].rank() - 1 + x.rank() - op["index"].size(-1);
  return {scatter_as_rows(x, op["index"], with_rank(op["updates"], rank), add)};
}

/// For a runtime whose recurrent layers fail on first states that are constant zeros.
Exprs states_from_the_input(const OpView& op) {
  if (!op.is_used("state")) return {};
  const Expr zeros = minimum(abs(slice(op["x"], {0, 2}, Ints{0, 0}, Ints{1, 1})), 0);
  Exprs states = op.list("pre_state");
  // It also fails if the two states of an LSTM are one tensor.
  states[0] = states[0] + zeros;
  if (states.size() > 1) states[1] = states[1] - zeros;
  return op.remake({{"pre_state", op.builder().list(states)}});
}

/// For a runtime that gets the first or last states of a recurrent layer wrong.
Exprs without_states_only(const OpView& op) {
  const auto is_constant = [](Expr x) { return x.constant().has_value(); };
  if (op.is_used("state") || !std::ranges::all_of(op.list("pre_state"), is_constant))
    refuse("the runtime takes no states of a recurrent layer");
  return {};
}

Exprs branches_of_one_type(const OpView& op) {
  const Operation& choice = op.operation();
  for (const Value* result : choice.results()) {
    const Type first = choice.body(0).last_op()->operand(result->index())->type();
    const Type second = choice.body(1).last_op()->operand(result->index())->type();
    if (first == second) continue;
    refuse("the runtime cannot choose between {} and {}", to_string(first), to_string(second));
  }
  return {};
}

/// For a runtime that takes few forms of the ops which only change a shape.
Exprs static_reshape(const OpView& op) {
  const Ints& dims = op.result_type().dims();
  if (!is_static(dims) || has_empty_axis(dims)) return {};
  return {reshape(op.input(), dims)};
}

/// Attention moves the axis of Q, K and V to the front, and picks each. Picking first leaves the
/// batch where it is.
Exprs pick_before_transposing(const OpView& op) {
  const std::optional<OpView> moved = producer(op.input(), {"transpose"});
  const std::optional<Ints> start = op.known_ints("starts");
  if (!moved || !start || op.ints("axes") != Ints{0} || op.ints("decrease_axis") != Ints{0})
    return {};
  Ints order = moved->ints("perm");
  for (std::int64_t& axis : order) {
    axis = moved->input().axis(axis);
  }
  const std::int64_t picked = order.front();
  order.erase(order.begin());
  for (std::int64_t& axis : order) {
    if (axis > picked) --axis;
  }
  return {transpose(gather(moved->input(), start->front(), picked), order)};
}

Exprs forward_slices_only(const OpView& op) {
  const auto goes_forward = [](const SliceBounds& bounds) { return bounds.step.integer() > 0; };
  return std::ranges::all_of(bounds_of(op), goes_forward) ? Exprs() : decompose(op);
}

/// For a runtime that does not slice backwards.
Exprs flip_by_moving(const OpView& op) {
  constexpr std::int64_t kMostPieces = 8;
  Expr x = op["x"];
  for (const std::int64_t axis : sorted_axes(x, op.ints("axis"))) {
    if (x.size(axis) < 1 || x.size(axis) > kMostPieces) {
      x = gather(x, dim(x, axis) - 1 - positions(x, axis), axis);
      continue;
    }
    Exprs pieces = split_evenly(x, axis, x.size(axis));
    std::ranges::reverse(pieces);
    x = concat(pieces, axis);
  }
  return {x};
}

/// For a runtime that places its samples by the sizes alone, whatever the scales are.
Exprs plain_interpolation_only(const OpView& op) {
  const Interpolation how(op);
  if (how.method() == Interpolation::Method::Nearest) return {};
  const bool has_lone_sample = std::ranges::any_of(
      axes_between(0, how.rank()), [&](std::int64_t i) { return how.size(i).integer() == 1; });
  const bool has_odd_scale = how.is_scaled() && !how.enlarges_by_whole_factors();
  return has_lone_sample || has_odd_scale ? decompose(op) : Exprs();
}

/// Paddle 3.3 multiplies a size by a scale in float64, which several runtimes do in fewer bits.
Exprs scaled_sizes_in_integers(const OpView& op) {
  const Interpolation how(op);
  const bool is_computed = !is_static(op["x"].dims()) || how.fixed_scales().empty();
  if (is_computed && how.has_wide_scales())
    versions::spell_out_interpolated_sizes(op, versions::Side::Newer);
  return {};
}

/// For a runtime that takes a variance as E[x*x] - E[x]^2, which loses its digits far from zero.
Exprs centred_first(const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t first = op.has("begin_norm_axis") ? x.axis(op.integer("begin_norm_axis")) : 2;
  const bool gives_statistics =
      std::ranges::any_of(op.operation().results().subspan(1), &Value::has_uses);
  if (first >= x.rank() || gives_statistics) return {};
  return op.remake(x - reduce_mean(x, axes_between(first, x.rank()), true));
}

}  // namespace

RewriteTable portable_forms() {
  return {
      {"rounded_before_casting", rounded_before_casting},
      {"softplus_without_overflow", softplus_without_overflow},
      {"bools_as_integers", bools_as_integers},
      {"plain_indices_along_axis", plain_indices_along_axis},
      {"coordinates_as_rows", coordinates_as_rows},
      {"bounds_inside", bounds_inside},
      {"choices_of_one_shape", choices_of_one_shape},
      {"last_choice_whole", last_choice_whole},
      {"integer_product_as_sum", integer_product_as_sum},
      {"ones_counted", ones_counted},
      {"normal_from_uniform", normal_from_uniform},
      {"sums_by_a_product", sums_by_a_product},
      {"states_from_the_input", states_from_the_input},
      {"without_states_only", without_states_only},
      {"branches_of_one_type", branches_of_one_type},
      {"static_reshape", static_reshape},
      {"pick_before_transposing", pick_before_transposing},
      {"forward_slices_only", forward_slices_only},
      {"flip_by_moving", flip_by_moving},
      {"plain_interpolation_only", plain_interpolation_only},
      {"scaled_sizes_in_integers", scaled_sizes_in_integers},
      {"centred_first", centred_first},
  };
}

}  // namespace pirkit::onnx
