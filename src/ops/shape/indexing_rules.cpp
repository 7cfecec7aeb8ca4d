// Ops that pick elements by ranges or by indices.

#include <limits>

#include "ops/shape/query.h"

namespace pirkit {
namespace {

/// Exporters write this, or more, for "to the end".
constexpr std::int64_t kEndless = std::numeric_limits<std::int32_t>::max();

/// Where a bound of a slice falls in [lowest, size + lowest].
Dim clamped_bound(const Dim& bound, const Dim& size, std::int64_t lowest) {
  if (!size.constant() && surely_at_most(kEndless, bound)) return size + lowest;
  if (!size.constant() && surely_at_most(bound, -kEndless)) return lowest;
  if (surely_at_most(0, bound)) return min(bound, size + lowest);
  return surely_at_most(bound, -1) ? max(bound + size, lowest) : Dim();
}

/// The elements that a slice takes along one axis.
struct Range {
  Dim first = 0;
  Dim step = 1;
  Dim length;
};

Range range_of(const Dim& start, const Dim& end, const Dim& step, const Dim& size) {
  if (step == 0) fail_invalid("a step is 0");
  const bool is_backward = surely_at_most(step, -1);
  if (!is_backward && !surely_at_most(0, step)) return {{}, step, {}};
  const std::int64_t lowest = is_backward ? -1 : 0;
  // A start past the end leaves nothing either way, and the length is simpler without the clamp.
  const bool is_plain = !is_backward && surely_at_most(0, start);
  const Dim first = is_plain ? start : clamped_bound(start, size, lowest);
  const Dim last = clamped_bound(end, size, lowest);
  const bool is_tail = !is_backward && last == size && surely_at_most(start, -1);
  const Dim span = is_tail ? min(start * -1, size) : last - first;
  return {first, step, max(ceil_div(span, step), 0)};
}

Dims per_axis(const ShapeQuery& query, Field field, std::size_t count) {
  Dims values = query.any(field).integers().value_or(Dims(count));
  agreed(std::ssize(values), static_cast<std::int64_t>(count), "the numbers of bounds and axes,");
  return values;
}

ValueShape sliced(const ValueShape& x, const std::vector<Range>& ranges) {
  ValueShape out = ValueShape::tensor(x.dtype, {});
  for (const Range& range : ranges) {
    out.dims.push_back(range.length);
  }
  if (x.contents.empty()) return out;
  fill_contents(out, [&](Ints index) {
    for (std::size_t i = 0; i < index.size(); ++i) {
      const Dim position = ranges[i].first + ranges[i].step * index[i];
      if (!position.constant()) return Element();
      index[i] = *position.constant();
    }
    return element_at(x, index);
  });
  return out;
}

ValueShape slice(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const Ints axes = query.constants("axes");
  const Dims starts = per_axis(query, "starts", axes.size());
  const Dims ends = per_axis(query, "ends", axes.size());
  const Dims steps = query.has(1) ? per_axis(query, 1, axes.size()) : Dims(axes.size(), 1);
  std::vector<Range> ranges;
  for (const Dim& size : x.dims) {
    ranges.push_back({.length = size});
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::size_t axis = axis_index(axes[i], x.rank());
    ranges[axis] = range_of(starts[i], ends[i], steps[i], x.dims[axis]);
  }
  ValueShape out = sliced(x, ranges);
  if (!query.has("decrease_axis")) return out;
  const std::vector<bool> is_dropped = marked_axes(query.constants("decrease_axis"), x.rank());
  return with_dims(out, without_axes(out.dims, is_dropped));
}

/// The tensor itself, with any elements that a slice of it is given.
ValueShape set_slice(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  ValueShape out = shaped_like(x);
  if (x.contents.empty() || x.rank() != 1 || query.constants("axes").size() != 1) return out;
  const Range range = range_of(per_axis(query, "starts", 1)[0], per_axis(query, "ends", 1)[0],
                               per_axis(query, "steps", 1)[0], x.dims[0]);
  if (range.length != 1 || !range.first.constant()) return out;
  out.contents = x.contents;
  Element& target = out.contents[axis_index(*range.first.constant(), std::ssize(x.contents))];
  if (query.is_operand(1)) {
    target = query.element(1);
  } else {
    const ArrayAttr& values = query.attribute(1).as_array();
    target = values.size() == 1 ? to_element(values[0]) : Element();
  }
  return out;
}

ValueShape crop(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  Dims dims = per_axis(query, "shape", x.dims.size());
  const bool has_offsets = query.any("offsets").integers() != Dims();
  const Dims offsets = has_offsets ? per_axis(query, "offsets", dims.size()) : Dims(dims.size(), 0);
  for (std::size_t i = 0; i < dims.size(); ++i) {
    if (dims[i] == -1) dims[i] = x.dims[i] - offsets[i];
  }
  return ValueShape::tensor(x.dtype, std::move(dims));
}

/// The index has rank 0, which drops the axis, or is a vector or a column.
ValueShape gather(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const ValueShape& index = query.tensor(1);
  const bool drops_axis = index.rank() == 0;
  if (x.rank() == 0) return ValueShape::tensor(x.dtype, subrange(index.dims, 0, 1));
  if (!query.known_constants(2)) return ValueShape::tensor(x.dtype, Dims(x.rank() - drops_axis));
  const std::size_t axis = query.axis(2, x);
  ValueShape out = shaped_like(x);
  out.dims[axis] = product(subrange(index.dims, 0, 1));
  if (!x.contents.empty() && out.dims[axis] == std::ssize(index.contents)) {
    fill_contents(out, [&](Ints position) {
      const Dim picked = as_integer(index.contents[position[axis]]);
      position[axis] = picked.constant().value_or(-1);
      return picked.constant() ? element_at(x, position) : Element();
    });
  }
  if (drops_axis) out.dims.erase(out.dims.begin() + axis);
  return out;
}

ValueShape gather_nd(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const Dims& index = query.tensor_from_rank(1, 1).dims;
  const std::optional<std::int64_t> depth = index.back().constant();
  if (!depth) refuse("the length of the indices is known only at run time");
  if (*depth > x.rank()) fail_invalid("the indices are longer than the rank");
  return ValueShape::tensor(
      x.dtype, concatenated(subrange(index, 0, index.size() - 1), subrange(x.dims, *depth)));
}

ValueShape embedding(const ShapeQuery& query) {
  const ValueShape& table = query.tensor(1, 2);
  return ValueShape::tensor(table.dtype, concatenated(query.tensor(0).dims, {table.dims[1]}));
}

/// The old form of `embedding`, whose indices end in a size of 1.
ValueShape lookup_table(const ShapeQuery& query) {
  query.tensor_from_rank(0, 1);
  ValueShape out = embedding(query);
  out.dims.erase(out.dims.end() - 2);
  return out;
}

ValueShape nonzero(const ShapeQuery& query) {
  return ValueShape::tensor(DType::I64, {{}, query.tensor(0).rank()});
}

/// The tensor with another size along one axis: the third argument, or one known at run time.
ValueShape resize_axis(const ShapeQuery& query) {
  ValueShape out = shaped_like(query.tensor(0));
  if (out.rank() > 0) out.dims[query.axis(1, out)] = query.has(2) ? query.integer(2) : Dim();
  return out;
}

ValueShape unique(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  return query.constants(1).empty() ? ValueShape::tensor(x.dtype, {Dim()}) : resize_axis(query);
}

ValueShape unique_inverse(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  if (!query.flag("return_inverse")) return ValueShape::tensor(DType::I64, {Dim()});
  const bool is_flat = query.constants(1).empty() || x.rank() == 0;
  return ValueShape::tensor(DType::I64, {is_flat ? product(x.dims) : x.dims[query.axis(1, x)]});
}

/// A tag for each step: of padded sequences if their lengths are given, else of packed ones.
ValueShape best_path(const ShapeQuery& query) {
  const Dims& steps = query.tensor_from_rank(0, 2).dims;
  return ValueShape::tensor(DType::I64, {steps[0], query.has("length") ? steps[1] : 1});
}

ValueShape search_sorted(const ShapeQuery& query) {
  return ValueShape::tensor(query.flag("out_int32") ? DType::I32 : DType::I64,
                            query.tensor(0).dims);
}

/// The axes of the indices take the place of the one that they index.
ValueShape take(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const std::size_t axis = query.axis(2, x);
  const Dims front = concatenated(subrange(x.dims, 0, axis), query.tensor(1).dims);
  return ValueShape::tensor(x.dtype, concatenated(front, subrange(x.dims, axis + 1)));
}

}  // namespace

HookTable<ShapeRule> indexing_rules() {
  return {
      {"best_path", best_path},
      {"crop", crop},
      {"embedding", embedding},
      {"gather", gather},
      {"take", take},
      {"gather_nd", gather_nd},
      {"lookup_table", lookup_table},
      {"nonzero", nonzero},
      {"resize_axis", resize_axis},
      {"search_sorted", search_sorted},
      {"set_slice", set_slice},
      {"slice", slice},
      {"unique", unique},
      {"unique_inverse", unique_inverse},
  };
}

}  // namespace pirkit
