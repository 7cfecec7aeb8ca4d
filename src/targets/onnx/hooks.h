// All that a hook needs. An op that a formula cannot lower names one in table.ops:
//
//     extend transpose
//       onnx transpose
//
//     Exprs lower_transpose(Graph& g, const OpView& op) { ... g.node("Transpose", ...) ... }
#pragma once

#include "ops/hooks.h"
#include "support/format.h"
#include "targets/onnx/graph.h"

namespace pirkit::onnx {

/// Builds what stands for the results of `op`, from nodes and from other ops of PIR. The ops are
/// lowered last to first, so the producers of the operands are still those of PIR. A hook that
/// refuses leaves the op to its decomposition.
using Lowering = Exprs(Graph& g, const OpView& op);

HookTable<Lowering> arithmetic_lowerings();
HookTable<Lowering> arrays_lowerings();
HookTable<Lowering> control_flow_lowerings();
HookTable<Lowering> convolution_lowerings();
HookTable<Lowering> creation_lowerings();
HookTable<Lowering> detection_lowerings();
HookTable<Lowering> indexing_lowerings();
HookTable<Lowering> normalization_lowerings();
HookTable<Lowering> quantization_lowerings();
HookTable<Lowering> recurrent_lowerings();
HookTable<Lowering> reductions_lowerings();
HookTable<Lowering> resampling_lowerings();
HookTable<Lowering> shaping_lowerings();
HookTable<Lowering> structure_lowerings();

/// If `result` is an array that a `while` only adds one row to in each trip, and whose rows are
/// then joined, that row. A Loop can give such a tensor without a sequence. Otherwise null.
Value* scanned_element(const Value& result);

}  // namespace pirkit::onnx
