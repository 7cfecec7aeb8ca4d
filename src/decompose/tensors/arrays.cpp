#include "decompose/tensors/arrays.h"

#include <algorithm>

namespace pirkit {
namespace {

Expr position_in(Expr array, Expr index) {
  return index.integer() >= 0 ? index : from_the_front(index, length_of(array));
}

/// A new array of the type of `like`, with `count` elements.
Expr array_of(Expr like, Expr count, FunctionRef<Expr(Expr index)> element) {
  ExprBuilder& b = like.builder();
  const auto trip = [&](Expr number, const Exprs& carried) {
    return Trip{{append(carried[0], element(number))}};
  };
  return b.loop(count, Expr(), {empty_array(b, like.type())}, trip)[0];
}

/// The same, with each element taken from the place that `source_of` gives for it.
Expr selection_of(Expr array, Expr count, FunctionRef<Expr(Expr)> source_of) {
  return array_of(array, count, [&](Expr index) { return element_of(array, source_of(index)); });
}

Exprs decompose_create_array_like(const OpView& op) {
  const Expr array = op["input"];
  const auto filled = [&](Expr index) {
    return full_like(element_of(array, index), op.real("val"));
  };
  return {array_of(array, length_of(array), filled)};
}

Exprs decompose_add_n_array(const OpView& op) {
  const Exprs arrays = op.list("inputs");
  if (arrays.empty()) refuse("it adds no arrays");
  for (const Expr array : arrays) {
    const Operation* source = array.value()->defining_op();
    while (source && source->is("pd_op.array_write_")) {
      source = source->operand(0)->defining_op();
    }
    // Paddle 2 writes a gradient to some places of an empty array, and skips the others here.
    if (source && source->is("pd_op.create_array")) refuse("an array may have gaps");
  }
  const auto sum = [&](Expr index) {
    Expr total = element_of(arrays.at(0), index);
    for (const Expr array : std::span(arrays).subspan(1)) {
      total = total + element_of(array, index);
    }
    return total;
  };
  return {array_of(arrays.at(0), length_of(arrays.at(0)), sum)};
}

/// Cuts `out_grad` into the pieces that the elements of `x` would be joined from.
Exprs decompose_tensor_to_array(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr array = op["x"];
  const Expr joined = op["out_grad"];
  const std::int64_t axis = joined.axis(op.integer("axis"));
  if (op.flag("use_stack")) {
    const auto row = [&](Expr index) { return gather(joined, index, axis); };
    return {array_of(array, length_of(array), row)};
  }
  const auto cut = [&](Expr number, const Exprs& carried) {
    const Expr end = carried[1] + dim(element_of(array, number), axis);
    return Trip{{append(carried[0], narrow(joined, axis, carried[1], end)), end}};
  };
  return {b.loop(length_of(array), Expr(), {empty_array(b, array.type()), b.index(0)}, cut)[0]};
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
  Ints dims = x.dims();
  dims[axis] = kDynamic;
  return with_declared_sizes(x, dims);
}

}  // namespace

Expr empty_array(ExprBuilder& b, Type type) {
  return b.wrap(b.ops().op("create_array", {}, {{"dtype", type.dtype()}}, {type}).result());
}

Expr with_declared_sizes(Expr x, const Ints& dims) {
  ExprBuilder& b = x.builder();
  return b.wrap(
      b.ops().op("assign", {x.value()}, {}, {b.context().tensor_type(x.dtype(), dims)}).result());
}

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
      {"create_array_like", decompose_create_array_like},
      {"tensor_to_array", decompose_tensor_to_array},
      {"add_n_array", decompose_add_n_array},
      {"array_pop", decompose_array_pop},
      {"ragged_array_to_tensor", concatenate_in_a_loop},
  };
}

}  // namespace pirkit
