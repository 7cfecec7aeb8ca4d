// Paddle's symmetric quantisation. A real number x stands for the whole level x / scale * top. Its
// many ops all come down to `pirkit.quantize` and `pirkit.dequantize`.
#pragma once

#include "decompose/families.h"

namespace pirkit {

enum class Rounding : std::uint8_t {
  HalfToEven,  ///< And the levels go down to -top - 1.
  HalfAway,    ///< And the levels go down to -top.
};

/// Paddle adds a guard to a scale that is no larger than this before it divides by it.
inline constexpr float kLeastScale = 1e-30F;

/// Tells which position along an axis each element of a constant has. Without an axis, all elements
/// are in one channel.
class Channels {
 public:
  Channels(Expr x, std::optional<std::int64_t> axis);

  std::size_t count() const { return count_; }
  std::size_t of(std::size_t element) const { return element / stride_ % count_; }

 private:
  std::size_t count_ = 1;
  std::size_t stride_ = 1;
};

struct Quantizer {
  /// That of a `pirkit.quantize` or a `pirkit.dequantize`.
  static Quantizer of(const OpView& op);

  double bottom() const { return rounding == Rounding::HalfToEven ? -top - 1 : -top; }
  /// The scale, shaped to broadcast against `x`.
  Expr scale_for(Expr x) const;

  /// The levels of `x`, in its dtype. Those of a constant are computed now.
  Expr quantize(Expr x) const;
  /// In the dtype of the scale.
  Expr dequantize(Expr levels) const;

  Expr scale;  ///< One element, or one for each position along `axis`.
  std::optional<std::int64_t> axis;
  double top;
  Rounding rounding = Rounding::HalfToEven;
};

}  // namespace pirkit
