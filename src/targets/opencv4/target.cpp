// OpenCV 4's dnn module, which holds every tensor as a matrix of floats. table.ops has the rest.

#include "targets/onnx/target.h"

#include "targets/builtin.h"

namespace pirkit {

namespace {

Expr toward_zero(Expr x) {
  return floor(abs(x)) * apply("sign", x);
}

/// A Cast changes no number.
Exprs truncated_before_casting(const OpView& op) {
  if (!is_float(op["x"].dtype()) || !is_integer(op.dtype("dtype"))) return {};
  return op.remake(toward_zero(op["x"]));
}

Exprs integer_quotient_in_floats(const OpView& op) {
  const DType dtype = op.result_type().dtype();
  if (!is_integer(dtype)) return {};
  return {cast(cast(op["x"], DType::F32) / cast(op["y"], DType::F32), dtype)};
}

/// It reads no constant of bools. A fixed choice is a gather from both operands.
Exprs fixed_choice_as_gather(const OpView& op) {
  const Ints& dims = op.result_type().dims();
  if (!op["condition"].constant() || !is_static(dims)) return {};
  const auto as_row = [&](Expr x) { return reshape(expand(x, dims), {1, -1}); };
  const std::int64_t count = element_count(dims).value_or(0);
  const Expr is_first = flatten(expand(to_index(op["condition"] != 0), dims));
  const Expr places = op.builder().range(0, count) + (1 - is_first) * count;
  return {reshape(gather(concat({as_row(op["x"]), as_row(op["y"])}, 1), places, 1), dims)};
}

}  // namespace

Target opencv4_target() {
  static const onnx::Profile kProfile = {
      .runtime = "OpenCV 4",
      .keyword = "opencv4",
      .rewrites = {{{"truncated_before_casting", truncated_before_casting},
                    {"integer_quotient_in_floats", integer_quotient_in_floats},
                    {"fixed_choice_as_gather", fixed_choice_as_gather}}},
      .highest_opset = 17,
      .dtypes = {DType::Bool, DType::I32, DType::I64, DType::F32},
      .needs_fixed_sizes = true,
      .least_rank = 2,
      .quirks = {.computes_in_32_bits = true,
                 .sorts_unstably = true,
                 .mishandles_loops = true,
                 .computes_no_constants = true,
                 .needs_static_ranks = true}};
  return onnx::make_target("opencv-4", kProfile);
}

}  // namespace pirkit
