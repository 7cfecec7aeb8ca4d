// Picking elements by index or by mask.

#include "convert/onnx/hooks/indexing.h"

#include <array>

#include "convert/onnx/hooks/axes.h"

namespace pirkit::onnx {

Term nonzero_coordinates(Term x) {
  return apply("NonZero", x.dtype() == DType::F32 ? x : cast(x, DType::Bool));
}

Term without_unit_column(Term indices) {
  return indices.rank() == 2 ? squeeze(indices, {1}) : indices;
}

namespace {

Results lower_gather(Graph&, const SourceOp& op) {
  const AxisView view(op["x"], op.scalar("axis", DType::I64));
  const Term indices = without_unit_column(op["index"]);
  return {view.restore(gather(view.tensor(), indices, view.axis()), indices.rank())};
}

Results lower_index_select(Graph&, const SourceOp& op) {
  return {gather(op["x"], at_least_1d(without_unit_column(op["index"])), op.integer("axis"))};
}

Results lower_index_select_strided(Graph&, const SourceOp& op) {
  return {gather(op["x"], op.integer("index"), op.integer("axis"))};
}

Results lower_gather_nd(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const Term indices = op["index"];
  if (indices.size(-1) == 0) return {expand(x, {shape_of(indices, 0, -1), shape_of(x)})};
  if (indices.size(-1) == 1) return {gather(x, squeeze(indices, {-1}))};
  return {g.op("GatherND", {x, cast(indices, DType::I64)})};
}

Results lower_take_along_axis(Graph& g, const SourceOp& op) {
  const Term x = op["arr"];
  if (x.rank() == 0) return {x};
  return {g.op("GatherElements", {x, op["indices"]}, {{"axis", x.axis(op.integer("axis"))}})};
}

Results lower_as_strided(Graph& g, const SourceOp& op) {
  const Ints dims = op.ints("dims");
  const Ints strides = op.ints("stride");
  if (dims.size() != strides.size()) refuse("it does not have one stride for each size");
  const Term x = op["input"];
  const std::int64_t offset_in_bytes = op.integer("offset");
  Term places = g.constant(offset_in_bytes, DType::I64) / size_of(x.dtype());
  for (std::size_t i = 0; i < dims.size(); ++i) {
    places = unsqueeze(places, {-1}) + g.range(0, dims[i]) * strides[i];
  }
  return {gather(flatten(x), places)};
}

Results lower_where(Graph&, const SourceOp& op) {
  return {where(cast(op["condition"], DType::Bool), op["x"], op["y"])};
}

Results lower_masked_fill(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  return {where(cast(op["mask"], DType::Bool), cast(op["value"], x.dtype()), x)};
}

Results lower_masked_select(Graph& g, const SourceOp& op) {
  const Terms both = broadcast_together({op["x"], op["mask"]});
  return {g.op("Compress", {flatten(both[0]), flatten(both[1])}, {{"axis", 0}})};
}

Results lower_nonzero(Graph&, const SourceOp& op) {
  return {swap_axes(nonzero_coordinates(op["condition"]), 0, 1)};
}

Results lower_multiplex(Graph& g, const SourceOp& op) {
  const Term choices = cast(flatten(op["index"]), DType::I64);
  const Term coordinates = stack({choices, positions(choices, 0)}, 1);
  return {g.op("GatherND", {stack(op.list("inputs"), 0), coordinates})};
}

Results lower_shard_index(Graph&, const SourceOp& op) {
  const Term x = op["input"];
  const std::int64_t count = op.integer("index_num");
  const std::int64_t shards = op.integer("nshards");
  if (count <= 0 || shards <= 0) refuse("it has {} indices in {} shards", count, shards);
  const std::int64_t shard_size = (count - 1) / shards + 1;
  return {
      where(x / shard_size == op.integer("shard_id"), x % shard_size, op.integer("ignore_value"))};
}

}  // namespace

HookTable<Lowering> indexing_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"gather", lower_gather},
      {"index_select", lower_index_select},
      {"index_select_strided", lower_index_select_strided},
      {"gather_nd", lower_gather_nd},
      {"take_along_axis", lower_take_along_axis},
      {"as_strided", lower_as_strided},
      {"where", lower_where},
      {"masked_fill", lower_masked_fill},
      {"masked_select", lower_masked_select},
      {"nonzero", lower_nonzero},
      {"multiplex", lower_multiplex},
      {"shard_index", lower_shard_index},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
