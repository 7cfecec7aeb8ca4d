// Ops that join tensors, or split one.

#include <algorithm>

#include "ops/shape/query.h"

namespace pirkit {
namespace {

bool has_contents(const std::vector<ValueShape>& parts) {
  return std::ranges::any_of(parts, [](const ValueShape& part) { return !part.contents.empty(); });
}

/// The sizes that `parts` share, with their sum along `summed` if that is an axis.
Dims common_dims(const std::vector<ValueShape>& parts, std::optional<std::size_t> summed = {}) {
  Dims dims = parts[0].dims;
  for (const ValueShape& part : std::span(parts).subspan(1)) {
    agreed(std::ssize(dims), part.rank(), "ranks");
    for (std::size_t i = 0; i < dims.size(); ++i) {
      dims[i] = i == summed ? dims[i] + part.dims[i] : agreed(dims[i], part.dims[i]);
    }
  }
  return dims;
}

ValueShape common(const ShapeQuery& query) {
  return ValueShape::tensor(query.tensors(0)[0].dtype, common_dims(query.tensors(0)));
}

ValueShape concat(const ShapeQuery& query) {
  const std::vector<ValueShape>& parts = query.tensors(0);
  if (!query.known_constants(1)) return ValueShape::tensor(parts[0].dtype, Dims(parts[0].rank()));
  const std::size_t axis = query.axis(1, parts[0]);
  ValueShape out = ValueShape::tensor(parts[0].dtype, common_dims(parts, axis));
  if (!has_contents(parts)) return out;
  fill_contents(out, [&](Ints index) {
    for (const ValueShape& part : parts) {
      const std::optional<std::int64_t> length = part.dims[axis].constant();
      if (!length) break;
      if (index[axis] < *length) return element_at(part, index);
      index[axis] -= *length;
    }
    return Element();
  });
  return out;
}

ValueShape stack(const ShapeQuery& query) {
  const std::vector<ValueShape>& parts = query.tensors(0);
  ValueShape out = common(query);
  const std::size_t axis = axis_index(query.constant(1), out.rank() + 1);
  out.dims.insert(out.dims.begin() + axis, std::ssize(parts));
  if (!has_contents(parts)) return out;
  fill_contents(out, [&](Ints index) {
    const ValueShape& part = parts[index[axis]];
    index.erase(index.begin() + axis);
    return element_at(part, index);
  });
  return out;
}

ValueShape sections_of(const ValueShape& x, std::size_t axis, const Dims& lengths) {
  std::vector<ValueShape> parts;
  Dim offset = 0;
  for (const Dim& length : lengths) {
    ValueShape& part = parts.emplace_back(shaped_like(x));
    part.dims[axis] = length;
    if (x.contents.empty() || !offset.constant()) continue;
    fill_contents(part, [&](Ints index) {
      index[axis] = (offset + index[axis]).constant().value_or(-1);
      return element_at(x, index);
    });
    offset = offset + length;
  }
  return vector_of(std::move(parts));
}

ValueShape sections_along_unknown_axis(const ValueShape& x, std::size_t count) {
  return vector_of(std::vector(count, ValueShape::tensor(x.dtype, Dims(x.dims.size()))));
}

ValueShape split(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  Dims lengths = query.integers("sections");
  const std::size_t count = query.part_count(std::ssize(lengths));
  if (!query.known_constants("axis")) return sections_along_unknown_axis(x, count);
  const std::size_t axis = query.axis("axis", x);
  Dim total = 0;
  for (const Dim& length : lengths) {
    if (length != -1) total = total + length;
  }
  const auto open = std::ranges::find(lengths, Dim(-1));
  if (open == lengths.end()) {
    agreed(total, x.dims[axis], "the sum of the sections and the size,");
  } else {
    *open = x.dims[axis] - total;
  }
  return sections_of(x, axis, lengths);
}

ValueShape split_evenly(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const std::int64_t count = query.constant("num");
  query.part_count(count);
  if (!query.known_constants("axis")) return sections_along_unknown_axis(x, count);
  const std::size_t axis = query.axis("axis", x);
  const Dim length = floor_div(x.dims[axis], count);
  if (length.constant() && length * count != x.dims[axis]) {
    fail_invalid("size {} is no multiple of {}", to_string(x.dims[axis]), count);
  }
  return sections_of(x, axis, Dims(count, length));
}

ValueShape unstack(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const std::size_t axis = query.axis("axis", x);
  Dim count = x.dims[axis];
  if (const auto* type = query.op().result()->type().get_if<VectorType>(); !count.constant()) {
    if (!type && !query.has("num")) refuse("the number of results is known only at run time");
    count = type ? std::ssize(type->elements) : query.constant("num");
  }
  ValueShape out = sections_of(x, axis, Dims(query.part_count(*count.constant()), 1));
  for (ValueShape& part : out.parts) {
    part.dims.erase(part.dims.begin() + axis);
  }
  return out;
}

}  // namespace

HookTable<ShapeRule> joining_rules() {
  return {
      {"common", common}, {"concat", concat},   {"split", split}, {"split_evenly", split_evenly},
      {"stack", stack},   {"unstack", unstack},
  };
}

}  // namespace pirkit
