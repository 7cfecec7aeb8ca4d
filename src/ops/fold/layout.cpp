// The ops that only choose and arrange elements. They copy bytes, and so take any dtype.

#include <algorithm>
#include <cstring>
#include <limits>

#include "ops/fold/evaluation.h"
#include "ops/fold/window.h"
#include "support/format.h"

namespace pirkit {
namespace {

ElementWindow strided_window(const Evaluation& e, const Ints& starts, const Ints& ends,
                             const Ints& steps) {
  const Ints axes = e.op.attr("axes").as_ints();
  if (starts.size() != axes.size() || ends.size() != axes.size() || steps.size() != axes.size()) {
    refuse("the bounds do not match the axes");
  }
  ElementWindow window = ElementWindow::whole(e.tensor(0).dims());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    window.slice(axes[i], starts[i], ends[i], steps[i]);
  }
  return window;
}

Tensor take_range(const Tensor& tensor, std::int64_t axis, std::int64_t start, std::int64_t size) {
  ElementWindow window = ElementWindow::whole(tensor.dims());
  window.slice(axis, start, start + size);
  return take(tensor, window);
}

/// Joins `parts`, which agree in the dimensions before `axis`.
Tensor joined_parts(const Evaluation& e, const Tensors& parts, std::int64_t axis) {
  const std::int64_t at = normalize_axis(axis, std::ssize(e.dims));
  const std::int64_t rows = *element_count(ListRef<std::int64_t>(e.dims).first(at));
  std::int64_t size = 0;
  for (const Tensor& part : parts) {
    if (part.dtype() != e.dtype || rows == 0 || part.size() % rows != 0) refuse("a part differs");
    size += part.size();
  }
  if (size != element_count(e.dims)) refuse("the parts do not fill the result");
  std::vector<std::byte> bytes;
  for (std::int64_t row = 0; row < rows; ++row) {
    for (const Tensor& part : parts) {
      const std::size_t length = part.byte_size() / rows;
      const Bytes piece = part.bytes().subspan(row * length, length);
      bytes.insert(bytes.end(), piece.begin(), piece.end());
    }
  }
  return Tensor::from_bytes(e.dtype, e.dims, std::move(bytes));
}

/// `tensor`, but with the elements of `other` wherever `is_replaced` holds for the position.
Tensor overlay(const Tensor& tensor, const Tensor& other, const Ints& is_replaced) {
  if (tensor.dtype() != other.dtype()) refuse("the dtypes differ");
  const Tensor spread = broadcast_to(other, tensor.dims());
  const Bytes others = spread.bytes();
  std::vector<std::byte> bytes(tensor.bytes().begin(), tensor.bytes().end());
  const std::size_t width = size_of(tensor.dtype());
  for (std::size_t i = 0; i < is_replaced.size(); ++i) {
    if (is_replaced[i] != 0) std::memcpy(&bytes[i * width], &others[i * width], width);
  }
  return Tensor::from_bytes(tensor.dtype(), tensor.dims(), std::move(bytes));
}

Tensors same_elements(const Evaluation& e) {
  return {e.tensor(0)};
}

Tensors transpose(const Evaluation& e) {
  ElementWindow window = ElementWindow::whole(e.tensor(0).dims());
  window.permute(e.op.attr("perm").as_ints());
  return {take(e.tensor(0), window)};
}

Tensors flip(const Evaluation& e) {
  ElementWindow window = ElementWindow::whole(e.tensor(0).dims());
  Ints axes = e.op.attr("axis").as_ints();
  for (std::int64_t& axis : axes) {
    axis = normalize_axis(axis, std::ssize(window.dims));
  }
  for (std::int64_t axis = 0; axis < std::ssize(window.dims); ++axis) {
    if (std::ranges::count(axes, axis) > 0) window.flip(axis);
  }
  return {take(e.tensor(0), window)};
}

/// `x[i]` is the slice from `i` to `i + 1`. For `x[-1]` that gives an end of 0, which there means
/// the end of the axis.
Ints ends_of_slice(const Evaluation& e, const Ints& starts) {
  const Ints axes = e.op.attr("axes").as_ints();
  const Ints dropped = e.op.attr("decrease_axis").as_ints();
  Ints ends = e.ints(2);
  for (std::size_t i = 0; i < std::min({axes.size(), starts.size(), ends.size()}); ++i) {
    if (starts[i] == -1 && std::ranges::count(dropped, axes[i]) > 0)
      ends[i] = std::numeric_limits<std::int32_t>::max();
  }
  return ends;
}

Tensors slice(const Evaluation& e) {
  const Ints starts = e.ints(1);
  const Ints steps = e.operands.size() > 3 ? e.ints(3) : Ints(starts.size(), 1);
  const Ints ends = e.op.is("pd_op.slice") ? ends_of_slice(e, starts) : e.ints(2);
  return {take(e.tensor(0), strided_window(e, starts, ends, steps))};
}

Tensors expand(const Evaluation& e) {
  return {broadcast_to(e.tensor(0), e.dims)};
}

/// Each axis becomes two, of which the outer repeats the inner.
Tensors tile(const Evaluation& e) {
  const Tensor& x = e.tensor(0);
  if (x.size() == 0 || x.dims().size() > e.dims.size()) return {};
  Ints dims = x.dims();
  dims.insert(dims.begin(), e.dims.size() - dims.size(), 1);
  Ints single;
  Ints repeated;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    single.insert(single.end(), {1, dims[axis]});
    repeated.insert(repeated.end(), {e.dims[axis] / dims[axis], dims[axis]});
  }
  return {broadcast_to(x.reshaped(single), repeated)};
}

