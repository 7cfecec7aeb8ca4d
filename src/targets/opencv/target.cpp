// OpenCV 5's dnn module. table.ops has the rest.

#include "targets/onnx/target.h"

#include "decompose/forms.h"
#include "passes/sizes.h"
#include "pirkit/decompose.h"
#include "targets/builtin.h"
#include "targets/onnx/barriers.h"

namespace pirkit {

namespace {

/// From an int64, Paddle keeps the low bits, and OpenCV takes the nearest int32.
Exprs wrapped_to_int32(const OpView& op) {
  constexpr std::int64_t kHalf = std::int64_t{1} << 31;
  if (op["x"].dtype() != DType::I64 || op.dtype("dtype") != DType::I32) return {};
  return op.remake((op["x"] + kHalf) % (2 * kHalf) - kHalf);
}

/// OpenCV fuses what follows a product of a column and a row into it, wrongly.
Exprs outer_product_by_broadcasting(const OpView& op) {
  if (op["x"].rank() < 2 || op["y"].rank() < 2) return {};
  const Expr x = oriented_factor(op, "x");
  const Expr y = oriented_factor(op, "y");
  return x.size(-1) == 1 ? Exprs{x * y} : Exprs();
}

/// OpenCV packs a constant second factor that has batch axes for the sizes of the first run, and
/// reads past its end in a run with a larger batch. It does not pack a first factor.
Exprs batched_constant_first(const OpView& op) {
  const Ints& dims = op["x"].dims();
  if (dims.size() < 3 || op["y"].rank() < 3 || !depends_only_on_sizes(op["y"])) return {};
  if (is_static({dims.begin(), dims.end() - 2})) return {};
  const Expr swapped = op.remake(op["y"], {{"y", op["x"]},
                                           {"transpose_x", !op.flag("transpose_y")},
                                           {"transpose_y", !op.flag("transpose_x")}})
                           .front();
  return {swap_axes(swapped, -2, -1)};
}

/// OpenCV takes any constant that is added to a product for a bias of its columns.
Exprs product_apart_from_constant(const OpView& op) {
  for (const auto& [product, other] : {std::pair{"x", "y"}, {"y", "x"}}) {
    const Expr constant = op[other];
    if (!producer(op[product], {"matmul"}) || !constant.constant() || constant.rank() == 0)
      continue;
    const bool is_a_bias =
        constant.rank() <= 2 && element_count(constant.dims()) == constant.size(-1);
    if (!is_a_bias) return {op[product] - -constant};
  }
  return {};
}

/// OpenCV fuses a factor or a term into the product before it, and in float64 then leaves it out.
Exprs float64_product_apart(const OpView& op) {
  return op["x"].dtype() == DType::F64 ? onnx::result_kept_apart(op) : Exprs();
}

/// In float64, OpenCV fails if both operands have to be broadcast. And it takes an operand with
/// four rows and one column for a colour.
Exprs float64_operands_whole(const OpView& op) {
  if (op["x"].dtype() != DType::F64 || have_one_shape(op["x"], op["y"])) return {};
  const auto is_number_for = [](Expr number, Expr other) {
    return element_count(number.dims()) == 1 && number.rank() <= other.rank();
  };
  if (is_number_for(op["x"], op["y"]) || is_number_for(op["y"], op["x"])) return {};
  return with_operands_broadcast(op);
}

/// OpenCV's ScatterElements fails on more indices than there are places along the axis.
Exprs no_more_indices_than_places(const OpView& op) {
  const std::int64_t axis = op.integer("axis");
  if (op["arr"].rank() == 0 || op["indices"].rank() != op["arr"].rank()) return {};
  const std::int64_t count = op["indices"].size(axis);
  return count != kDynamic && count <= op["arr"].size(axis) ? Exprs() : decompose(op);
}

/// After a loop that makes no trip, its results share their memory with later values.
Exprs at_least_one_trip(const OpView& op) {
  if (op.input().integer() == 1) return {};
  ExprBuilder& b = op.builder();
  Operation& loop = op.operation();
  Exprs initial = b.wrap(loop.operands());
  initial.erase(initial.begin());
  for (const Value* result : loop.results()) {
    const Expr first = initial[result->index()];
    if (!first.has_rank() || !result->type().is<TensorType>() || first.dtype() != result->dtype())
      refuse("OpenCV carries only tensors of one type through a loop");
  }
  const auto run = [&] {
    std::vector<Value*> operands = values_of(initial);
    operands.insert(operands.begin(), b.constant(true, DType::Bool).value());
    Operation& sure = b.ops().insert(
        loop.program().create_op(loop.name(), operands, types_of(loop.results()), {}, 1));
    sure.region(0).take_blocks(loop.region(0));
    return b.wrap(sure.results());
  };
  return b.branch(op.input(), run, [&] { return initial; });
}

}  // namespace

Target opencv_target() {
  static const onnx::Profile kProfile = {
      .runtime = "OpenCV",
      .keyword = "opencv",
      .rewrites = {{{"wrapped_to_int32", wrapped_to_int32},
                    {"outer_product_by_broadcasting", outer_product_by_broadcasting},
                    {"batched_constant_first", batched_constant_first},
                    {"product_apart_from_constant", product_apart_from_constant},
                    {"float64_operands_whole", float64_operands_whole},
                    {"float64_product_apart", float64_product_apart},
                    {"no_more_indices_than_places", no_more_indices_than_places},
                    {"at_least_one_trip", at_least_one_trip}}},
      .highest_opset = 21,
      .quirks = {.loops_share_memory = true,
                 .branches_share_memory = true,
                 .loses_shared_outputs = true,
                 .computes_integers_in_double = true,
                 .miscounts_float_ranges = true,
                 .cubic_resize_only_enlarges = true,
                 .grid_coordinates_overflow = true,
                 .fuses_into_integer_kernels = true}};
  return onnx::make_target("opencv", kProfile);
}

}  // namespace pirkit
