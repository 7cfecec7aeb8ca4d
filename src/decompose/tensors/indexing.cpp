// Picking elements by index or by mask.

#include "decompose/tensors/indexing.h"

#include "decompose/families.h"

namespace pirkit {

Expr positions_of(Expr mask) {
  return to_index(squeeze(apply("nonzero", flatten(mask)), {1}));
}

Expr without_unit_column(Expr indices) {
  return indices.rank() == 2 ? squeeze(indices, {1}) : indices;
}

namespace {

Exprs decompose_index_select(const OpView& op) {
  return {gather(op["x"], at_least_1d(without_unit_column(op["index"])), op.integer("axis"))};
}

Exprs decompose_take(const OpView& op) {
  const Expr x = op["x"];
  const Expr indices = op["indices"];
  const std::int64_t axis = x.axis(op.integer("axis"));
  const Expr taken = gather(x, flatten(indices), axis);
  return {reshape(taken, {shape_of(x, 0, axis), shape_of(indices), shape_of(x, axis + 1)})};
}

/// A gather from all the elements.
Exprs decompose_take_along_axis(const OpView& op) {
  const Expr x = op["arr"];
  if (x.rank() == 0) return {x};
  const Expr indices = to_index(op["indices"]);
  const std::int64_t along = x.axis(op.integer("axis"));
  if (indices.rank() != x.rank()) refuse("its indices have another rank than its data");
  Expr offsets = op.builder().index(0);
  for (const std::int64_t axis : axes_between(0, x.rank())) {
    const Expr places = axis == along ? from_the_front(indices, dim(x, axis))
                                      : along_axis(positions(indices, axis), axis, x.rank());
    offsets = offsets * dim(x, axis) + places;
  }
  return {gather(flatten(x), offsets)};
}

Exprs decompose_as_strided(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Ints dims = op.ints("dims");
  const Ints strides = op.ints("stride");
  if (dims.size() != strides.size()) refuse("it does not have one stride for each size");
  const Expr x = op["input"];
  const std::int64_t offset_in_bytes = op.integer("offset");
  Expr places = b.index(offset_in_bytes) / size_of(x.dtype());
  for (std::size_t i = 0; i < dims.size(); ++i) {
    places = unsqueeze(places, {-1}) + b.range(0, dims[i]) * strides[i];
  }
  return {gather(flatten(x), places)};
}

Exprs decompose_select(const OpView& op) {
  const Exprs all = broadcast_together({op["condition"], op["x"], op["y"]});
  return {apply("where", {all[0], all[1], all[2]})};
}

Exprs decompose_masked_fill(const OpView& op) {
  const Expr x = op["x"];
  // A single value may have more axes than the result.
  const Expr fill = element_count(op["value"].dims()) == 1 ? to_scalar(op["value"]) : op["value"];
  return {where(op["mask"], cast(fill, x.dtype()), x)};
}

Exprs decompose_masked_select(const OpView& op) {
  const Exprs both = broadcast_together({op["x"], op["mask"]});
  return {gather(flatten(both[0]), positions_of(both[1]))};
}

Exprs decompose_multiplex(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr choices = to_index(flatten(op["index"]));
  const Expr coordinates = stack({choices, positions(choices, 0)}, 1);
  return {b.op("gather_nd", {stack(op.list("inputs"), 0), coordinates})};
}

Exprs decompose_shard_index(const OpView& op) {
  const Expr x = op["input"];
  const std::int64_t count = op.integer("index_num");
  const std::int64_t shards = op.integer("nshards");
  if (count <= 0 || shards <= 0) refuse("it has {} indices in {} shards", count, shards);
  const std::int64_t shard_size = (count - 1) / shards + 1;
  return {
      where(x / shard_size == op.integer("shard_id"), x % shard_size, op.integer("ignore_value"))};
}

}  // namespace

RewriteTable indexing_decompositions() {
  return {
      {"index_select", decompose_index_select},
      {"take", decompose_take},
      {"take_along_axis", decompose_take_along_axis},
      {"as_strided", decompose_as_strided},
      {"select", decompose_select},
      {"masked_fill", decompose_masked_fill},
      {"masked_select", decompose_masked_select},
      {"multiplex", decompose_multiplex},
      {"shard_index", decompose_shard_index},
  };
}

}  // namespace pirkit
