#pragma once

// An op with constant operands is computed by the function that its record names: `fold add`.

#include <vector>

#include "ops/hooks.h"
#include "pirkit/ir/operation.h"
#include "pirkit/ir/tensor.h"
#include "pirkit/ops/op_def.h"

namespace pirkit {

/// No larger tensor is computed ahead of time, though a weight of any size is converted as it is
/// written.
inline constexpr std::int64_t kMostFoldedElements = std::int64_t{1} << 18;

/// A tensor, or the tensors of a vector.
using Tensors = std::vector<Tensor>;

/// An op with one result, and what its operands hold.
struct Evaluation {
  const Operation& op;
  std::vector<const Tensors*> operands;
  /// Those of the result, or of the first tensor in it, as shape inference found them.
  DType dtype;
  Ints dims;
  std::size_t result_count;  ///< The tensors in the result.

  // These refuse if the operand is missing, is not what they expect, or is too large.
  const Tensors& list(std::size_t index) const;
  const Tensor& tensor(std::size_t index) const;
  const Tensor& small_tensor(std::size_t index) const;
  Ints ints(std::size_t index) const;
  std::int64_t integer(std::size_t index) const;
};

/// Returns the elements of the result in row-major order; their dimensions do not matter. If it
/// cannot be sure of what Paddle computes, it returns nothing or calls `refuse`, which is the same.
using Evaluator = Tensors(const Evaluation&);

struct FoldRule {
  Evaluator* evaluate = nullptr;
  bool takes_large_weights = false;
};

/// Without an evaluator if the record has no `fold` clause.
const FoldRule& fold_rule(Context& context, const OpDef& def);

/// Whether every Paddle release has a literal for any tensor of this dtype.
bool has_literal_form(DType dtype);

/// Runs `produce` now for a small tensor, and whenever it is read for a large one.
Tensor produce_tensor(DType dtype, Ints dims, Tensor::Producer produce);

HookTable<Evaluator> arithmetic_evaluators();
HookTable<Evaluator> layout_evaluators();

}  // namespace pirkit
