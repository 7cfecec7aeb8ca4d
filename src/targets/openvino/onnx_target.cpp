// OpenVINO's reader of ONNX models, with its CPU plugin. onnx_table.ops has the rest.

#include "targets/builtin.h"
#include "targets/onnx/target.h"
#include "targets/openvino/rewrites.h"

namespace pirkit {

Target onnx_openvino_target() {
  static const onnx::Profile kProfile = {
      .runtime = "OpenVINO",
      .keyword = "onnx_openvino",
      .rewrites = {legacy::openvino_packing_rewrites(), legacy::openvino_tensor_rewrites(),
                   legacy::openvino_control_flow_rewrites()},
      .highest_opset = 21,
      .quirks = {.computes_in_32_bits = true,
                 .divides_inexactly = true,
                 .sorts_unstably = true,
                 .keeps_initial_sizes = true,
                 .confuses_equal_loop_results = true,
                 .loses_branch_results = true,
                 .loses_sizes_of_empty_constants = true,
                 .suppresses_at_threshold = true,
                 .needs_static_ranks = true,
                 .cubic_resize_only_enlarges = true}};
  Target target = onnx::make_target("onnx-openvino", kProfile);
  target.twin = "openvino";
  return target;
}

}  // namespace pirkit