Tensors meshgrid(const Evaluation& e) {
  if (e.list(0).size() != e.dims.size()) return {};
  Tensors grids;
  for (const Tensor& line : e.list(0)) {
    Ints dims(e.dims.size(), 1);
    dims[grids.size()] = line.size();
    grids.push_back(broadcast_to(line.reshaped(dims), e.dims));
  }
  return grids;
}

Tensors concat(const Evaluation& e) {
  return {joined_parts(e, e.list(0), e.integer(1))};
}

Tensors stack(const Evaluation& e) {
  return {joined_parts(e, e.list(0), e.op.attr("axis").as_int())};
}

Tensors split_evenly(const Evaluation& e) {
  const Tensor& x = e.small_tensor(0);
  if (x.dims().empty()) return {};
  const std::int64_t axis = e.operands.size() > 1 ? e.integer(1) : e.op.attr("axis").as_int();
  const auto count = static_cast<std::int64_t>(e.result_count);
  const std::int64_t size = x.dims()[normalize_axis(axis, std::ssize(x.dims()))] / count;
  Tensors parts;
  for (std::int64_t i = 0; i < count; ++i) {
    parts.push_back(take_range(x, axis, i * size, size));
  }
  return parts;
}

Tensors gather(const Evaluation& e) {
  const Tensor& x = e.tensor(0);
  if (x.dims().empty()) return {};
  const std::int64_t given = e.operands.size() > 2 ? e.integer(2) : e.op.attr("axis").as_int();
  const std::int64_t axis = normalize_axis(given, std::ssize(x.dims()));
  const std::int64_t extent = x.dims()[axis];
  const Ints indices = e.ints(1);
  const auto is_inside = [&](std::int64_t index) { return index >= 0 && index < extent; };
  if (x.dtype() != e.dtype || !std::ranges::all_of(indices, is_inside)) return {};
  Ints dims = x.dims();
  dims[axis] = std::ssize(indices);
  const std::int64_t size = *element_count(dims);
  if (size != element_count(e.dims)) return {};
  if (size == 0) return {Tensor::from_bytes(e.dtype, e.dims, {})};
  // A single slice may be of any size. Only the further ones count against the limit.
  if (size - size / dims[axis] > kMostFoldedElements) return {};

  const std::int64_t rows = *element_count(ListRef<std::int64_t>(dims).first(axis));
  const std::size_t length = x.byte_size() / rows / extent;
  std::vector<std::byte> bytes;
  bytes.reserve(size * size_of(e.dtype));
  for (std::int64_t row = 0; row < rows; ++row) {
    for (const std::int64_t index : indices) {
      const Bytes piece = x.bytes().subspan((row * extent + index) * length, length);
      bytes.insert(bytes.end(), piece.begin(), piece.end());
    }
  }
  return {Tensor::from_bytes(e.dtype, e.dims, std::move(bytes))};
}

Tensors where(const Evaluation& e) {
  const Ints holds = broadcast_to(e.tensor(0), e.dims).to_ints();
  return {overlay(broadcast_to(e.tensor(2), e.dims), e.tensor(1), holds)};
}

Tensors set_value(const Evaluation& e) {
  const Tensor& x = e.small_tensor(0);
  const Attribute values = e.op.attr("values");
  if (values.as_array().size() != 1) return {};
  const Tensor fill = values.as_array()[0].is_integral()
                          ? Tensor::from_ints(x.dtype(), {}, values.as_ints())
                          : Tensor::from_doubles(x.dtype(), {}, values.as_doubles());
  Ints is_set(x.size());
  const ElementWindow window = strided_window(e, e.ints(1), e.ints(2), e.ints(3));
  for (const std::int64_t position : window.positions()) {
    is_set[position] = 1;
  }
  return {overlay(x, fill, is_set)};
}

Tensors triangle(const Evaluation& e) {
  const Tensor& x = e.small_tensor(0);
  if (x.dims().size() < 2) return {};
  const std::int64_t columns = x.dims().back();
  const std::int64_t rows = x.dims()[x.dims().size() - 2];
  const std::int64_t diagonal = e.op.attr("diagonal").as_int();
  const bool keeps_lower = e.op.is("pd_op.tril");
  Ints is_cleared(x.size());
  for (std::int64_t i = 0; i < x.size(); ++i) {
    const std::int64_t distance = i % columns - i / columns % rows;
    is_cleared[i] = keeps_lower ? distance > diagonal : distance < diagonal;
  }
  return {overlay(x, Tensor::from_ints(x.dtype(), {}, {0}), is_cleared)};
}

}  // namespace

HookTable<Evaluator> layout_evaluators() {
  return {
      {"same_elements", same_elements},
      {"transpose", transpose},
      {"flip", flip},
      {"slice", slice},
      {"expand", expand},
      {"tile", tile},
      {"meshgrid", meshgrid},
      {"concat", concat},
      {"stack", stack},
      {"split_evenly", split_evenly},
      {"gather", gather},
      {"where", where},
      {"set_value", set_value},
      {"triangle", triangle},
  };
}

}  // namespace pirkit
