// ncnn, through its converter pnnx. table.ops has the rest.

#include "targets/onnx/target.h"

#include "targets/builtin.h"

namespace pirkit {

Target ncnn_target() {
  static const onnx::Profile kProfile = {.runtime = "ncnn",
                                         .keyword = "ncnn",
                                         .highest_opset = 17,
                                         .dtypes = {DType::I64, DType::F32},
                                         .needs_fixed_sizes = true,
                                         .least_rank = 2,
                                         .most_rank = 5,
                                         .quirks = {.computes_in_32_bits = true,
                                                    .mishandles_loops = true,
                                                    .has_no_batch_axis = true,
                                                    .needs_static_ranks = true}};
  return onnx::make_target("ncnn", kProfile);
}

}  // namespace pirkit
