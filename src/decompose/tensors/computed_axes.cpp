// Ops of the core whose axis is known only at run time. Most runtimes want it as an attribute.

#include <algorithm>

#include "decompose/families.h"

namespace pirkit {
namespace {

/// A tensor viewed as [before, axis, after].
class AxisView {
 public:
  AxisView(Expr x, Expr axis) : sizes_(shape_of(x)), axis_(from_the_front(axis, x.rank())) {
    const Expr places = positions(sizes_, 0);
    const auto product_where = [&](Expr is_counted) {
      return reduce("prod", where(is_counted, sizes_, 1), {0});
    };
    tensor_ = reshape(
        x, {product_where(places < axis_), gather(sizes_, axis_), product_where(places > axis_)});
  }

  Expr tensor() const { return tensor_; }

  /// Undoes the view on `y`, which may have another size on the axis, or lack the axis.
  Expr restore(Expr y) const {
    if (y.rank() == 3) return reshape(y, where(positions(sizes_, 0) == axis_, dim(y, 1), sizes_));
    const Expr places = y.builder().range(0, sizes_.size(0) - 1);
    return reshape(y, gather(sizes_, places + to_index(places >= axis_)));
  }

 private:
  Expr sizes_;
  Expr axis_;
  Expr tensor_;
};

bool has_computed_axis(const OpView& op) {
  return !op.known_ints("axis");
}

/// `axes` are counted from the front, and have size 1.
Expr without_computed_axes(Expr x, Expr axes) {
  if (axes.size(0) == kDynamic) refuse("the number of its axes is known only at run time");
  const Expr sizes = shape_of(x);
  const Expr is_kept = 1 - reduce_max(to_index(unsqueeze(positions(sizes, 0), {1}) == axes), {1});
  // The position of the n-th kept axis is the number of axes at which the running count of kept
  // axes is still below n.
  const Expr wanted = x.builder().range(0, std::max<std::int64_t>(x.rank() - axes.size(0), 0));
  const Expr is_earlier = cumsum(is_kept, 0) <= unsqueeze(wanted, {1});
  return reshape(x, gather(sizes, reduce_sum(to_index(is_earlier), {1})));
}

/// For an op on one tensor. With a constant axis it is one of the core.
Exprs decompose_computed_axis(const OpView& op) {
  const Expr x = op.input();
  if (!has_computed_axis(op)) return {};
  if (x.rank() <= 1 || (op.has("flatten") && op.flag("flatten"))) return op.remake({{"axis", 0}});
  const AxisView view(x, op.index("axis"));
  const Expr result = op.remake(view.tensor(), {{"axis", 1}}).front();
  if (result.has_rank()) return {view.restore(result)};
  Exprs parts = op.builder().parts(result);
  for (Expr& part : parts) {
    part = view.restore(part);
  }
  return {op.builder().list(parts)};
}

Exprs decompose_concat(const OpView& op) {
  if (!has_computed_axis(op)) return {};
  Exprs parts = op.list("x");
  if (parts.empty()) refuse("it joins no tensors");
  const AxisView view(parts.front(), op.index("axis"));
  for (Expr& part : parts) {
    part = AxisView(part, op.index("axis")).tensor();
  }
  return {view.restore(concat(parts, 1))};
}

/// Slices, for sections that are computed at run time.
Exprs decompose_split(const OpView& op) {
  if (has_computed_axis(op)) return decompose_computed_axis(op);
  if (op.known_ints("sections")) return {};
  const Expr sections = assume(op.int_list("sections"), {op.result_count()});
  if (sections.size(0) != op.result_count()) fail_invalid("each result needs one section");
  const Expr rest = dim(op["x"], op.integer("axis")) - (reduce_sum(sections, {0}) + 1);
  return {
      op.builder().list(split(op["x"], op.integer("axis"), where(sections == -1, rest, sections)))};
}

/// Reduces the axes one by one. Each keeps a size of 1 until the end, so that the other axes keep
/// their numbers.
Exprs decompose_computed_axes(const OpView& op) {
  if (!has_computed_axis(op)) return {};
  Expr x = op["x"];
  if (x.rank() == 0 || (op.has("reduce_all") && op.flag("reduce_all")))
    return op.remake({{"axis", Ints{}}});
  const Expr axes = from_the_front(op.int_list("axis"), x.rank());
  if (axes.size(0) < 0 || axes.size(0) > x.rank()) refuse("the number of its axes is not known");
  for (const Expr axis : elements_of(axes)) {
    const AxisView view(x, axis);
    x = view.restore(op.remake(view.tensor(), {{"axis", Ints{1}}, {"keepdim", true}}).front());
  }
  if (op.flag("keepdim")) return {x};
  return {without_computed_axes(x, axes)};
}

Exprs decompose_squeeze(const OpView& op) {
  if (!has_computed_axis(op)) return {};
  return {without_computed_axes(op["x"], from_the_front(op.int_list("axis"), op["x"].rank()))};
}

Exprs decompose_unsqueeze(const OpView& op) {
  if (!has_computed_axis(op)) return {};
  ExprBuilder& b = op.builder();
  Expr sizes = shape_of(op["x"]);
  for (const Expr axis : elements_of(op.int_list("axis"))) {
    const Expr places = b.range(0, sizes.size(0) + 1);
    const Expr place = from_the_front(axis, places.size(0));
    sizes =
        where(places == place, 1, gather(b.ints({sizes, 1}), places - to_index(places > place)));
  }
  return {reshape(op["x"], sizes)};
}

}  // namespace

RewriteTable computed_axes_decompositions() {
  return {
      {"computed_axis", decompose_computed_axis},
      {"concat", decompose_concat},
      {"split", decompose_split},
      {"computed_axes", decompose_computed_axes},
      {"squeeze", decompose_squeeze},
      {"unsqueeze", decompose_unsqueeze},
  };
}

}  // namespace pirkit
