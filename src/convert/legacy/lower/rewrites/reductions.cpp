// Reductions, searches and sorts, in the forms that the runtimes compute as Paddle does.

#include <algorithm>
#include <array>

#include "convert/legacy/lower/forms.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

Values nothing_to_reduce(OpBuilder&, Operation& op) {
  return op.operand(0)->rank() == 0 ? Values{op.operand(0)} : Values();
}

/// Paddle-Lite leaves the result unwritten above rank 4.
Values reduction_in_low_rank(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const std::optional<Ints> given = constant_ints(op.operand(1));
  if (x.rank() <= 4 || !given) return {};
  const bool says_all = op.has_attr("reduce_all") && op.attr("reduce_all").as_bool();
  const Ints axes = reduced_axes(says_all ? Ints{} : *given, x.rank());
  Ints order;
  std::vector<Expr> kept;
  std::vector<Expr> sizes;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const bool is_reduced = std::ranges::count(axes, axis) > 0;
    if (is_reduced && op.attr("keepdim").as_bool()) sizes.push_back(size_literal(b, 1));
    if (is_reduced) continue;
    order.push_back(axis);
    kept.push_back(x.size(axis));
    sizes.push_back(kept.back());
  }
  order.insert(order.end(), axes.begin(), axes.end());
  const Expr rows = x.transpose(order).reshape({product_of(b, kept), size_literal(b, -1)});
  return {Expr(b, remake_on(rows, op, {{"axis", Ints{1}}}).front()).reshape(sizes)};
}

/// Paddle's sum of narrow integers wraps, and OpenVINO's saturates.
Values narrow_integers_in_i64(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (!is_integer(x.dtype()) || size_of(op.result()->dtype()) > 2) return {};
  const Expr total(b, remake_on(x.cast(DType::I64), op, {{"dtype", DType::Undefined}}).front());
  return {total.cast(op.result()->dtype())};
}

Values search_along_an_axis(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const bool is_flat = op.attr("flatten").as_bool() || x.rank() == 0;
  if (!is_flat && op.result()->rank() > 0) {
    const std::int64_t axis = constant_int(op.operand(1)).value_or(0);
    return axis < 0 ? remake_on(x, op, {{"axis", x.axis(axis)}}) : Values();
  }
  const Expr place(
      b, remake_on(x.reshape(Ints{-1}), op, {{"axis", 0}, {"flatten", false}, {"keepdims", true}})
             .front());
  return {place.reshape(Ints(op.result()->dims().size(), 1))};
}

/// Among equals Paddle-Lite finds the last, and Paddle the first.
Values argmax_from_the_end(OpBuilder& b, Operation& op) {
  const std::optional<std::int64_t> axis = constant_int(op.operand(1));
  if (is_settled(op) || !axis) return {};
  const Expr x(b, op.operand(0));
  const Expr last(b, settled(remake_on(x.apply("flip", {{"axis", Ints{*axis}}}), op)).front());
  return {(x.size(*axis) - 1.0).cast(last.dtype()) - last};
}

/// Numbers in the opposite order. No integer overflows, as the least would if it were negated.
Expr reversed_order(Expr x) {
  if (is_float(x.dtype())) return -x;
  return -1.0 - (size_of(x.dtype()) < size_of(DType::I32) ? x.cast(DType::I32) : x);
}

Values argmin_as_argmax(OpBuilder& b, Operation& op) {
  return {reversed_order(Expr(b, op.operand(0)))
              .with("argmax", {op.operand(1)},
                    {{"keepdims", op.attr("keepdims")},
                     {"flatten", op.attr("flatten")},
                     {"dtype", op.attr("dtype")}})};
}

Values smallest_as_largest(OpBuilder& b, Operation& op) {
  if (op.attr("largest").as_bool()) return {};
  const Expr x(b, op.operand(0));
  const Values found = remake_on(reversed_order(x), op, {{"largest", true}});
  return {reversed_order(Expr(b, found[0])).cast(x.dtype()), found[1]};
}

/// Paddle-Lite reduces bools over a few sets of axes only.
Values truth_as_extremum(OpBuilder& b, Operation& op) {
  const Expr ones = Expr(b, op.operand(0)).cast(DType::I32);
  const std::string_view name = op.is("pd_op.all") ? "min" : "max";
  return {ones.reduce(name, op.attr("axis").as_ints(), op.attr("keepdim").as_bool()) > 0.0};
}

Values argsort_as_topk(OpBuilder& b, Operation& op) {
  if (op.attr("stable").as_bool()) refuse("the runtime's sort is not stable");
  const Expr x(b, op.operand(0));
  const std::int64_t axis = x.axis(op.attr("axis").as_int());
  return b.op("topk", {x, x.size(axis)}, {{"axis", axis}, {"largest", op.attr("descending")}})
      .results()
      .to_vector();
}

/// OpenVINO starts from the furthest finite number, and gives that for infinities alone. Halving
/// keeps every other number clear of it, and doubling it overflows.
Values extremum_of_halves(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (x.dtype() != DType::F32 || is_settled(op)) return {};
  return {Expr(b, settled(remake_on(x * 0.5, op)).front()) * 2.0};
}

}  // namespace

HookTable<Rewrite> reduction_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"nothing_to_reduce", nothing_to_reduce},
      {"reduction_in_low_rank", reduction_in_low_rank},
      {"narrow_integers_in_i64", narrow_integers_in_i64},
      {"search_along_an_axis", search_along_an_axis},
      {"argmax_from_the_end", argmax_from_the_end},
      {"argmin_as_argmax", argmin_as_argmax},
      {"smallest_as_largest", smallest_as_largest},
      {"truth_as_extremum", truth_as_extremum},
      {"argsort_as_topk", argsort_as_topk},
      {"extremum_of_halves", extremum_of_halves},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
