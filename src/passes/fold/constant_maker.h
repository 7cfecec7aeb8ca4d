#pragma once

// Putting computed tensors into a program, as literals or as weights.

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "pirkit/ops/op_builder.h"

namespace pirkit {

/// Whether every Paddle release has a literal for any tensor of this dtype.
bool has_literal_form(DType dtype);

/// Whether `value` comes from `full`, `full_int_array` or `assign_value`. Takes null.
bool is_literal(const Value* value);

/// The tensor of a literal that has one element, without making that of a larger one.
std::optional<Tensor> single_constant(const Value* value);

/// As an integer if that is what it is, since a double would round it.
Literal first_element(const Tensor& tensor);

class ConstantMaker {
 public:
  explicit ConstantMaker(Program& program) : program_(program) {}

  /// A new parameter, named after `origin`.
  Value* weight(const Tensor& tensor, std::string_view origin);

  /// A literal before `op` or, for a large tensor, a weight. Null if the tensor is too large for a
  /// literal and the program has no weights for it to join.
  Value* constant(const Tensor& tensor, Operation& op);

 private:
  Program& program_;
  std::unordered_map<std::string, std::size_t> names_made_;  // By stem.
};

}  // namespace pirkit
