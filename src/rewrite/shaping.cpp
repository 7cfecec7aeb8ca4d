// The functions for formulas that read sizes and move elements about.

#include <algorithm>

#include "pirkit/ops/value_shape.h"
#include "pirkit/rewrite/op_view.h"
#include "pirkit/support/limits.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// How many elementwise ops `have_one_shape` looks back over.
constexpr int kShapeSearchDepth = 6;

/// The earliest value that is sure to have the shape of `x`.
Expr shape_source(Expr x, int depth) {
  const std::optional<OpView> op = depth > 0 ? producer_with(x, "elementwise") : std::nullopt;
  if (!op) return x;
  Expr source;
  for (const ValueDef& def : op->def().operands) {
    const Expr operand = (*op)[def.name];
    if (def.mutable_type || !operand.exists()) continue;
    if (!operand.has_rank()) return x;
    if (element_count(operand.dims()) == 1) continue;
    const Expr own = shape_source(operand, depth - 1);
    if (own.rank() != x.rank() || (source.exists() && !source.is(own))) return x;
    source = own;
  }
  return source.exists() ? source : x;
}

Expr broadcast_size(Expr a, Expr b) {
  if (a.integer() || a.is(b)) return a.integer() == 1 ? b : a;
  if (b.integer()) return b.integer() == 1 ? a : b;
  const Expr larger = maximum(a, b);
  return larger * minimum(minimum(a, b), 1);  // The result is 0 if either size is 0.
}

Exprs broadcast_sizes(Exprs a, Exprs b) {
  if (a.size() < b.size()) std::swap(a, b);
  for (std::size_t i = 1; i <= b.size(); ++i) {
    a[a.size() - i] = broadcast_size(a[a.size() - i], b[b.size() - i]);
  }
  return a;
}

void check_part_count(std::int64_t count) {
  if (count <= limits::kSplitParts) return;
  refuse("{} parts are past the limit of {}", count, limits::kSplitParts);
}

Expr sliced(Expr x, const Ints& axes, const IntList& starts, const IntList& ends,
            const Ints& dropped) {
  ExprBuilder& b = x.builder();
  return b.op("slice", {x, b.int_array(starts), b.int_array(ends)},
              {{"axes", axes}, {"infer_flags", Ints(axes.size(), 1)}, {"decrease_axis", dropped}});
}

}  // namespace

// Sizes and axes.

Expr dim(Expr x, std::int64_t axis) {
  return x.builder().dim(x, axis);
}

Exprs sizes_of(Expr x, std::int64_t first, std::int64_t end) {
  const auto place = [&](std::int64_t bound) {
    return std::clamp<std::int64_t>(bound < 0 ? bound + x.rank() : bound, 0, x.rank());
  };
  Exprs sizes;
  for (const std::int64_t axis : axes_between(place(first), place(end))) {
    sizes.push_back(dim(x, axis));
  }
  return sizes;
}

Expr shape_of(Expr x, std::int64_t first, std::int64_t end) {
  return x.builder().ints(sizes_of(x, first, end));
}

Expr size_of_axes(Expr x, const Ints& axes) {
  Expr size = x.builder().index(1);
  for (const std::int64_t axis : axes) {
    size = size * dim(x, axis);
  }
  return size;
}

Expr numel(Expr x) {
  return size_of_axes(x, axes_between(0, x.rank()));
}

Exprs elements_of(Expr vector) {
  if (vector.size(0) == kDynamic || vector.size(0) > kFollowedElements) {
    refuse("a list of sizes has no known length, or is too long");
  }
  Exprs elements;
  for (const std::int64_t i : axes_between(0, vector.size(0))) {
    elements.push_back(gather(vector, i));
  }
  return elements;
}

Expr positions(Expr x, std::int64_t axis) {
  return x.builder().range(0, dim(x, axis));
}

Expr from_the_front(Expr index, const Input& size) {
  const Expr length = index.builder().constant(size, index.dtype());
  if (const auto known = index.integer()) return *known < 0 ? index + length : index;
  return index - maximum(minimum(index, 0), -1) * length;
}

bool is_counted_from_the_front(Expr index) {
  const std::optional<OpView> difference = producer(index, {"subtract"});
  const std::optional<OpView> product =
      difference ? producer((*difference)["y"], {"multiply"}) : std::nullopt;
  const std::optional<OpView> sign =
      product ? producer(product->input(), {"maximum"}) : std::nullopt;
  const std::optional<OpView> negative = sign ? producer(sign->input(), {"minimum"}) : std::nullopt;
  return negative && negative->input().is(difference->input()) && (*negative)["y"].real() == 0 &&
         (*sign)["y"].real() == -1;
}

Ints sorted_axes(Expr x, const Ints& axes) {
  return axes.empty() ? axes : axes_or_all(x, axes);
}

Ints axes_or_all(Expr x, const Ints& axes) {
  return reduced_axes(axes, x.rank());
}

