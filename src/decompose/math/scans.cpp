// Running sums, products and extremes.

#include "decompose/math/scans.h"

#include "decompose/families.h"

namespace pirkit {
namespace {

using Scan = Expr (*)(Expr x, std::int64_t axis);

/// Joins what an earlier stretch and a later one have come to. It must be associative.
using Join = FunctionRef<Exprs(const Exprs& earlier, const Exprs& later)>;

/// Joins each element with the one `distance` before it.
Exprs join_at_distance(const Exprs& tensors, std::int64_t axis, Expr distance, Join join) {
  Exprs earlier;
  Exprs later;
  for (const Expr x : tensors) {
    earlier.push_back(narrow(x, axis, 0, -distance));
    later.push_back(narrow(x, axis, distance, kEnd));
  }
  Exprs joined = join(earlier, later);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const Expr whole = concat({narrow(tensors[i], axis, 0, distance), joined[i]}, axis);
    joined[i] = assume(whole, Ints(tensors[i].dims()));
  }
  return joined;
}

/// An inclusive scan of tensors of one shape. The distance doubles, so it takes log2(size) steps.
Exprs scan(Exprs tensors, std::int64_t axis, Join join) {
  const Expr first = tensors.front();
  if (first.rank() == 0) return tensors;
  ExprBuilder& b = first.builder();
  const Expr size = dim(first, axis);
  Expr distance = b.index(1);
  if (const std::optional<std::int64_t> known = size.integer()) {
    for (std::int64_t left = *known - 1; left > 0; left /= 2) {
      tensors = join_at_distance(tensors, axis, distance, join);
      distance = distance * 2;
    }
    return tensors;
  }
  tensors.push_back(distance);
  tensors = b.loop(Expr(), size > 1, tensors, [&](Expr, const Exprs& carried) {
    Exprs next = join_at_distance({carried.begin(), carried.end() - 1}, axis, carried.back(), join);
    next.push_back(carried.back() * 2);
    return Trip{.next = next, .go_on = next.back() < size};
  });
  tensors.pop_back();
  return tensors;
}

Expr scan(Expr x, std::int64_t axis, FunctionRef<Expr(Expr, Expr)> join) {
  return scan(Exprs{x}, axis,
              [&](const Exprs& a, const Exprs& b) { return Exprs{join(a[0], b[0])}; })[0];
}

}  // namespace

Expr running_product(Expr x, std::int64_t axis) {
  return scan(x, axis, [](Expr a, Expr b) { return a * b; });
}

Expr running_max(Expr x, std::int64_t axis) {
  return scan(x, axis, [](Expr a, Expr b) { return maximum(a, b); });
}

Expr prepend(Expr x, std::int64_t axis, const Input& first) {
  Ints before(x.rank(), 0);
  before[x.axis(axis)] = 1;
  return pad(x, before, Ints(x.rank(), 0), first);
}

namespace {

/// Applies an inclusive scan in the way that the op's `exclusive` and `reverse` ask for.
Expr scan_as_asked(const OpView& op, Expr x, std::int64_t axis, const Input& neutral,
                   Scan inclusive) {
  if (x.rank() == 0) return x;
  const Ints flipped = op.flag("reverse") ? Ints{x.axis(axis)} : Ints{};
  x = flip(x, flipped);
  if (op.flag("exclusive"))
    x = assume(narrow(prepend(x, axis, neutral), axis, 0, -1), Ints(x.dims()));
  return flip(inclusive(x, axis), flipped);
}

Exprs decompose_cumprod(const OpView& op) {
  return {scan_as_asked(op, op["x"], op.integer("dim"), 1, running_product)};
}

Expr running_log_sum_exp(Expr x, std::int64_t axis) {
  return scan(x, axis, [](Expr a, Expr b) { return maximum(a, b) + log(exp(-abs(a - b)) + 1); });
}

/// Paddle starts from the lowest finite number, which also keeps -inf from meeting itself.
Exprs decompose_logcumsumexp(const OpView& op) {
  const Expr x = op.flag("flatten") ? flatten(op["x"]) : op["x"];
  const DType working = x.dtype() == DType::F64 ? widest_float(x) : DType::F32;
  const double lowest = -largest_finite(working);
  const Expr finite = maximum(cast(x, working), lowest);
  const Expr sums = scan_as_asked(op, finite, op.integer("axis"), lowest, running_log_sum_exp);
  return {unless_single(op, x, cast(sums, x.dtype()))};
}

/// The later of two equal elements wins, and so does a NaN.
Exprs decompose_running_extreme(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr x = op["x"];
  if (x.rank() == 0) return {x, b.constant(0, op.dtype("dtype"))};
  const std::int64_t axis = x.axis(op.integer("axis"));
  Exprs tensors = {x};
  if (op.is_used("indices")) {
    const Expr places = cast(positions(x, axis), op.dtype("dtype"));
    tensors.push_back(expand(along_axis(places, axis, x.rank()), shape_of(x)));
  }
  tensors = scan(tensors, axis, [&](const Exprs& earlier, const Exprs& later) {
    Expr wins = op.is("cummax") ? later[0] >= earlier[0] : later[0] <= earlier[0];
    if (is_float(x.dtype())) wins = wins || is_nan(later[0]);
    Exprs chosen;
    for (std::size_t i = 0; i < later.size(); ++i)
      chosen.push_back(where(wins, later[i], earlier[i]));
    return chosen;
  });
  return tensors;
}

}  // namespace

Expr unless_single(const OpView& op, Expr x, Expr sums) {
  return op.flag("exclusive") ? where(numel(x) == 1, x, sums) : sums;
}

RewriteTable scans_decompositions() {
  return {
      {"cumprod", decompose_cumprod},
      {"logcumsumexp", decompose_logcumsumexp},
      {"running_extreme", decompose_running_extreme},
  };
}

}  // namespace pirkit
