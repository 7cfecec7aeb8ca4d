#include "passes/sequence_batches.h"

#include <algorithm>
#include <unordered_map>

#include "decompose/layers/decoding.h"
#include "passes/lod.h"
#include "pirkit/ir/clone.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"

namespace pirkit {
namespace {

Exprs for_each_sequence(const OpView& op, Expr rows, Expr count) {
  // Its results differ in length and cannot be stacked, so it handles the whole batch itself.
  if (op.is("ctc_align")) return {align_sequences(op, count)};
  for (const std::string_view name : {"h0", "c0", "label", "y"}) {
    if (op.has(name)) refuse("it has {} for each sequence of a batch", name);
  }
  ExprBuilder& b = op.builder();
  const Operation& old = op.operation();
  const Expr length = dim(rows, 0) / count;
  const Exprs stacked = b.loop(count, Expr(), {}, [&](Expr number, const Exprs&) {
    ValueMapping mapping;
    mapping.map(rows.value(), narrow(rows, 0, number * length, (number + 1) * length).value());
    const Operation& copy = b.ops().insert(clone(old, old.program(), mapping));
    Trip trip;
    for (const Value* result : old.results()) {
      if (!result->has_uses()) continue;
      Ints dims = result->dims();
      dims.at(0) = kDynamic;
      copy.result(result->index())->set_type(b.context().tensor_type(result->dtype(), dims));
      trip.stacked.push_back(b.wrap(copy.result(result->index())));
    }
    return trip;
  });
  Exprs results;
  auto next = stacked.begin();
  for (const Value* result : old.results()) {
    results.push_back(result->has_uses() ? merge_axes(*next++, 0, 2) : Expr());
  }
  return results;
}

/// For each tensor that holds several sequences, the images that they came from. It is null where
/// the sequences may differ in length.
using Batches = std::unordered_map<const Value*, Value*>;

/// Paddle's kernels hand the LoD of an operand on to their results.
void follow(const Operation& op, Batches& batches) {
  if (op.is("pd_op.im2sequence")) {
    if (!operand(op, "y") && op.operand(0)->dims().at(0) != 1) batches[op.result()] = op.operand(0);
    return;
  }
  if (batches.empty() || op.is("pd_op.sequence_pool")) return;
  const ValueRange operands = op.operands();
  const auto batch =
      std::ranges::find_if(operands, [&](const Value* value) { return batches.contains(value); });
  if (batch == operands.end() && op.num_regions() == 0) return;
  // What a region does with the sequences is not followed.
  Value* images = op.num_regions() == 0 && !op.is("pd_op.ctc_align") ? batches.at(*batch) : nullptr;
  for (const Value* result : op.results()) {
    batches[result] = images;
  }
}

}  // namespace

void loop_over_sequences(Program& program, Legalizer& legalizer, const Capabilities& capabilities) {
  Batches batches;
  std::unordered_map<const Operation*, Value*> readers;
  walk(program, [&](const Operation& op) {
    const auto batch = batches.empty() ? batches.end() : batches.find(sequence_operand(op));
    if (batch != batches.end()) readers[&op] = batch->second;
    follow(op, batches);
  });
  if (readers.empty()) return;

  const auto lower = [&](const OpView& op) {
    const auto reader = readers.find(&op.operation());
    if (reader == readers.end()) return Exprs();
    if (!reader->second) {
      refuse(
          "only a LoD tells its sequences apart, and the target has none; "
          "give the batch a size of 1 with --shape");
    }
    ExprBuilder& b = op.builder();
    return for_each_sequence(op, b.wrap(sequence_operand(op.operation())),
                             dim(b.wrap(reader->second), 0));
  };
  legalizer.run({.capabilities = capabilities, .lower = lower});
}

}  // namespace pirkit
