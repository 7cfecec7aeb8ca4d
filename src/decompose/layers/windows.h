// Paddle's rules for the windows of convolutions and pools.
#pragma once

#include "decompose/families.h"
#include "decompose/forms.h"

namespace pirkit {

/// How the kernel of a convolution or a pool slides over the spatial axes of its input. Each list
/// has an entry for each of those axes, and `i` counts them.
class Window {
 public:
  /// Reads `strides`, `paddings`, `padding_algorithm`, `dilations` and `ceil_mode`, as far as the
  /// op has them, and the size of its `filter` or its `kernel_size`.
  explicit Window(const OpView& op);

  std::int64_t rank() const { return std::ssize(kernel); }
  std::int64_t axis(std::int64_t i) const { return first_axis_ + i; }
  /// The size of the kernel with its gaps.
  std::int64_t reach(std::int64_t i) const { return (kernel[i] - 1) * dilations[i] + 1; }
  bool is_padded() const;
  /// Whether every element is in some window.
  bool leaves_no_gaps() const;
  /// `before` and `after` as Paddle lists them: both for one axis, and then for the next.
  Ints paddings() const;

  Expr padding_before(std::int64_t i) const;
  Expr padding_after(std::int64_t i) const;
  /// How many windows a pool has. Paddle's division rounds towards zero, so a kernel that is a
  /// little too large still has one.
  Expr count(std::int64_t i) const;
  /// How far the last of them reaches past the input.
  Expr overhang(std::int64_t i) const;
  /// The most padding after the input that a window can reach, whatever the input's size.
  std::int64_t most_after(std::int64_t i) const;
  bool may_lie_in_padding() const;
  /// `image`, whose channels come first, with the padding before it and `behind` it.
  Expr padded(Expr image, Expr (Window::*behind)(std::int64_t) const, const Input& fill = 0) const;
  /// By how much the result of a transposed convolution is longer than the padding would leave it.
  Expr extra_length(std::int64_t i) const;

  Ints kernel;
  Ints strides;
  Ints dilations;
  Ints before;
  Ints after;
  bool rounds_up = false;
  bool is_same_padded = false;
  /// The padding is Paddle's "SAME", and depends on sizes that are known only at run time.
  bool pads_at_run_time = false;

 private:
  Expr same_padding(std::int64_t i) const;

  OpView op_;
  Expr image_;
  std::int64_t first_axis_;
};

/// Throws unless `values` has `count` entries, each from `lowest` to what an int32 holds.
Ints checked_sizes(Ints values, std::int64_t count, std::string_view what, std::int64_t lowest = 1);

}  // namespace pirkit
