#include "decompose/tensors/arrays.h"

#include <algorithm>

namespace pirkit {
namespace {

Expr position_in(Expr array, Expr index) {
  return index.integer() >= 0 ? index : from_the_front(index, length_of(array));
}

/// A new array of `count` elements, each taken from the place that `source_of` gives for it.
Expr selection_of(Expr array, Expr count, FunctionRef<Expr(Expr)> source_of) {
  ExprBuilder& b = array.builder();
  Value* empty =
      b.ops().op("create_array", {}, {{"dtype", array.dtype()}}, {array.type()}).result();
  const auto trip = [&](Expr number, const Exprs& carried) {
    return Trip{{append(carried[0], element_of(array, source_of(number)))}};
  };
  return b.loop(count, Expr(), {b.wrap(empty)}, trip)[0];
}

Exprs decompose_slice_array_dense(const OpView& op) {
  return {element_of(op["input"], position_in(op["input"], gather(op.int_list("starts"), 0)))};
}

Exprs decompose_slice_array(const OpView& op) {
  const Expr array = op["input"];
  const auto bound = [&](std::string_view name) {
    return clip(position_in(array, gather(op.int_list(name), 0)), 0, length_of(array));
  };
  const Expr start = bound("starts");
  return {selection_of(array, bound("ends") - start, [&](Expr index) { return index + start; })};
}

Exprs decompose_array_pop(const OpView& op) {
  const Expr array = op["array"];
  const Expr gap = position_in(array, op.index("index"));
  const Expr popped = element_of(array, gap);
  const auto skipping_gap = [&](Expr index) { return index + to_index(index >= gap); };
  return {selection_of(array, length_of(array) - 1, skipping_gap), popped};
}

/// `x` under a type in which `axis` is dynamic, for a value that grows in a loop.
Expr growing_along(Expr x, std::int64_t axis) {
  ExprBuilder& b = x.builder();
  Ints dims = x.dims();
  dims[axis] = kDynamic;
  return b.wrap(
      b.ops().op("assign", {x.value()}, {}, {b.context().tensor_type(x.dtype(), dims)}).result());
}

}  // namespace

Expr length_of(Expr array) {
  return to_index(to_scalar(apply("array_length", array)));
}

Expr element_of(Expr array, Expr index) {
  ExprBuilder& b = array.builder();
  const Type type = b.context().tensor_type(array.dtype(), array.value()->dims());
  return b.wrap(b.ops().op("array_read", {array.value(), index.value()}, {}, {type}).result());
}

Exprs concatenate_in_a_loop(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr array = op["x"];
  const std::int64_t axis = normalize_axis(op.integer("axis"), op.result_type().rank());
  const auto parts_at = [&](Expr index) {
    const Expr element = element_of(array, index);
    const Expr part = op.flag("use_stack") ? unsqueeze(element, {axis}) : element;
    return op.is_used("out_index") ? Exprs{part, b.ints({dim(element, op.integer("axis"))})}
                                   : Exprs{part};
  };
  const Ints axes = {axis, 0};
  Exprs first = parts_at(b.index(0));
  std::ranges::transform(first, axes, first.begin(), growing_along);
  return b.loop(length_of(array) - 1, Expr(), first, [&](Expr number, const Exprs& joined) {
    Exprs parts = parts_at(number + 1);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i] = concat({joined[i], parts[i]}, axes[i]);
    }
    return Trip{parts};
  });
}

RewriteTable arrays_decompositions() {
  return {
      {"slice_array_dense", decompose_slice_array_dense},
      {"slice_array", decompose_slice_array},
      {"array_pop", decompose_array_pop},
      {"ragged_array_to_tensor", concatenate_in_a_loop},
  };
}

}  // namespace pirkit
