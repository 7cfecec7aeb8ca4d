// Ops that rearrange, repeat or pad one tensor.

#include <algorithm>

#include "ops/shape/query.h"
#include "pirkit/support/limits.h"

namespace pirkit {
namespace {

/// The size that -1 stands for in a reshape of `source` whose other sizes are `others`.
Dim remaining_size(Dims source, Dims others) {
  // If `others` has a 0, Paddle works out the size from the non-zero sizes of both shapes.
  if (std::erase(others, Dim(0)) > 0) std::erase(source, Dim(0));
  // Equal symbolic sizes are cancelled first. A sum such as `h + 1` could not be cancelled once
  // the product has been multiplied out.
  Dim divisor = 1;
  for (const Dim& other : others) {
    const auto match = std::ranges::find(source, other);
    if (match == source.end() || other.constant()) {
      divisor = divisor * other;
    } else {
      source.erase(match);
    }
  }
  return floor_div(product(source), divisor);
}

ValueShape reshape(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  Dims dims = query.integers(1);
  const bool is_empty = std::ranges::count(x.dims, Dim(0)) > 0;
  for (std::size_t i = 0; i < dims.size() && !is_empty; ++i) {
    if (dims[i] != 0) continue;
    if (i < x.dims.size()) {
      dims[i] = x.dims[i];
    } else if (product(x.dims).constant()) {
      fail_invalid("there is no axis {} whose size a 0 could copy", i);
    }
  }
  if (std::ranges::count(dims, Dim(-1)) > 1) fail_invalid("only one size may be -1");
  // Without a -1, a single unknown size follows from the others in the same way.
  auto open = std::ranges::find(dims, Dim(-1));
  if (open == dims.end() && !is_empty) open = std::ranges::find(dims, false, &Dim::is_known);
  if (open != dims.end()) {
    *open = 1;
    *open = remaining_size(x.dims, dims);
  }
  if (are_constant(x.dims) && are_constant(dims)) {
    agreed(product(x.dims), product(dims), "the element counts");
  }
  return with_dims(x, std::move(dims));
}

ValueShape flatten(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const std::size_t first = normalize_axis(query.constant("start_axis"), x.rank());
  const std::size_t last = normalize_axis(query.constant("stop_axis"), x.rank()) + 1;
  if (first >= last) fail_invalid("the first axis comes after the last");
  Dims dims = subrange(x.dims, 0, first);
  dims.push_back(product(subrange(x.dims, first, last)));
  return with_dims(x, concatenated(std::move(dims), subrange(x.dims, last)));
}

/// As in Paddle's own inference, a dynamic size is assumed to be 1 only if its axis is listed.
ValueShape squeeze(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const Ints axes = query.constants(1);
  std::vector<bool> is_dropped = marked_axes(axes, x.rank());
  for (std::size_t i = 0; i < x.dims.size(); ++i) {
    if (axes.empty()) {
      is_dropped[i] = x.dims[i] == 1;
    } else if (surely_differ(x.dims[i], 1)) {
      is_dropped[i] = false;
    }
  }
  return with_dims(x, without_axes(x.dims, is_dropped));
}

ValueShape unsqueeze(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const std::size_t count = query.integers(1).size();
  if (count > limits::kRank) fail_invalid("there are {} axes", count);
  const std::optional<Ints> axes = query.known_constants(1);
  if (!axes) return ValueShape::tensor(x.dtype, Dims(x.dims.size() + count));
  Dims dims = x.dims;
  for (const std::int64_t axis : *axes) {
    dims.insert(dims.begin() + axis_index(axis, std::ssize(dims) + 1), 1);
  }
  return with_dims(x, std::move(dims));
}

ValueShape transpose(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  std::vector<std::size_t> sources;
  ValueShape out = ValueShape::tensor(x.dtype, {});
  for (const std::int64_t axis : query.constants(1, x.dims.size())) {
    const std::size_t source = axis_index(axis, x.rank());
    if (std::ranges::count(sources, source) > 0) fail_invalid("axis {} is given twice", axis);
    sources.push_back(source);
    out.dims.push_back(x.dims[source]);
  }
  if (x.contents.empty()) return out;
  fill_contents(out, [&](const Ints& index) {
    Ints source_index(index.size());
    for (std::size_t i = 0; i < index.size(); ++i) {
      source_index[sources[i]] = index[i];
    }
    return element_at(x, source_index);
  });
  return out;
}

ValueShape flip(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  ValueShape out = shaped_like(x);
  const std::optional<Ints> axes = query.known_constants(1);
  if (x.contents.empty() || !axes) return out;
  const std::vector<bool> is_flipped = marked_axes(*axes, x.rank());
  const Ints sizes = to_sizes(x.dims);
  fill_contents(out, [&](Ints index) {
    for (std::size_t i = 0; i < index.size(); ++i) {
      if (is_flipped[i]) index[i] = sizes[i] - 1 - index[i];
    }
    return element_at(x, index);
  });
  return out;
}

Dims with_leading_ones(const Dims& dims, std::size_t rank) {
  return concatenated(Dims(rank - std::min(rank, dims.size()), 1), dims);
}

ValueShape expanded(const ValueShape& x, const Dims& wanted) {
  if (wanted.size() < x.dims.size()) fail_invalid("the shape has a lower rank than the input");
  ValueShape out = ValueShape::tensor(x.dtype, with_leading_ones(x.dims, wanted.size()));
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    Dim& dim = out.dims[i];
    if (wanted[i] == -1) continue;
    dim = dim.constant() && dim != 1 ? agreed(dim, wanted[i]) : wanted[i];
  }
  if (x.contents.empty()) return out;
  fill_contents(out, [&](const Ints& index) { return element_at(x, index); });
  return out;
}

ValueShape expand(const ShapeQuery& query) {
  return expanded(query.tensor(0), query.integers(1));
}

ValueShape expand_as(const ShapeQuery& query) {
  return expanded(query.tensor(0), query.has(1) ? query.tensor(1).dims : query.integers(2));
}

ValueShape tile(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const Dims repeats = with_leading_ones(query.integers(1), x.dims.size());
  const Dims source = with_leading_ones(x.dims, repeats.size());
  ValueShape out = ValueShape::tensor(x.dtype, {});
  std::ranges::transform(source, repeats, std::back_inserter(out.dims), std::multiplies());
  if (x.contents.empty()) return out;
  fill_contents(out, [&](Ints index) {
    std::ranges::transform(index, to_sizes(source), index.begin(), std::modulus());
    return element_at(x, index);
  });
  return out;
}

ValueShape repeat_interleave(const ShapeQuery& query) {
  ValueShape out = shaped_like(query.tensor(0));
  Dim& dim = out.dims[query.axis("axis", out)];
  dim = query.is_operand("repeats") ? Dim() : dim * query.integer("repeats");
  return out;
}

ValueShape kron(const ShapeQuery& query) {
  const Dims left = with_leading_ones(query.tensor(0).dims, query.tensor(1).dims.size());
  const Dims right = with_leading_ones(query.tensor(1).dims, left.size());
  ValueShape out = ValueShape::tensor(query.tensor(0).dtype, {});
  std::ranges::transform(left, right, std::back_inserter(out.dims), std::multiplies());
  return out;
}

ValueShape pad(const ShapeQuery& query) {
  ValueShape out = shaped_like(query.tensor(0));
  const Ints paddings = query.constants("paddings", 2 * out.dims.size());
  for (std::size_t i = 0; i < out.dims.size(); ++i) {
    out.dims[i] = out.dims[i] + paddings[2 * i] + paddings[2 * i + 1];
  }
  return out;
}

ValueShape pad3d(const ShapeQuery& query) {
  ValueShape out = shaped_like(query.tensor(0, 5));
  const Dims paddings = query.any("paddings").integers().value_or(Dims(6));
  if (paddings.size() != 6) fail_invalid("there must be 6 paddings");
  const std::size_t last = image_axes(query, out).first_spatial + 2;
  for (std::size_t i = 0; i < 3; ++i) {
    out.dims[last - i] = out.dims[last - i] + paddings[2 * i] + paddings[2 * i + 1];
  }
  return out;
}

Dim diagonal_length(const Dim& rows, const Dim& columns, const Dim& offset) {
  return max(min(rows + min(offset, 0), columns - max(offset, 0)), 0);
}

/// The side of the square that has a diagonal of this length at the op's offset.
Dim side_around(const ShapeQuery& query, const Dim& length) {
  return length + max(query.integer("offset"), query.integer("offset") * -1);
}

ValueShape diag(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  if (x.rank() < 2) {
    return ValueShape::tensor(x.dtype, Dims(2, side_around(query, product(x.dims))));
  }
  const Dims& matrix = query.tensor(0, 2).dims;
  return ValueShape::tensor(x.dtype,
                            {diagonal_length(matrix[0], matrix[1], query.integer("offset"))});
}

ValueShape diag_embed(const ShapeQuery& query) {
  const ValueShape& x = query.tensor_from_rank(0, 1);
  const std::size_t first = axis_index(query.constant("dim1"), x.rank() + 1);
  const std::size_t second = axis_index(query.constant("dim2"), x.rank() + 1);
  if (first == second) fail_invalid("the two axes are the same");
  Dims dims = subrange(x.dims, 0, x.dims.size() - 1);
  for (const std::size_t axis : {std::min(first, second), std::max(first, second)}) {
    dims.insert(dims.begin() + axis, side_around(query, x.dims.back()));
  }
  return ValueShape::tensor(x.dtype, std::move(dims));
}

ValueShape trace(const ShapeQuery& query) {
  const ValueShape& x = query.tensor_from_rank(0, 2);
  const Ints axes = {query.constant("axis1"), query.constant("axis2")};
  return ValueShape::tensor(x.dtype, without_axes(x.dims, marked_axes(axes, x.rank())));
}

ValueShape diagonal(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  ValueShape out = trace(query);
  out.dims.push_back(diagonal_length(x.dims[query.axis("axis1", x)], x.dims[query.axis("axis2", x)],
                                     query.integer("offset")));
  return out;
}

/// With the amounts before and after each axis as two vectors.
ValueShape pad_sides(const ShapeQuery& query) {
  ValueShape out = shaped_like(query.tensor(0));
  for (const int side : {1, 2}) {
    const Dims amounts = query.any(side).integers().value_or(Dims(out.dims.size()));
    if (amounts.size() != out.dims.size()) fail_invalid("there must be a padding for each axis");
    std::ranges::transform(out.dims, amounts, out.dims.begin(), std::plus());
  }
  return out;
}

}  // namespace

HookTable<ShapeRule> layout_rules() {
  return {
      {"diag", diag},
      {"diag_embed", diag_embed},
      {"diagonal", diagonal},
      {"expand", expand},
      {"expand_as", expand_as},
      {"flatten", flatten},
      {"flip", flip},
      {"kron", kron},
      {"pad", pad},
      {"pad_sides", pad_sides},
      {"pad3d", pad3d},
      {"repeat_interleave", repeat_interleave},
      {"reshape", reshape},
      {"squeeze", squeeze},
      {"tile", tile},
      {"trace", trace},
      {"transpose", transpose},
      {"unsqueeze", unsqueeze},
  };
}

}  // namespace pirkit
