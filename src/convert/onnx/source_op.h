#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "convert/onnx/term.h"

namespace pirkit::onnx {

class Lowerer;

/// The terms that stand for one PIR value: one for a tensor, a sequence for a tensor array, the
/// real and the imaginary part for a complex tensor, and for a vector those of each element in
/// turn.
struct Bundle {
  Bundle() = default;
  Bundle(Term term) : terms(term.exists() ? Terms{term} : Terms{}) {}
  Bundle(Terms parts) : terms(std::move(parts)) {}

  Terms terms;
};

/// What stands for the results of an op. Those left off the end, or empty, must be unused.
using Results = std::vector<Bundle>;

struct ComplexTerm {
  Term real;
  Term imaginary;

  operator Bundle() const { return Terms{real, imaginary}; }
};

/// The Paddle op that a hook lowers, read by the names in its record.
class SourceOp {
 public:
  /// With `part`, complex operands are read as their real (0) or imaginary (1) parts.
  SourceOp(Lowerer& lowerer, const Operation& op, std::optional<std::size_t> part = std::nullopt)
      : lowerer_(&lowerer), op_(&op), part_(part) {}

  const Operation& operation() const { return *op_; }
  /// For ops with regions, or without a fixed signature.
  Lowerer& lowerer() const { return *lowerer_; }
  /// `op.is("conv2d")`, in place or not.
  bool is(std::string_view name) const;
  /// Whether the record has this attribute, or has this operand and it is given.
  bool has(std::string_view name) const;

  // Operands.
  Term operator[](std::string_view name) const;      ///< `Term()` if it is omitted.
  Terms list(std::string_view name) const;           ///< The elements of a vector; none if omitted.
  ComplexTerm complex(std::string_view name) const;  ///< A real tensor gets zeros.

  // An attribute, or an operand that is a constant. One that is computed at run time is refused.
  bool flag(std::string_view name) const;
  std::int64_t integer(std::string_view name) const;
  double real(std::string_view name) const;
  Ints ints(std::string_view name) const;
  std::vector<double> reals(std::string_view name) const;
  const std::string& text(std::string_view name) const;
  DType dtype(std::string_view name) const;

  // An attribute or an operand, constant or not. `Term::ints` and the like tell which.
  Term int_list(std::string_view name) const;             ///< An int64 vector.
  Term scalar(std::string_view name, DType dtype) const;  ///< Of rank 0.

  // Results.
  bool is_used(std::string_view result_name) const;
  Type result_type(std::size_t index = 0) const;

 private:
  Term constant_operand(std::string_view name) const;

  Lowerer* lowerer_;
  const Operation* op_;
  std::optional<std::size_t> part_;
};

}  // namespace pirkit::onnx
