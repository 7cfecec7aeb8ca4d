// ONNX Runtime's CPU provider, which is the default profile. kernels.ops lists the types that it
// runs.

#include "targets/onnx/target.h"

#include "targets/builtin.h"

namespace pirkit {

Target onnxruntime_target() {
  static const onnx::Profile kProfile = {.runtime = "ONNX Runtime",
                                         .keyword = "onnxruntime",
                                         .quirks = {
                                             // OpenVINO does, and often gets this file.
                                             .loses_branch_results = true,
                                             .computes_integers_in_double = true,
                                             .miscounts_float_ranges = true,
                                             .misfuses_half_products = true,
                                             .misfuses_computed_reshapes = true,
                                             .cubic_resize_only_enlarges = true,
                                             .grid_coordinates_overflow = true,
                                             .has_inexact_dft = true,
                                             .recurrent_float64_fails = true,
                                             .scatters_only_move_halves = true,
                                             .fuses_into_integer_kernels = true,
                                             .garbles_zero_points = true,
                                             .misplaces_unread_results = true,
                                         }};
  return onnx::make_target("onnx", kProfile);
}

}  // namespace pirkit
