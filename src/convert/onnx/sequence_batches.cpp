// ONNX has no LoD, so the rules of the sequence ops take all rows for one sequence. But
// `im2sequence` makes a sequence of each image in a dense batch. They are equally long, so their
// number is all that has to be known of them. A rule is then applied to one after the other, in a
// Loop.

#include <algorithm>

#include "convert/onnx/lowerer.h"
#include "convert/onnx/vocabulary.h"
#include "passes/lod.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"

namespace pirkit::onnx {

void Lowerer::set_sequence_count(const Value& rows, Term count) {
  if (count.integer() != 1) sequence_counts_[&rows] = count;
}

Term Lowerer::sequence_count(const Value* rows) const {
  const auto found = sequence_counts_.find(rows);
  if (found == sequence_counts_.end()) return {};
  if (!found->second.exists()) {
    refuse(
        "only a LoD tells its sequences apart, and ONNX has none; give the batch a size of 1 with "
        "--shape");
  }
  return found->second;
}

/// Paddle's kernels hand the LoD of an operand on to their results.
void Lowerer::pass_sequence_count_on(const Operation& op) {
  if (sequence_counts_.empty() || op.is("pd_op.sequence_pool")) return;
  const ValueRange operands = op.operands();
  const auto counted = std::ranges::find_if(
      operands, [&](const Value* value) { return sequence_counts_.contains(value); });
  // What a region does with the sequences is not followed.
  const bool keeps_lengths = op.num_regions() == 0 && !op.is("pd_op.ctc_align");
  if (counted == operands.end() && op.num_regions() == 0) return;
  const Term count = keeps_lengths ? sequence_counts_.at(*counted) : Term();
  for (const Value* result : op.results()) {
    sequence_counts_.try_emplace(result, count);
  }
}

Results Lowerer::apply_to_each_sequence(const Operation& op) {
  const Value* rows = sequence_counts_.empty() ? nullptr : sequence_operand(op);
  const Term count = sequence_count(rows);
  // The rule of `ctc_align` minds the count itself, since its results differ in length.
  if (!count.exists() || op.is("pd_op.ctc_align")) return apply_at_any_rank(op);
  for (const std::string_view name : {"h0", "c0", "label", "y"}) {
    const std::optional<std::size_t> index = definition(op)->operand_index(name);
    if (index && op.operand(*index)) refuse("it has {} for each sequence of a batch", name);
  }

  const Term all = lookup(rows).terms.at(0);
  const Term length = dim(all, 0) / count;
  const Terms stacked = graph_.loop(count, Term(), {}, [&](Term number, const Terms&) {
    const Rebinding rebinding(bundles_.at(rows->id()),
                              narrow(all, 0, number * length, (number + 1) * length));
    return Trip{.stacked = used_terms(op, apply_at_any_rank(op))};
  });
  Terms joined;
  for (const Term each : stacked) {
    joined.push_back(reshape(each, {-1, shape_of(each, 2)}));
  }
  return as_used_results(op, joined);
}

}  // namespace pirkit::onnx
