// Paddle's rules for interpolation: the size of the result, and where it takes its samples.
#pragma once

#include "decompose/families.h"

namespace pirkit {

/// The first PIR version in which a scale is an f64, and the linear kernels for one and three
/// dimensions sample the centre of an axis that they resize to 1.
inline constexpr int kFirstWithWideScales = 4;

/// An interpolation, with all the ways of giving its size resolved. `i` counts the spatial axes.
class Interpolation {
 public:
  enum class Method : std::uint8_t { Nearest, Linear, Cubic };

  /// As the release that the program is for computes it.
  explicit Interpolation(const OpView& op);
  Interpolation(const OpView& op, bool has_wide_scales);

  std::int64_t rank() const { return image_.rank() - 2; }  ///< 1, 2 or 3.
  std::int64_t axis(std::int64_t i) const { return first_axis_ + i; }
  Method method() const { return method_; }
  bool has_wide_scales() const { return has_wide_scales_; }
  bool aligns_corners() const { return op_.flag("align_corners"); }
  bool aligns_centres() const;
  /// Whether a result of size 1 samples the centre of the axis. If false, it samples the start.
  bool centres_lone_sample() const;

  /// The last `rank()` of the names `out_d`, `out_h` and `out_w`.
  std::span<const std::string_view> size_attributes() const;
  /// The operand that gives the result's sizes. `Expr()` if there is none.
  Expr given_sizes() const { return op_.has("size_tensor") ? op_["size_tensor"] : op_["out_size"]; }
  /// Whether the op has scales. They place the samples, even if an operand gives the sizes.
  bool is_scaled() const { return !fixed_scales_.empty() || computed_scales_.exists(); }
  bool is_sized_by_scales() const { return is_scaled() && !given_sizes().exists(); }
  /// Empty unless they are constants.
  const std::vector<double>& fixed_scales() const { return fixed_scales_; }
  bool enlarges_by_whole_factors() const;

  Expr length(std::int64_t i) const { return dim(image_, axis(i)); }  ///< Of the input.
  Expr size(std::int64_t i) const;                                    ///< Of the result.
  Expr scale(std::int64_t i) const;
  /// Where in the input each element of the result lies, computed as Paddle's kernels do.
  Expr sources(std::int64_t i) const;

  Expr by_gathers() const;
  /// With antialiasing: a product with a matrix for each axis.
  Expr by_matrices() const;

 private:
  Expr spacing(std::int64_t i) const;
  Expr resizes() const;
  Expr gather_axis(Expr x, std::int64_t i) const;

  OpView op_;
  Expr image_;
  std::int64_t first_axis_;
  Method method_;
  bool has_wide_scales_;
  std::vector<double> fixed_scales_;
  Expr computed_scales_;
};

/// The coefficient `a` of Paddle's cubic convolution kernel.
inline constexpr double kCubicSharpness = -0.75;

}  // namespace pirkit
