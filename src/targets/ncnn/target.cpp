// ncnn, through its converter pnnx. table.ops has the rest.

#include "targets/onnx/target.h"

#include "decompose/layers/interpolation.h"
#include "targets/builtin.h"

namespace pirkit {

namespace {

/// pnnx knows an embedding, and the choice of one place.
Exprs embedding_or_one_place(const OpView& op) {
  if (op["x"].constant() || op.result_type().rank() < op["x"].rank()) return {};
  refuse("ncnn gathers only from a weight");
}

Exprs centres_or_corners_only(const OpView& op) {
  const Interpolation how(op);
  if (how.aligns_centres() || how.aligns_corners()) return {};
  refuse("ncnn aligns either the centres or the corners");
}

}  // namespace

Target ncnn_target() {
  static const onnx::Profile kProfile = {
      .runtime = "ncnn",
      .keyword = "ncnn",
      .rewrites = {{{"embedding_or_one_place", embedding_or_one_place},
                    {"centres_or_corners_only", centres_or_corners_only}}},
      .highest_opset = 17,
      .dtypes = {DType::I64, DType::F32},
      .needs_fixed_sizes = true,
      .least_rank = 2,
      .most_rank = 5,
      .quirks = {.computes_in_32_bits = true,
                 .mishandles_loops = true,
                 .computes_no_constants = true,
                 .has_no_batch_axis = true,
                 .needs_static_ranks = true}};
  return onnx::make_target("ncnn", kProfile);
}

}  // namespace pirkit