Ints other_axes(Expr x, const Ints& axes) {
  Ints others = axes_between(0, x.rank());
  std::erase_if(others, [&](std::int64_t axis) { return std::ranges::count(axes, axis) > 0; });
  return others;
}

// Changes of shape.

Expr reshape(Expr x, const IntList& sizes) {
  const Expr target = x.builder().int_array(sizes);
  const bool is_same = target.ints() == x.dims() && std::ranges::count(x.dims(), kDynamic) <= 1;
  return is_same ? x : apply("reshape", {x, target});
}

Expr flatten(Expr x) {
  return x.rank() == 1 ? x : reshape(x, {element_count(x.dims()).value_or(-1)});
}

Expr to_scalar(Expr x) {
  if (x.rank() == 0) return x;
  if (std::ranges::any_of(x.dims(), [](std::int64_t size) { return size == 0 || size > 1; })) {
    fail_invalid("expected one element, found {}", shape_to_string(x.dims()));
  }
  if (const std::optional<OpView> op = producer_with(x, "reshapes")) return to_scalar(op->input());
  return producer(x, {"stack"}) ? to_scalar(gather(x, 0)) : reshape(x, {});
}

Expr squeeze(Expr x, const Ints& axes) {
  return axes.empty() ? x : apply("squeeze", x, {{"axis", sorted_axes(x, axes)}});
}

Expr unsqueeze(Expr x, const Ints& axes) {
  if (axes.empty()) return x;
  return apply("unsqueeze", x, {{"axis", reduced_axes(axes, x.rank() + std::ssize(axes))}});
}

Expr with_rank(Expr x, std::int64_t rank) {
  if (rank < 0 || rank > std::int64_t{limits::kRank}) fail_invalid("no tensor has rank {}", rank);
  if (x.rank() > rank) return squeeze(x, axes_between(0, x.rank() - rank));
  return unsqueeze(x, axes_between(0, rank - x.rank()));
}

Expr at_least_1d(Expr x) {
  return x.rank() == 0 ? unsqueeze(x, {0}) : x;
}

Expr along_axis(Expr vector, std::int64_t axis, std::int64_t rank) {
  if (rank == 0) return to_scalar(vector);
  return unsqueeze(flatten(vector), axes_between(1, rank - normalize_axis(axis, rank)));
}

Expr merge_axes(Expr x, std::int64_t first, std::int64_t end) {
  if (end == first) return unsqueeze(x, {first});
  if (end == first + 1) return x;
  return apply("flatten", x, {{"start_axis", first}, {"stop_axis", end - 1}});
}

Expr transpose(Expr x, const Ints& permutation) {
  if (permutation == axes_between(0, x.rank())) return x;
  return apply("transpose", x, {{"perm", permutation}});
}

Expr swap_axes(Expr x, std::int64_t a, std::int64_t b) {
  Ints permutation = axes_between(0, x.rank());
  std::swap(permutation[x.axis(a)], permutation[x.axis(b)]);
  return transpose(x, permutation);
}

Expr move_axis(Expr x, std::int64_t from, std::int64_t to) {
  if (x.rank() == 0) return x;
  Ints permutation = other_axes(x, {x.axis(from)});
  permutation.insert(permutation.begin() + x.axis(to), x.axis(from));
  return transpose(x, permutation);
}

// Broadcasting.

Expr expand(Expr x, const IntList& sizes) {
  const Expr target = x.builder().int_array(sizes);
  return target.ints() == x.dims() ? x : apply("expand", {x, target});
}

Expr broadcast(Expr x, const IntList& sizes) {
  const Exprs own = sizes_of(x);
  const Exprs common = broadcast_sizes(own, elements_of(x.builder().ints(sizes)));
  return std::ranges::equal(own, common, &Expr::is) ? x : expand(x, common);
}

Exprs broadcast_together(Exprs tensors) {
  if (tensors.empty()) refuse("it has no operands");
  // Single elements and repeated shapes add no sizes.
  Exprs shaping;
  Exprs common;
  for (const Expr x : tensors) {
    if (std::ranges::any_of(shaping, [&](Expr other) { return have_one_shape(x, other); }))
      continue;
    if (element_count(x.dims()) != 1) shaping.push_back(x);
    common = broadcast_sizes(common, sizes_of(x));
  }
  for (Expr& x : tensors) {
    const bool has_it = shaping.size() == 1 && have_one_shape(x, shaping.front());
    if (!has_it || x.rank() != std::ssize(common)) x = expand(x, common);
  }
  return tensors;
}

bool have_one_shape(Expr a, Expr b) {
  if (is_static(a.dims()) || a.rank() != b.rank()) return a.dims() == b.dims();
  return shape_source(a, kShapeSearchDepth).is(shape_source(b, kShapeSearchDepth));
}

Expr full_like(Expr x, const Input& fill) {
  return x.builder().full(sizes_of(x), fill, x.dtype());
}

