// The gradients of the ops on lists and on tensor arrays.

#include <algorithm>

#include "decompose/gradients/rules.h"

namespace pirkit {
namespace {

Exprs combine_gradients(const Pullback& pullback) {
  return pullback.op.builder().parts(pullback.out_grad());
}

Exprs list_split_gradient(const Pullback& pullback) {
  Exprs parts(pullback.results.size());
  std::ranges::transform(pullback.gradients, pullback.results, parts.begin(), gradient_or_zeros);
  return {pullback.op.builder().list(parts)};
}

Exprs list_slice_gradient(const Pullback& pullback) {
  ExprBuilder& b = pullback.op.builder();
  Exprs parts = b.parts(zero_gradient(pullback.op.input()));
  parts.at(pullback.op.attr("index").as_int()) = pullback.out_grad();
  return {b.list(parts)};
}

Exprs array_read_gradient(const Pullback& pullback) {
  const Expr row = unsqueeze(pullback.out_grad(), {0});
  return {pad(row, {pullback.op.index("i"), Ints(row.rank() - 1, 0)}, Ints(row.rank(), 0))};
}

Exprs array_write_gradients(const Pullback& pullback) {
  const OpView& op = pullback.op;
  const Expr rows = pullback.out_grad();
  const Expr place = op.index("i");
  const Expr count = dim(rows, 0);
  const Expr row = where(place < count, gather(rows, minimum(place, count - 1)), 0);
  const Exprs sizes = sizes_of(op["x"]);
  const Expr of_element =
      slice(grown_to(row, sizes), axes_between(0, row.rank()), Ints(row.rank(), 0), sizes);
  // No earlier op can have read the place that is appended.
  const Operation* measure = op["i"].value()->defining_op();
  if (measure && measure->is("pd_op.array_length") && measure->operand(0) == op["array"].value()) {
    return {rows, of_element};
  }
  return {where(along_axis(positions(rows, 0) == place, 0, rows.rank()), 0, rows), of_element};
}

Exprs array_to_tensor_gradient(const Pullback& pullback) {
  const OpView& op = pullback.op;
  ExprBuilder& b = op.builder();
  const Expr gradient = pullback.out_grad();
  const std::int64_t axis = gradient.axis(op.integer("axis"));
  if (op.flag("use_stack")) return {move_axis(gradient, axis, 0)};
  const Ints& declared = op["x"].value()->dims();
  if (std::ssize(declared) == gradient.rank() && declared[axis] == 1) {
    return {unsqueeze(move_axis(gradient, axis, 0), {axis + 1})};
  }
  // Each element's gradient is padded to the length of the longest. The padding is never read.
  Value* second = op.operation().result(1);
  second->set_type(b.context().tensor_type(DType::I32, {kDynamic}));
  const Expr sizes = to_index(b.wrap(second));
  const Expr steps = b.range(0, reduce_max(sizes, {0}));
  const Expr places = unsqueeze(cumsum(sizes, 0) - sizes, {1}) + steps;
  return {move_axis(gather(gradient, minimum(places, dim(gradient, axis) - 1), axis), axis, 0)};
}

}  // namespace

GradientTable array_gradients() {
  return {
      {"combine", combine_gradients},         {"list_split", list_split_gradient},
      {"list_slice", list_slice_gradient},    {"array_read", array_read_gradient},
      {"array_write", array_write_gradients}, {"array_to_tensor", array_to_tensor_gradient},
  };
}

}  // namespace pirkit
