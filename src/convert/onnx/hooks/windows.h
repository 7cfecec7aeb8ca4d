#pragma once

// What convolutions, pools and the other ops on images have in common.

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

/// ONNX has only the layout with the channels before the spatial axes.
class ImageLayout {
 public:
  explicit ImageLayout(std::string_view data_format)
      : channels_are_last_(data_format.size() > 2 && data_format.ends_with('C')) {}

  std::int64_t channel_axis() const { return channels_are_last_ ? -1 : 1; }
  Term to_onnx(Term x) const { return channels_are_last_ ? move_axis(x, -1, 1) : x; }
  Term to_paddle(Term x) const { return channels_are_last_ ? move_axis(x, 1, -1) : x; }

 private:
  bool channels_are_last_;
};

/// How a kernel slides over the spatial axes of an image. Each list has an entry for each of them.
struct Window {
  Ints kernel;
  Ints strides;
  Ints dilations;
  Ints before;
  Ints after;
  /// The padding is Paddle's "SAME", and depends on sizes that are known only at run time.
  bool pads_at_run_time = false;

  /// Reads `strides`, `paddings`, and `dilations` and `padding_algorithm` if `op` has them.
  Window(const SourceOp& op, Term image, Ints kernel_sizes);

  std::int64_t rank() const { return std::ssize(kernel); }
  /// The size of the kernel with its gaps.
  std::int64_t reach(std::int64_t i) const { return (kernel[i] - 1) * dilations[i] + 1; }
  /// Whether every element is in some window.
  bool leaves_no_gaps() const;

  /// The padding on spatial axis `i`, whenever it is known.
  Term padding_before(Term image, std::int64_t i) const;
  Term padding_after(Term image, std::int64_t i) const;

  /// `kernel_shape`, `strides`, and `pads` or `auto_pad`.
  std::vector<Setting> attributes() const;
};

/// Pads the spatial axes.
Term pad_image(Term image, const Terms& before, const Terms& after, const Input& fill = 0);

/// Throws unless `values` has `count` entries, each from `lowest` to what an int32 holds.
Ints checked_sizes(Ints values, std::int64_t count, std::string_view what, std::int64_t lowest = 1);

}  // namespace pirkit::onnx