// Joining and cutting.

Expr concat(const Exprs& parts, std::int64_t axis) {
  if (parts.empty()) refuse("it joins no tensors");
  const DType dtype = common_dtype(std::vector<Input>(parts.begin(), parts.end()));
  Exprs joined;
  for (const Expr part : parts) {
    if (part.size(axis) != 0) joined.push_back(cast(part, dtype));
  }
  if (joined.size() <= 1) return joined.empty() ? cast(parts.front(), dtype) : joined.front();
  return apply("concat", parts[0].builder().list(joined), {{"axis", parts[0].axis(axis)}});
}

Expr stack(const Exprs& parts, std::int64_t axis) {
  if (parts.empty()) refuse("it joins no tensors");
  const DType dtype = common_dtype(std::vector<Input>(parts.begin(), parts.end()));
  Exprs joined;
  for (const Expr part : parts) {
    joined.push_back(cast(part, dtype));
  }
  return apply("stack", parts[0].builder().list(joined),
               {{"axis", normalize_axis(axis, parts[0].rank() + 1)}});
}

Exprs split(Expr x, std::int64_t axis, const IntList& sizes) {
  ExprBuilder& b = x.builder();
  const Expr list = b.ints(sizes);
  if (list.size(0) == kDynamic) refuse("the number of parts is not known before the model runs");
  check_part_count(list.size(0));
  if (list.constant() && !x.constant()) {
    return b.parts(b.op("split", {x}, {{"sections", *list.ints()}, {"axis", x.axis(axis)}}));
  }
  Exprs parts;
  Expr start = b.index(0);
  for (std::int64_t i = 0; i < list.size(0); ++i) {
    const Expr end = start + gather(list, i);
    parts.push_back(narrow(x, axis, start, end));
    start = end;
  }
  return parts;
}

Exprs split_evenly(Expr x, std::int64_t axis, std::int64_t count) {
  check_part_count(count);
  ExprBuilder& b = x.builder();
  return b.parts(b.op("split_with_num", {x}, {{"num", count}, {"axis", x.axis(axis)}}));
}

Expr slice(Expr x, const Ints& axes, const IntList& starts, const IntList& ends) {
  if (axes.empty()) return x;
  Ints plain = axes;
  for (std::int64_t& axis : plain) {
    axis = x.axis(axis);
  }
  const Expr part = sliced(x, plain, starts, ends, {});
  const auto is_whole = [&](std::int64_t axis) {
    return x.size(axis) != kDynamic && x.size(axis) == part.size(axis);
  };
  return std::ranges::all_of(plain, is_whole) ? x : part;
}

Expr narrow(Expr x, std::int64_t axis, const Input& start, const Input& end, const Input& step) {
  ExprBuilder& b = x.builder();
  if (b.index(step).integer() != 1) {
    return b.op("strided_slice", {x, b.int_array({start}), b.int_array({end}), b.int_array({step})},
                {{"axes", Ints{x.axis(axis)}}});
  }
  const bool is_whole = b.index(start).integer() == 0 && b.index(end).integer() >= kEnd;
  return is_whole ? x : slice(x, {axis}, {start}, {end});
}

Expr flip(Expr x, const Ints& axes) {
  const Ints plain = sorted_axes(x, axes);
  return plain.empty() ? x : apply("flip", x, {{"axis", plain}});
}

Expr gather(Expr x, const Input& indices, std::int64_t axis) {
  ExprBuilder& b = x.builder();
  axis = x.axis(axis);
  Expr index = indices.expr() ? *indices.expr() : b.index(indices);
  if (const auto known = index.rank() == 0 ? index.integer() : std::nullopt) {
    const std::optional<OpView> stacking = producer(x, {"stack"});
    if (stacking && x.axis(stacking->integer("axis")) == axis && *known >= 0 &&
        *known < x.size(axis)) {
      return stacking->list("x").at(*known);
    }
    return sliced(x, {axis}, {*known}, {*known == -1 ? kEnd : *known + 1}, {axis});
  }
  if (index.constant() && x.size(axis) != kDynamic) index = from_the_front(index, x.size(axis));
  return b.op(index.rank() > 1 ? "pirkit.take" : "gather", {x, index}, {{"axis", axis}});
}

Expr take_along(Expr x, Expr indices, std::int64_t axis) {
  return apply("take_along_axis", {x, indices}, {{"axis", x.axis(axis)}});
}

Expr pad(Expr x, const IntList& before, const IntList& after, const Input& fill) {
  ExprBuilder& b = x.builder();
  const Expr starts = b.ints(before);
  const Expr ends = b.ints(after);
  const Ints none(x.rank(), 0);
  if (starts.ints() == none && ends.ints() == none) return x;
  return b.op("pirkit.pad", {x, starts, ends, to_scalar(b.constant(fill, x.dtype()))});
}

}  // namespace pirkit
