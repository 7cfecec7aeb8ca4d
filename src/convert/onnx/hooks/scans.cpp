// Running sums, products and extremes.

#include "convert/onnx/hooks/scans.h"

#include <array>

#include "convert/onnx/hooks/axes.h"
#include "convert/onnx/hooks/extremes.h"
#include "convert/onnx/hooks/manipulation.h"

namespace pirkit::onnx {
namespace {

/// Joins what an earlier stretch and a later one have come to. It must be associative.
using Join = FunctionRef<Terms(const Terms& earlier, const Terms& later)>;

/// Joins each element with the one `distance` before it.
Terms join_at_distance(const Terms& tensors, std::int64_t axis, Term distance, Join join) {
  Terms earlier;
  Terms later;
  for (const Term x : tensors) {
    earlier.push_back(narrow(x, axis, 0, -distance));
    later.push_back(narrow(x, axis, distance, kEnd));
  }
  Terms joined = join(earlier, later);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const Term whole = concat({narrow(tensors[i], axis, 0, distance), joined[i]}, axis);
    joined[i] = assume(whole, Ints(tensors[i].dims()));
  }
  return joined;
}

/// An inclusive scan of tensors of one shape. The distance doubles, so it takes log2(size) steps.
Terms scan(Terms tensors, std::int64_t axis, Join join) {
  const Term first = tensors.front();
  if (first.rank() == 0) return tensors;
  Graph& g = first.graph();
  const Term size = dim(first, axis);
  Term distance = g.constant(1, DType::I64);
  if (const std::optional<std::int64_t> known = size.integer()) {
    for (std::int64_t left = *known - 1; left > 0; left /= 2, distance = distance * 2) {
      tensors = join_at_distance(tensors, axis, distance, join);
    }
    return tensors;
  }
  tensors.push_back(distance);
  tensors = g.loop(Term(), size > 1, tensors, [&](Term, const Terms& carried) {
    Terms next = join_at_distance({carried.begin(), carried.end() - 1}, axis, carried.back(), join);
    next.push_back(carried.back() * 2);
    return Trip{.next = next, .go_on = next.back() < size};
  });
  tensors.pop_back();
  for (const Term x : tensors)
    assume(x, Ints(first.dims()));
  return tensors;
}

Term scan(Term x, std::int64_t axis, FunctionRef<Term(Term, Term)> join) {
  return scan(Terms{x}, axis,
              [&](const Terms& a, const Terms& b) { return Terms{join(a[0], b[0])}; })[0];
}

}  // namespace

Term running_product(Term x, std::int64_t axis) {
  return scan(x, axis, [](Term a, Term b) { return a * b; });
}

Term running_max(Term x, std::int64_t axis) {
  return scan(x, axis, [](Term a, Term b) { return maximum(a, b); });
}

Term prepend(Term x, std::int64_t axis, const Input& first) {
  Ints before(x.rank(), 0);
  before[x.axis(axis)] = 1;
  return pad(x, before, Ints(x.rank(), 0), first);
}

namespace {

/// Applies an inclusive scan in the way that the op's `exclusive` and `reverse` ask for.
Term scan_as_asked(const SourceOp& op, Term x, std::int64_t axis, const Input& neutral,
                   Scan inclusive) {
  if (x.rank() == 0) return x;
  const Ints flipped = op.flag("reverse") ? Ints{x.axis(axis)} : Ints{};
  x = flip(x, flipped);
  if (op.flag("exclusive"))
    x = assume(narrow(prepend(x, axis, neutral), axis, 0, -1), Ints(x.dims()));
  return flip(inclusive(x, axis), flipped);
}

Term flattened_if_asked(const SourceOp& op) {
  return op.flag("flatten") ? flatten(op["x"]) : op["x"];
}

/// Paddle's sums give a tensor of one element back as it is, even if they are exclusive.
Term unless_single(const SourceOp& op, Term x, Term sums) {
  return op.flag("exclusive") ? where(numel(x) == 1, x, sums) : sums;
}

Results lower_cumsum(Graph&, const SourceOp& op) {
  const Term x = flattened_if_asked(op);
  if (x.rank() == 0) return {x};
  const AxisView view(x, op.scalar("axis", DType::I64));
  const Term sums = cumsum(view.tensor(), view.axis(), op.flag("exclusive"), op.flag("reverse"));
  return {unless_single(op, x, view.restore(sums))};
}

Results lower_cumprod(Graph&, const SourceOp& op) {
  return {scan_as_asked(op, op["x"], op.integer("dim"), 1, running_product)};
}

Term running_log_sum_exp(Term x, std::int64_t axis) {
  return scan(x, axis, [](Term a, Term b) { return maximum(a, b) + log(exp(-abs(a - b)) + 1); });
}

/// Paddle starts from the lowest finite number, which also keeps -inf from meeting itself.
Results lower_logcumsumexp(Graph&, const SourceOp& op) {
  const Term x = flattened_if_asked(op);
  const DType working = x.dtype() == DType::F64 ? DType::F64 : DType::F32;
  const double lowest = -largest_finite(working);
  const Term finite = maximum(cast(x, working), lowest);
  const Term sums = scan_as_asked(op, finite, op.integer("axis"), lowest, running_log_sum_exp);
  return {unless_single(op, x, cast(sums, x.dtype()))};
}

/// The later of two equal elements wins, and so does a NaN.
Results lower_running_extreme(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  if (x.rank() == 0) return {x, g.constant(0, op.dtype("dtype"))};
  const std::int64_t axis = x.axis(op.integer("axis"));
  Terms tensors = {x};
  if (op.is_used("indices")) {
    const Term places = cast(positions(x, axis), op.dtype("dtype"));
    tensors.push_back(expand(along_axis(places, axis, x.rank()), shape_of(x)));
  }
  tensors = scan(tensors, axis, [&](const Terms& earlier, const Terms& later) {
    Term wins = op.is("cummax") ? later[0] >= earlier[0] : later[0] <= earlier[0];
    if (is_float(x.dtype())) wins = wins || apply("IsNaN", later[0]);
    Terms chosen;
    for (std::size_t i = 0; i < later.size(); ++i)
      chosen.push_back(where(wins, later[i], earlier[i]));
    return chosen;
  });
  return {tensors.begin(), tensors.end()};
}

}  // namespace

HookTable<Lowering> scans_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"cumsum", lower_cumsum},
      {"cumprod", lower_cumprod},
      {"logcumsumexp", lower_logcumsumexp},
      {"running_extreme", lower_running_extreme},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
