#pragma once

// All that a hook needs. An op that one expression cannot lower names a hook in its record
// (docs/records/onnx.md):
//
//     op thresholded_relu
//       onnx thresholded_relu
//
//     Results lower_thresholded_relu(Graph&, const SourceOp& op) {
//       const Term x = op["x"];
//       return {where(x > op.real("threshold"), x, op.real("value"))};
//     }
//
// term.h has the values and their operators, graph.h nodes, constants and control flow,
// vocabulary.h the common ops, and source_op.h the op that is being lowered.

#include <array>

#include "convert/onnx/source_op.h"
#include "convert/onnx/vocabulary.h"
#include "ops/hooks.h"
#include "support/format.h"

namespace pirkit::onnx {

/// Builds what stands for the results of `op`, or calls `refuse`.
using Lowering = Results(Graph& g, const SourceOp& op);

HookTable<Lowering> activations_lowerings();
HookTable<Lowering> arithmetic_lowerings();
HookTable<Lowering> arrays_lowerings();
HookTable<Lowering> boxes_lowerings();
HookTable<Lowering> complex_lowerings();
HookTable<Lowering> control_flow_lowerings();
HookTable<Lowering> convolution_lowerings();
HookTable<Lowering> counting_lowerings();
HookTable<Lowering> creation_lowerings();
HookTable<Lowering> decoding_lowerings();
HookTable<Lowering> deformable_lowerings();
HookTable<Lowering> diagonals_lowerings();
HookTable<Lowering> fourier_lowerings();
HookTable<Lowering> indexing_lowerings();
HookTable<Lowering> interpolation_lowerings();
HookTable<Lowering> layers_lowerings();
HookTable<Lowering> linear_algebra_lowerings();
HookTable<Lowering> losses_lowerings();
HookTable<Lowering> manipulation_lowerings();
HookTable<Lowering> normalization_lowerings();
HookTable<Lowering> pooling_lowerings();
HookTable<Lowering> proposals_lowerings();
HookTable<Lowering> quantization_lowerings();
HookTable<Lowering> random_lowerings();
HookTable<Lowering> recurrent_lowerings();
HookTable<Lowering> reductions_lowerings();
HookTable<Lowering> regions_lowerings();
HookTable<Lowering> resampling_lowerings();
HookTable<Lowering> reshaping_lowerings();
HookTable<Lowering> scans_lowerings();
HookTable<Lowering> scatter_lowerings();
HookTable<Lowering> sequences_lowerings();
HookTable<Lowering> slicing_lowerings();
HookTable<Lowering> solvers_lowerings();
HookTable<Lowering> sorting_lowerings();
HookTable<Lowering> structure_lowerings();
HookTable<Lowering> suppression_lowerings();

}  // namespace pirkit::onnx
