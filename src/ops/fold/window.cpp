#include "ops/fold/window.h"

#include <algorithm>
#include <cstring>

#include "ops/fold/evaluation.h"
#include "support/format.h"

namespace pirkit {
namespace {

constexpr std::size_t kPieceElements = 1 << 13;

/// Hands over the positions of a window's elements, a bounded number at a time.
void stream_positions(const ElementWindow& window, FunctionRef<void(const Ints&)> consume) {
  if (window.dims.empty()) return consume({window.offset});
  const std::int64_t length = window.dims.back();
  const std::int64_t step = window.strides.back();
  Ints index(window.dims.size() - 1);
  std::int64_t row_start = window.offset;
  std::int64_t left = element_count(window.dims).value_or(0);
  Ints piece(std::min<std::size_t>(left, kPieceElements));
  std::size_t filled = 0;
  for (; left > 0; left -= length) {
    for (std::int64_t i = 0; i < length; ++i) {
      piece[filled++] = row_start + i * step;
      if (filled < piece.size()) continue;
      consume(piece);
      filled = 0;
    }
    for (std::size_t axis = index.size(); axis-- > 0;) {
      row_start += window.strides[axis];
      if (++index[axis] < window.dims[axis]) break;
      row_start -= window.strides[axis] * window.dims[axis];
      index[axis] = 0;
    }
  }
  piece.resize(filled);
  if (filled > 0) consume(piece);
}

void copy_elements(const std::byte* source, const Ints& positions, std::size_t width,
                   std::byte* destination) {
  const auto copy = [&](auto size) {
    for (const std::int64_t position : positions) {
      std::memcpy(destination, source + position * size, size);
      destination += size;
    }
  };
  // A copy of a constant size is one instruction.
  if (width == 4) return copy(std::integral_constant<std::size_t, 4>());
  if (width == 8) return copy(std::integral_constant<std::size_t, 8>());
  copy(width);
}

std::int64_t clamp_index(std::int64_t index, std::int64_t size) {
  return std::clamp<std::int64_t>(index < 0 ? index + size : index, 0, size);
}

}  // namespace

ElementWindow ElementWindow::whole(const Ints& dims) {
  ElementWindow window{dims, Ints(dims.size(), 0)};
  std::int64_t stride = element_count(dims) > 0 ? 1 : 0;
  for (std::size_t axis = dims.size(); axis-- > 0;) {
    window.strides[axis] = stride;
    stride *= dims[axis];
  }
  return window;
}

std::size_t ElementWindow::checked_axis(std::int64_t axis) const {
  if (dims.empty()) refuse("a scalar has no axes");
  return normalize_axis(axis, std::ssize(dims));
}

void ElementWindow::slice(std::int64_t axis, std::int64_t start, std::int64_t end,
                          std::int64_t step) {
  if (step <= 0) refuse("the step is not positive");
  const std::size_t at = checked_axis(axis);
  start = clamp_index(start, dims[at]);
  end = clamp_index(end, dims[at]);
  offset += start * strides[at];
  dims[at] = end > start ? (end - start - 1) / step + 1 : 0;
  if (dims[at] > 1) strides[at] *= step;
}

void ElementWindow::permute(const Ints& axes) {
  if (axes.size() != dims.size()) refuse("the axes are no permutation");
  const ElementWindow old = *this;
  std::vector<bool> seen(axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::size_t from = checked_axis(axes[i]);
    if (seen[from]) refuse("the axes are no permutation");
    seen[from] = true;
    dims[i] = old.dims[from];
    strides[i] = old.strides[from];
  }
}

void ElementWindow::flip(std::int64_t axis) {
  const std::size_t at = checked_axis(axis);
  offset += (dims[at] - 1) * strides[at];
  strides[at] = -strides[at];
}

void ElementWindow::broadcast_to(const Ints& wanted) {
  if (wanted.size() < dims.size()) refuse("the shapes do not broadcast");
  strides.insert(strides.begin(), wanted.size() - dims.size(), 0);
  dims.insert(dims.begin(), wanted.size() - dims.size(), 1);
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] == wanted[axis]) continue;
    if (dims[axis] != 1) refuse("the shapes do not broadcast");
    strides[axis] = 0;
  }
  dims = wanted;
}

Ints ElementWindow::positions() const {
  Ints all;
  stream_positions(*this,
                   [&](const Ints& piece) { all.insert(all.end(), piece.begin(), piece.end()); });
  return all;
}

Tensor take(const Tensor& tensor, const ElementWindow& window) {
  if (element_count(window.dims) > std::max(tensor.size(), kMostFoldedElements)) {
    refuse("the result is too large");
  }
  return produce_tensor(tensor.dtype(), window.dims, [=](FunctionRef<void(Bytes)> consume) {
    const std::byte* source = tensor.bytes().data();
    const std::size_t width = size_of(tensor.dtype());
    std::vector<std::byte> piece;
    stream_positions(window, [&](const Ints& positions) {
      piece.resize(positions.size() * width);
      copy_elements(source, positions, width, piece.data());
      consume(piece);
    });
  });
}

Tensor broadcast_to(const Tensor& tensor, const Ints& dims) {
  if (tensor.dims() == dims) return tensor;
  ElementWindow window = ElementWindow::whole(tensor.dims());
  window.broadcast_to(dims);
  return take(tensor, window);
}

}  // namespace pirkit
