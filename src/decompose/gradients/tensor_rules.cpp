// The gradients of the ops that move elements about, and of reductions.

#include <cmath>

#include "decompose/gradients/rules.h"
#include "decompose/tensors/indexing.h"
#include "decompose/tensors/scatter.h"
#include "decompose/tensors/slicing.h"

namespace pirkit {
namespace {

Exprs reshape_gradient(const Pullback& pullback) {
  return {reshape(pullback.out_grad(), sizes_of(pullback.op.input()))};
}

Exprs transpose_gradient(const Pullback& pullback) {
  const Expr gradient = pullback.out_grad();
  const Ints permutation = pullback.op.ints("perm");
  Ints inverse(permutation.size());
  for (const std::int64_t axis : axes_between(0, std::ssize(permutation))) {
    inverse.at(gradient.axis(permutation[axis])) = axis;
  }
  return {transpose(gradient, inverse)};
}

Exprs expand_gradient(const Pullback& pullback) {
  return {summed_to(pullback.out_grad(), pullback.op.input(), {pullback.out_grad()})};
}

Exprs tile_gradient(const Pullback& pullback) {
  Expr gradient = pullback.out_grad();
  const Expr x = with_rank(pullback.op["x"], gradient.rank());
  const Exprs counts = elements_of(pullback.op.int_list("repeat_times"));
  std::int64_t axis = x.rank() - std::ssize(counts);
  for (const Expr count : counts) {
    if (count.integer() != 1) {
      const IntList sizes = {shape_of(gradient, 0, axis), count, dim(x, axis),
                             shape_of(gradient, axis + 1)};
      gradient = reduce_sum(reshape(gradient, sizes), {axis});
    }
    ++axis;
  }
  return {with_rank(gradient, pullback.op["x"].rank())};
}

Exprs concat_gradient(const Pullback& pullback) {
  const std::int64_t axis = pullback.op.integer("axis");
  Exprs parts;
  Expr start = pullback.op.builder().index(0);
  for (const Expr part : pullback.op.list("x")) {
    const Expr end = start + dim(part, axis);
    parts.push_back(narrow(pullback.out_grad(), axis, start, end));
    start = end;
  }
  return {pullback.op.builder().list(parts)};
}

Exprs stack_gradient(const Pullback& pullback) {
  Exprs parts = pullback.op.list("x");
  for (std::size_t i = 0; i < parts.size(); ++i) {
    parts[i] = gather(pullback.out_grad(), i, pullback.op.integer("axis"));
  }
  return {pullback.op.builder().list(parts)};
}

Exprs slice_gradient(const Pullback& pullback) {
  const OpView& op = pullback.op;
  const Expr x = op["input"];
  Exprs before(x.rank(), op.builder().index(0));
  Exprs after = before;
  for (const SliceBounds& bounds : bounds_of(op)) {
    const Selection selection(x, bounds);
    before[bounds.axis] = selection.first;
    after[bounds.axis] = dim(x, bounds.axis) - selection.first - selection.span;
  }
  const Ints dropped = sorted_axes(x, op.ints("decrease_axis"));
  const Expr gradient = with_rank(pullback.out_grad(), x.rank() - std::ssize(dropped));
  return {assume(pad(unsqueeze(gradient, dropped), before, after), Ints(x.dims()))};
}

Exprs gather_gradient(const Pullback& pullback) {
  const OpView& op = pullback.op;
  const Expr x = op["x"];
  const Expr indices = op.is("gather") ? without_unit_column(op["index"]) : op["indices"];
  const std::int64_t axis = x.axis(op.integer("axis"));
  const Expr rows =
      move_axis(merge_axes(pullback.out_grad(), axis, axis + indices.rank()), axis, 0);
  const Expr zeros = op.builder().full({dim(x, axis), shape_of(rows, 1)}, 0, x.dtype());
  return {move_axis(scatter_rows(zeros, flatten(indices), rows, Combine::Add), 0, axis)};
}

Exprs topk_gradient(const Pullback& pullback) {
  const Expr x = pullback.op["x"];
  if (x.rank() == 0) return {pullback.out_grad()};
  return {apply("put_along_axis", {full_like(x, 0), pullback.results[1], pullback.out_grad()},
                {{"axis", x.axis(pullback.op.integer("axis"))}, {"reduce", "assign"}})};
}

Exprs cumsum_gradient(const Pullback& pullback) {
  const OpView& op = pullback.op;
  const Expr sums = op.remake(pullback.out_grad(), {{"reverse", !op.flag("reverse")}}).front();
  return {op.flag("flatten") ? reshape(sums, sizes_of(op["x"])) : sums};
}

/// The operand of a reduction, and its result and gradient with an axis for each of the operand's.
struct Reduction {
  explicit Reduction(const Pullback& pullback) : x(pullback.op["x"]) {
    const OpView& op = pullback.op;
    const auto is_set = [&](std::string_view flag) { return op.has(flag) && op.flag(flag); };
    axes = axes_or_all(x, is_set("reduce_all") || is_set("asvector") ? Ints{} : op.ints("axis"));
    out = with_reduced_axes(pullback.out(), x, axes);
    gradient = with_reduced_axes(pullback.out_grad(), x, axes);
  }

  Expr x;
  Ints axes;
  Expr out;
  Expr gradient;
};

Exprs sum_gradient(const Pullback& pullback) {
  auto [x, axes, out, gradient] = Reduction(pullback);
  if (pullback.op.is("mean")) gradient = gradient / cast(size_of_axes(x, axes), gradient.dtype());
  return {expand(gradient, sizes_of(x))};
}

/// Equal elements share the gradient.
Exprs extreme_gradient(const Pullback& pullback) {
  const auto [x, axes, out, gradient] = Reduction(pullback);
  const Expr is_extreme = cast(x == out, x.dtype());
  return {is_extreme * (gradient / reduce_sum(is_extreme, axes, true))};
}

/// The product of the other elements, which a division gives only if the element is not 0.
Exprs prod_gradient(const Pullback& pullback) {
  const auto [x, axes, out, gradient] = Reduction(pullback);
  const Expr is_zero = cast(x == 0, x.dtype());
  const Expr nonzero = x + is_zero;
  const Expr other_zeros = reduce_sum(is_zero, axes, true) - is_zero;
  return {where(other_zeros > 0, 0, gradient * reduce("prod", nonzero, axes, true) / nonzero)};
}

/// As in Paddle, it is 0 where the norm is 0.
Exprs norm_gradient(const Pullback& pullback) {
  const auto [x, axes, out, gradient] = Reduction(pullback);
  const double order = pullback.op.has("porder") ? pullback.op.real("porder") : 2;
  if (order == 0) return {};
  const Expr direction = apply("sign", x);
  if (order == 1) return {gradient * direction};
  if (std::isinf(order)) return {where(abs(x) == out, gradient * direction, 0)};
  const Expr norm = where(out == 0, 1, out);
  if (order == 2) return {x * (gradient / norm)};
  return {gradient * direction * pow(where(x == 0, 1, abs(x) / norm), order - 1)};
}

}  // namespace

GradientTable tensor_gradients() {
  return {
      {"reshape", reshape_gradient}, {"transpose", transpose_gradient},
      {"expand", expand_gradient},   {"tile", tile_gradient},
      {"concat", concat_gradient},   {"stack", stack_gradient},
      {"slice", slice_gradient},     {"gather", gather_gradient},
      {"topk", topk_gradient},       {"cumsum", cumsum_gradient},
      {"sum", sum_gradient},         {"extreme", extreme_gradient},
      {"prod", prod_gradient},       {"norm", norm_gradient},
  };
}

}  // namespace pirkit
