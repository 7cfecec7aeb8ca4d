#include "passes/decompose/sizes.h"

#include <algorithm>

namespace pirkit {

Ints axes_between(std::int64_t first, std::int64_t end) {
  Ints axes;
  for (std::int64_t axis = first; axis < end; ++axis) {
    axes.push_back(axis);
  }
  return axes;
}

Ints reduced_axes(const Ints& axes, std::int64_t rank) {
  Ints reduced = axes_between(0, rank);
  std::erase_if(reduced, [&](std::int64_t candidate) {
    const auto names_it = [&](std::int64_t axis) {
      return normalize_axis(axis, rank) == candidate;
    };
    return !axes.empty() && std::ranges::none_of(axes, names_it);
  });
  return reduced;
}

Value* cast_to(OpBuilder& b, Value* x, DType dtype) {
  return x->dtype() == dtype ? x : b.value("cast", {x}, {{"dtype", dtype}});
}

Value* widened_for_sums(OpBuilder& b, Value* x) {
  const bool is_narrow = is_float(x->dtype()) && size_of(x->dtype()) < size_of(DType::F32);
  return is_narrow ? cast_to(b, x, DType::F32) : x;
}

Value* element_along(OpBuilder& b, Value* x, std::int64_t axis, std::int64_t index) {
  return b.value("slice", {x},
                 {{"starts", Ints{index}},
                  {"ends", Ints{index + 1}},
                  {"axes", Ints{axis}},
                  {"infer_flags", Ints{1}},
                  {"decrease_axis", Ints{}}});
}

Value* size_of_axes(OpBuilder& b, Value* x, const Ints& axes) {
  Ints known;
  Value* shape = nullptr;
  Value* product = nullptr;
  const auto multiply_by = [&](Value* size) {
    product = product ? b.value("multiply", {product, size}) : size;
  };
  for (const std::int64_t axis : axes) {
    const std::int64_t size = x->dims().at(axis);
    if (size >= 0) {
      known.push_back(size);
      continue;
    }
    if (!shape) shape = b.value("shape64", {x});
    multiply_by(element_along(b, shape, 0, axis));
  }
  if (!product || !known.empty()) multiply_by(b.full(DType::I64, {1}, *element_count(known)));
  return product;
}

}  // namespace pirkit
