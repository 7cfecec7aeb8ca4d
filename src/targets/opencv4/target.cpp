// OpenCV 4's dnn module, which holds every tensor as a matrix of floats. table.ops has the rest.

#include "targets/onnx/target.h"

#include <algorithm>

#include "decompose/layers/windows.h"
#include "pirkit/decompose.h"
#include "targets/builtin.h"

namespace pirkit {

namespace {

/// OpenCV 4's Cast to an integer keeps the fraction.
Exprs truncated_before_casting(const OpView& op) {
  if (!is_float(op["x"].dtype()) || !is_integer(op.dtype("dtype"))) return {};
  return op.remake(apply("trunc", op["x"]));
}

Exprs integer_quotient_in_floats(const OpView& op) {
  const DType dtype = op.result_type().dtype();
  if (!is_integer(dtype)) return {};
  return {cast(cast(op["x"], DType::F32) / cast(op["y"], DType::F32), dtype)};
}

/// A matrix of one row may lie in a wider one, and OpenCV then takes that width for its own.
Exprs lone_row_in_three_axes(const OpView& op) {
  const Expr x = op["x"];
  if (x.rank() != 2 || x.size(0) != 1 || x.constant()) return {};
  const Expr picked = op.remake(unsqueeze(x, {0}), {{"axis", x.axis(op.integer("axis")) + 1}})[0];
  return {squeeze(picked, {0})};
}

/// OpenCV 4 has no vectors. A constant one is an output if it is the number of a detector's boxes.
Exprs fixed_count_as_matrix(const OpView& op) {
  if (op["x"].integer() && op["x"].rank() == 1) op.set({"x", with_rank(op["x"], 2)});
  return {};
}

Exprs padded_alike_on_both_sides(const OpView& op) {
  const Window window(op);
  if (std::ranges::count(window.dilations, 1) < window.rank())
    refuse("OpenCV 4 does not dilate a transposed convolution");
  return window.before == window.after ? Exprs() : decompose(op);
}

/// Paddle's `where` broadcasts an operand by adding zeros to it.
Expr before_broadcasting(Expr x) {
  if (const std::optional<OpView> conversion = producer(x, {"cast"}))
    return cast(before_broadcasting(conversion->input()), x.dtype());
  const std::optional<OpView> test = producer(x, {"not_equal"});
  if (test && (*test)["y"].real() == 0) return before_broadcasting(test->input()) != 0;
  const std::optional<OpView> sum = producer(x, {"add"});
  const std::optional<OpView> fill = sum ? producer((*sum)["y"], {"full"}) : std::nullopt;
  return fill && fill->real("value") == 0 ? sum->input() : x;
}

/// It reads no constant of bools. A fixed choice is a gather from the rows of both operands, where
/// a row is the last axes, along which the choice is the same.
Exprs fixed_choice_as_gather(const OpView& op) {
  const Ints& dims = op.result_type().dims();
  const Expr condition = with_rank(before_broadcasting(op["condition"]), std::ssize(dims));
  if (!condition.constant() || !is_static(dims)) return {};
  std::int64_t outer_rank = condition.rank();
  while (outer_rank > 0 && condition.size(outer_rank - 1) == 1)
    --outer_rank;
  const Ints row(dims.begin() + outer_rank, dims.end());

  Exprs rows;
  Exprs places;
  Expr taken = op.builder().index(0);
  for (const std::string_view name : {"x", "y"}) {
    const Expr operand = with_rank(before_broadcasting(op[name]), condition.rank());
    const Ints outer(operand.dims().begin(), operand.dims().begin() + outer_rank);
    const std::int64_t count = *element_count(outer);
    rows.push_back(reshape(expand(operand, {outer, row}), {1, count, -1}));
    places.push_back(taken + reshape(op.builder().range(0, count), outer));
    taken = taken + count;
  }
  const Expr is_first = to_index(reshape(condition, shape_of(condition, 0, outer_rank)) != 0);
  const Expr chosen = expand(places[1] + is_first * (places[0] - places[1]),
                             Ints(dims.begin(), dims.begin() + outer_rank));
  return {reshape(gather(concat(rows, 1), flatten(chosen), 1), dims)};
}

}  // namespace

Target opencv4_target() {
  static const onnx::Profile kProfile = {
      .runtime = "OpenCV 4",
      .keyword = "opencv4",
      .rewrites = {{{"truncated_before_casting", truncated_before_casting},
                    {"integer_quotient_in_floats", integer_quotient_in_floats},
                    {"padded_alike_on_both_sides", padded_alike_on_both_sides},
                    {"fixed_count_as_matrix", fixed_count_as_matrix},
                    {"lone_row_in_three_axes", lone_row_in_three_axes},
                    {"fixed_choice_as_gather", fixed_choice_as_gather}}},
      .highest_opset = 17,
      .dtypes = {DType::Bool, DType::I32, DType::I64, DType::F32},
      .needs_fixed_sizes = true,
      .least_rank = 2,
      .quirks = {.computes_in_32_bits = true,
                 .sorts_unstably = true,
                 .has_no_loops = true,
                 .reads_a_constant_once = true,
                 .computes_no_constants = true,
                 .needs_every_input_read = true,
                 .takes_no_bytes = true,
                 .needs_static_ranks = true}};
  return onnx::make_target("opencv-4", kProfile);
}

}  // namespace pirkit
