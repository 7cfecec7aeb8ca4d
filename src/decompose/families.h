// What the files of this folder have in common. A decomposition that a formula cannot say is a
// function, listed in its file's table and named in the op's record:
//
//     op maxout(x; groups: i32, axis: i32 = 1) -> (out)
//       decompose maxout
//
//     Exprs decompose_maxout(const OpView& op) { ... op["x"] ... op.integer("groups") ... }
#pragma once

#include <limits>

#include "pirkit/decompose.h"
#include "rewrite/hooks.h"

namespace pirkit {

RewriteTable activations_decompositions();
RewriteTable arithmetic_decompositions();
RewriteTable arrays_decompositions();
RewriteTable boxes_decompositions();
RewriteTable complex_decompositions();
RewriteTable computed_axes_decompositions();
RewriteTable control_flow_decompositions();
RewriteTable convolution_decompositions();
RewriteTable counting_decompositions();
RewriteTable creation_decompositions();
RewriteTable decoding_decompositions();
RewriteTable deformable_decompositions();
RewriteTable diagonals_decompositions();
RewriteTable fourier_decompositions();
RewriteTable fusions_decompositions();
RewriteTable indexing_decompositions();
RewriteTable interpolation_decompositions();
RewriteTable layers_decompositions();
RewriteTable linear_algebra_decompositions();
RewriteTable losses_decompositions();
RewriteTable manipulation_decompositions();
RewriteTable normalization_decompositions();
RewriteTable onednn_decompositions();
RewriteTable polygons_decompositions();
RewriteTable pooling_decompositions();
RewriteTable proposals_decompositions();
RewriteTable quantization_decompositions();
RewriteTable random_decompositions();
RewriteTable recurrent_decompositions();
RewriteTable reductions_decompositions();
RewriteTable regions_decompositions();
RewriteTable resampling_decompositions();
RewriteTable roundings_decompositions();
RewriteTable scans_decompositions();
RewriteTable scatter_decompositions();
RewriteTable score_decay_decompositions();
RewriteTable sequences_decompositions();
RewriteTable shaping_decompositions();
RewriteTable slicing_decompositions();
RewriteTable solvers_decompositions();
RewriteTable sorting_decompositions();
RewriteTable special_functions_decompositions();
RewriteTable spectra_decompositions();
RewriteTable suppression_decompositions();

/// Throws if a `decompose` clause of the record is wrong, or leads back to the op.
void check_decomposition(Context& context, const OpDef& def);

/// For an operand whose rank no shape rule checks.
inline Expr operand_of_rank(const OpView& op, std::string_view name, std::int64_t rank) {
  if (op[name].rank() != rank) fail_invalid("{} must have rank {}", name, rank);
  return op[name];
}

/// The widest float in which the runtime computes.
inline DType widest_float(Expr x) {
  return x.builder().capabilities().widest_float;
}

/// `x` as float64, for a formula that would lose its digits in less. Refuses if the runtime has
/// none.
inline Expr in_float64(Expr x) {
  if (widest_float(x) != DType::F64)
    refuse("it has to be computed in float64, which the runtime lacks");
  return cast(x, DType::F64);
}

/// `x` as float32 if it is a narrower float, as Paddle's kernels take it before they add it up.
inline Expr widened_for_sums(Expr x) {
  return is_float(x.dtype()) && size_of(x.dtype()) < size_of(DType::F32) ? cast(x, DType::F32) : x;
}

/// The largest finite value of a float dtype.
inline double largest_finite(DType dtype) {
  if (dtype == DType::F16) return 0x1.FFCp15;
  if (dtype == DType::BF16) return 0x1.FEp127;
  return dtype == DType::F32 ? std::numeric_limits<float>::max()
                             : std::numeric_limits<double>::max();
}

}  // namespace pirkit
