#pragma once

// Paddle's symmetric quantisation. A real number x stands for the whole level x / scale * top.

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

enum class Rounding : std::uint8_t {
  HalfToEven,  ///< And the levels go down to -top - 1.
  HalfAway,    ///< And the levels go down to -top.
};

struct Quantizer {
  Term scale;  ///< One element, or one for each position along `axis`.
  std::optional<std::int64_t> axis;
  double top;
  Rounding rounding = Rounding::HalfToEven;

  /// The levels of `x`, in its dtype. Those of a weight are computed now.
  Term quantize(Term x) const;
  /// In the dtype of the scale.
  Term dequantize(Term levels) const;
};

/// The largest magnitude in `x`, or at each position along `axis`, as a vector.
Term largest_magnitude(Term x, std::optional<std::int64_t> axis);

}  // namespace pirkit::onnx
