#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "pirkit/ir/tensor.h"
#include "pirkit/ops/dim.h"

namespace pirkit {

/// The analysis tracks the contents of a tensor only if it has at most this many elements.
inline constexpr std::int64_t kFollowedElements = 64;

/// One element of a small tensor. A float that is a constant is a `double`; a bool is 0 or 1.
using Element = std::variant<Dim, double>;

/// What is known of a value in every run of its program.
struct ValueShape {
  enum class Kind : std::uint8_t {
    Other,  ///< Nothing is known: a stack, an absent result, or a tensor whose rank varies.
    Tensor,
    Vector,
    Array,
  };

  Kind kind = Kind::Other;

  /// Of a tensor, or of every element of a tensor array.
  DType dtype = DType::Undefined;
  Dims dims;

  /// A tensor's elements in row-major order, any of which may be unknown; or none at all.
  std::vector<Element> contents;

  /// The values in a vector.
  std::vector<ValueShape> parts;

  /// Whether this is an array to which nothing is written, so that `dims` mean nothing.
  bool is_empty_array = false;

  static ValueShape tensor(DType dtype, Dims dims);
  /// As much as `type` says. Its dynamic sizes are unknown.
  static ValueShape of(Type type);

  std::int64_t rank() const { return std::ssize(dims); }

  /// The elements of a tensor, or those of a vector's tensors one after another, as in a mutable
  /// attribute. Nothing unless their number is known and small; any of them may be unknown.
  std::optional<Dims> integers() const;

  /// The tensor itself, if every element is a constant.
  std::optional<Tensor> constant() const;
};

/// "f32[batch,3]", "i64[2] = [batch,3]"
std::string to_string(const ValueShape& shape);

}  // namespace pirkit
