#pragma once

// Putting computed tensors into a program, as literals or as weights.

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "ops/fold/evaluation.h"
#include "pirkit/ops/op_builder.h"

namespace pirkit {

/// Whether `value` comes from `full`, `full_int_array` or `assign_value`. Takes null.
bool is_literal(const Value* value);

/// The tensor of a literal that has one element. A larger literal is not decoded.
std::optional<Tensor> single_constant(const Value* value);

/// A `full` of the first element of `source`, on whichever device the program runs.
Value* build_filled(OpBuilder& builder, const Tensor& source, DType dtype, const Ints& dims);

class ConstantMaker {
 public:
  explicit ConstantMaker(Program& program) : program_(program) {}

  /// The size of the largest tensor that is worth computing.
  std::int64_t most_elements() const;

  /// A new parameter, named after `origin`.
  Value* weight(const Tensor& tensor, std::string_view origin);

  /// A literal before `op` or, for a large tensor, a weight. Null if the tensor is too large for a
  /// literal and the program has no weights for it to join.
  Value* constant(const Tensor& tensor, Operation& op);

 private:
  Value* shared_weight(const Tensor& tensor, std::string_view origin);

  Program& program_;
  std::unordered_multimap<std::size_t, Value*> shared_weights_;  // By the hash of their bytes.
  std::unordered_map<std::string, std::size_t> names_made_;      // By stem.
};

}  // namespace pirkit
