#pragma once

#include <optional>
#include <vector>

#include "ops/storage.h"
#include "passes/weights/linear_layer.h"

namespace pirkit {

/// `x * factor + offset`, with a factor and an offset for each output channel of a layer.
class ChannelMap {
 public:
  using Reals = std::vector<double>;

  /// The identity.
  ChannelMap(const LinearLayer& layer, DType dtype, const SharedStorage& storage);

  const Reals& factors() const { return factors_; }
  const Reals& offsets() const { return offsets_; }

  /// Composes the map with what `op` does to its operand `x`. Returns false, and changes nothing,
  /// unless that is a per-channel map too, with finite constants.
  bool append(const Operation& op, const Value& x);

  /// The same for the addition of `bias`.
  bool append_bias(const Value* bias);

  /// The same for `x * factors + offsets`.
  bool append_step(const Reals& factors, const Reals& offsets);

 private:
  bool append_batch_norm(const Operation& op);
  bool append_affine_channel(const Operation& op);
  bool append_scale(const Operation& op);
  bool append_arithmetic(const Operation& op, const Value& x);

  bool has_channels_at(const Attribute& format) const;
  Reals all(double value) const { return Reals(factors_.size(), value); }
  std::optional<Tensor> constant(const Value* value) const;
  std::optional<Reals> one_per_channel(const Value* value) const;
  std::optional<Reals> broadcast_over_channels(const Value* value) const;

  LinearLayer layer_;
  DType dtype_;
  const SharedStorage& storage_;
  Reals factors_;
  Reals offsets_;
};

bool is_batch_norm(const Operation& op);

}  // namespace pirkit
