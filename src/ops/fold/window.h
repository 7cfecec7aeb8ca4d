#pragma once

#include "pirkit/ir/tensor.h"

namespace pirkit {

/// Elements of a tensor that lie at regular distances. Slicing, transposing, flipping and
/// broadcasting are each a change to a window, and then one copy.
struct ElementWindow {
  Ints dims;
  Ints strides;
  std::int64_t offset = 0;

  /// All of a tensor with these dimensions.
  static ElementWindow whole(const Ints& dims);

  // Each throws if its arguments do not fit, so a window never leaves its tensor.

  /// As Python's `start:end:step`, for a positive step.
  void slice(std::int64_t axis, std::int64_t start, std::int64_t end, std::int64_t step = 1);
  void permute(const Ints& axes);
  void flip(std::int64_t axis);
  void broadcast_to(const Ints& wanted);

  /// The position of each element in the tensor, in row-major order.
  Ints positions() const;

 private:
  std::size_t checked_axis(std::int64_t axis) const;
};

Tensor take(const Tensor& tensor, const ElementWindow& window);
Tensor broadcast_to(const Tensor& tensor, const Ints& dims);

}  // namespace pirkit
