#pragma once

#include <optional>
#include <span>
#include <vector>

#include "passes/fold/constant_maker.h"
#include "passes/weights/channel_map.h"

namespace pirkit {

/// A convolution of images with constant weights, and the bias that is added to it, as numbers that
/// a pass can work on. The images have two spatial axes, and their channels come first.
class Convolution {
 public:
  /// The convolution that computes `result`, if there is one. If a bias is added, nothing else may
  /// read the result without the bias.
  static std::optional<Convolution> giving(const Value& result, const SharedStorage& storage);

  Value* input() const { return op_->operand(0); }
  /// For a `ChannelMap` of its input.
  LinearLayer input_layer() const;
  DType dtype() const { return op_->result()->dtype(); }
  bool is_padded() const;
  bool is_grouped() const { return groups_ > 1; }

  /// Adds the result of `other` to this one's. Returns false, and changes nothing, unless `other`
  /// has the same input, and a window that lies within this one's.
  bool add(const Convolution& other);
  /// The same for a branch that only applies `map` to the input.
  bool add(const ChannelMap& map);

  /// Makes it apply `map` to its input first. With padding, that is right only if the map has no
  /// offsets.
  void precede_by(const ChannelMap& map);

  /// Makes it read each of these two channels in the place of the other. It must not be grouped.
  void swap_inputs(std::int64_t first, std::int64_t second);

  /// Builds it, on `input`, in the place of `replaced`.
  void replace(Value& replaced, Value* input, ConstantMaker& maker) const;

 private:
  Convolution() = default;

  std::int64_t outputs() const { return dims_[0]; }
  std::int64_t inputs_per_group() const { return dims_[1]; }
  std::int64_t area() const { return dims_[2] * dims_[3]; }  ///< Of the kernel.
  /// They are read only once they are needed.
  std::span<double> weights() const;
  std::span<double> weights_of(std::int64_t output) const;
  /// Where a smaller window starts in the kernel, if it gives a result of the same size there.
  std::optional<std::int64_t> place_of(const Ints& kernel, const Ints& paddings) const;

  const Operation* op_ = nullptr;
  std::int64_t groups_ = 1;
  Ints strides_;
  Ints paddings_;  // Top, bottom, left and right.
  Ints dims_;      // Of the filter.
  mutable std::vector<double> weights_;
  std::vector<double> bias_;
};

}  // namespace pirkit
