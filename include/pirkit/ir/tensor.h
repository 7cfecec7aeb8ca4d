#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "pirkit/ir/type.h"
#include "pirkit/support/function_ref.h"

namespace pirkit {

using Bytes = std::span<const std::byte>;

/// Where a tensor's bytes come from: memory, a mapped file, or a computation not yet done.
class TensorSource {
 public:
  virtual ~TensorSource() = default;

  /// All the bytes, valid while the source lives. They need not be aligned.
  virtual Bytes bytes() const = 0;

  /// Passes the bytes to `consume` in order, in pieces of whole elements. Bytes that can be read or
  /// computed again are not kept in memory.
  virtual void stream(FunctionRef<void(Bytes)> consume) const { consume(bytes()); }

  /// Whether calling `bytes` would compute the tensor and allocate memory for it.
  virtual bool is_deferred() const { return false; }
};

/// An immutable dense array in row-major order. Copies share the data.
class Tensor {
 public:
  /// Passes the bytes of a tensor to its argument, in order, in pieces of whole elements.
  using Producer = std::function<void(FunctionRef<void(Bytes)>)>;

  /// `type` must be static, and `source` must hold exactly its bytes.
  Tensor(TensorType type, std::shared_ptr<const TensorSource> source);

  static Tensor from_bytes(DType dtype, Ints dims, std::vector<std::byte> bytes);

  /// Each value is cast to `dtype`. A single value fills the whole shape.
  static Tensor from_ints(DType dtype, Ints dims, ListRef<std::int64_t> values);
  static Tensor from_doubles(DType dtype, Ints dims, ListRef<double> values);

  /// A tensor that is computed when it is read, so that a changed weight passes through a small
  /// buffer on its way to the output.
  static Tensor computed(DType dtype, Ints dims, Producer produce);

  const TensorType& type() const { return type_; }
  DType dtype() const { return type_.dtype; }
  const Ints& dims() const { return type_.dims; }
  std::int64_t size() const { return size_; }  ///< In elements.
  std::size_t byte_size() const { return static_cast<std::size_t>(size_) * size_of(dtype()); }

  /// Computes a computed tensor and keeps it. Prefer `stream` for weights.
  Bytes bytes() const { return source_->bytes(); }
  void stream(FunctionRef<void(Bytes)> consume) const { source_->stream(consume); }
  bool is_deferred() const { return source_->is_deferred(); }

  /// Each element, cast. These throw for complex and 8-bit float tensors.
  Ints to_ints() const;
  std::vector<double> to_doubles() const;

  /// The same data under other dimensions.
  Tensor reshaped(Ints dims) const;

  /// Same dtype, dimensions and bytes.
  bool operator==(const Tensor& other) const;

 private:
  TensorType type_;
  std::int64_t size_;
  std::shared_ptr<const TensorSource> source_;
};

/// The values of a program's parameters, in the bytewise name order of Paddle's files.
using Weights = std::map<std::string, Tensor, std::less<>>;

}  // namespace pirkit
