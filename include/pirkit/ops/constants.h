#pragma once

// What is known of a value before the program runs. Each function takes null, and gives nothing
// for a value that is computed at run time or that an in-place op overwrites.

#include <optional>

#include "pirkit/ir/program.h"

namespace pirkit {

/// The result of `full`, `full_int_array` or `assign_value`, up to `limits::kConstantElements`.
std::optional<Tensor> literal_tensor(const Value* value);

/// A literal, or a parameter whose weight is there.
std::optional<Tensor> constant_tensor(const Value* value);

/// The elements of a literal, or of a vector of literals, as a mutable attribute holds them.
std::optional<Ints> constant_ints(const Value* value);

/// The value of a literal that has one element.
std::optional<std::int64_t> constant_int(const Value* value);
std::optional<double> constant_double(const Value* value);

}  // namespace pirkit
