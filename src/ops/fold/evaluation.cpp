#include "ops/fold/evaluation.h"

#include <array>

#include "ops/record_parser.h"
#include "support/format.h"

namespace pirkit {
namespace {

const Tensor& check_small(const Tensor& tensor) {
  if (tensor.size() > kMostFoldedElements) refuse("the operand is too large");
  return tensor;
}

FoldRule parse_fold_rule(Context& /*context*/, const OpDef& def) {
  const Clause* clause = def.find_clause("fold");
  if (!clause) return {};
  const std::array families = {arithmetic_evaluators(), layout_evaluators()};
  Lexer lexer = lex(*clause);
  FoldRule rule{parse_hook<Evaluator>(lexer, families)};
  if (lexer.accept("with")) {
    lexer.expect("weights");
    rule.takes_large_weights = true;
  }
  lexer.expect_end();
  return rule;
}

}  // namespace

const Tensors& Evaluation::list(std::size_t index) const {
  // A user's record may name a kernel that reads more operands than the op has.
  if (index >= operands.size()) refuse("the op has too few operands");
  return *operands[index];
}

const Tensor& Evaluation::tensor(std::size_t index) const {
  if (list(index).size() != 1) refuse("the operand is not one tensor");
  return list(index).front();
}

const Tensor& Evaluation::small_tensor(std::size_t index) const {
  return check_small(tensor(index));
}

Ints Evaluation::ints(std::size_t index) const {
  Ints all;
  for (const Tensor& part : list(index)) {
    const Ints values = check_small(part).to_ints();
    all.insert(all.end(), values.begin(), values.end());
  }
  return all;
}

std::int64_t Evaluation::integer(std::size_t index) const {
  const Ints values = ints(index);
  if (values.size() != 1) refuse("the operand is not one number");
  return values[0];
}

const FoldRule& fold_rule(Context& context, const OpDef& def) {
  return parsed_once<FoldRule>(context, def, parse_fold_rule);
}

bool has_literal_form(DType dtype) {
  return dtype == DType::Bool || dtype == DType::I32 || dtype == DType::I64 ||
         dtype == DType::F32 || dtype == DType::F64;
}

Tensor produce_tensor(DType dtype, Ints dims, Tensor::Producer produce) {
  if (element_count(dims) > kMostFoldedElements) {
    return Tensor::computed(dtype, std::move(dims), std::move(produce));
  }
  std::vector<std::byte> bytes;
  produce([&](Bytes piece) { bytes.insert(bytes.end(), piece.begin(), piece.end()); });
  return Tensor::from_bytes(dtype, std::move(dims), std::move(bytes));
}

}  // namespace pirkit
