// Writing elements by index or by mask.

#include "convert/onnx/hooks/scatter.h"

#include <array>

#include "convert/onnx/hooks/axes.h"
#include "convert/onnx/hooks/indexing.h"
#include "convert/onnx/hooks/manipulation.h"

namespace pirkit::onnx {
namespace {

struct Reduction {
  std::string_view name;  // As ONNX's scatter ops spell it.
  int lowest_opset;
};

Reduction reduction_of(Combine combine) {
  constexpr auto kReductions = std::to_array<Reduction>(
      {{"none", kLowestOpset}, {"add", 16}, {"mul", 16}, {"max", 18}, {"min", 18}});
  return kReductions[static_cast<std::size_t>(combine)];
}

bool is_native(Term x, Combine combine) {
  return x.graph().opset() >= reduction_of(combine).lowest_opset;
}

Term combined(Term a, Term b, Combine combine) {
  if (combine == Combine::Add) return a.dtype() == DType::Bool ? a || b : a + b;
  if (combine == Combine::Multiply) return a * b;
  return combine == Combine::Max ? maximum(a, b) : minimum(a, b);
}

Term scatter_node(std::string_view name, Term x, Term indices, Term updates, Combine combine,
                  std::vector<Setting> attributes = {}) {
  if (combine == Combine::Replace) return x.graph().op(name, {x, indices, updates}, attributes);
  // ONNX Runtime moves 16-bit floats, but does not combine them.
  const DType working = is_float(x.dtype()) && size_of(x.dtype()) < 4 ? DType::F32 : x.dtype();
  attributes.push_back({"reduction", reduction_of(combine).name});
  return cast(x.graph().op(name, {cast(x, working), indices, cast(updates, working)}, attributes),
              x.dtype());
}

/// For opsets whose scatter cannot combine. Each trip applies the first waiting update of each row,
/// so there are as many trips as one row has updates. `rows` is a vector, and none is negative.
Term scatter_in_rounds(Term x, Term rows, Term updates, Combine combine) {
  Graph& g = x.graph();
  const auto round = [&](Term, const Terms& carried) {
    const Term current = assume(carried[0], Ints(x.dims()));
    const Term waiting = carried[1];
    const Terms unique = g.op_with_results(2, "Unique", {gather(rows, waiting)});
    const Term targets = unique[0];
    const Term firsts = unique[1];
    const Term values =
        combined(gather(current, targets), gather(updates, gather(waiting, firsts)), combine);
    const Term marked = g.op("ScatterElements", {waiting, firsts, full_like(firsts, -1)});
    const Term left = g.op("Compress", {waiting, marked > -1}, {{"axis", 0}});
    return Trip{.next = {scatter_rows(current, targets, values, Combine::Replace), left},
                .go_on = dim(left, 0) > 0};
  };
  return assume(g.loop(Term(), dim(rows, 0) > 0, {x, positions(rows, 0)}, round)[0],
                Ints(x.dims()));
}

/// The coordinates of the elements that `indices` name along `axis`.
Term element_coordinates(Term indices, std::int64_t axis) {
  Terms coordinates;
  for (const std::int64_t other : axes_between(0, indices.rank())) {
    const Term line = along_axis(positions(indices, other), other, indices.rank());
    coordinates.push_back(other == axis ? cast(indices, DType::I64)
                                        : expand(line, shape_of(indices)));
  }
  return stack(coordinates, -1);
}

Term scatter_elements(Term x, Term indices, Term updates, std::int64_t axis, Combine combine) {
  if (!is_native(x, combine))
    return scatter_nd(x, element_coordinates(indices, axis), updates, combine);
  return scatter_node("ScatterElements", x, indices, updates, combine, {{"axis", axis}});
}

}  // namespace

Term scatter_nd(Term x, Term coordinates, Term updates, Combine combine) {
  coordinates = cast(coordinates, DType::I64);
  if (is_native(x, combine)) return scatter_node("ScatterND", x, coordinates, updates, combine);

  const std::int64_t depth = coordinates.size(-1);
  if (depth < 1 || depth > x.rank()) refuse("the length of its coordinates is not known");
  Term rows;
  for (const std::int64_t axis : axes_between(0, depth)) {
    const Term coordinate = gather(coordinates, axis, -1) % dim(x, axis);
    rows = rows.exists() ? rows * dim(x, axis) + coordinate : coordinate;
  }
  const Term scattered = scatter_in_rounds(merge_axes(x, 0, depth), flatten(rows),
                                           merge_axes(updates, 0, rows.rank()), combine);
  return reshape_exactly(scattered, shape_of(x));
}

Term scatter_rows(Term x, Term rows, Term updates, Combine combine) {
  return scatter_nd(x, unsqueeze(rows, {-1}), updates, combine);
}

namespace {

Results lower_scatter(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  const Term rows = without_unit_column(op["index"]);
  Term updates = with_rank(op["updates"], x.rank() - 1 + rows.rank());
  if (rows.rank() == 1) updates = narrow(updates, 0, 0, dim(rows, 0));  // There may be more.
  if (op.flag("overwrite")) return {scatter_rows(x, rows, updates, Combine::Replace)};
  const Term cleared = scatter_rows(x, rows, full_like(updates, 0), Combine::Replace);
  return {scatter_rows(cleared, rows, updates, Combine::Add)};
}

Results lower_scatter_nd_add(Graph&, const SourceOp& op) {
  const Term coordinates = op["index"];
  if (coordinates.size(-1) == 0) {
    return {op["x"] + reduce_sum(op["updates"], axes_between(0, coordinates.rank() - 1))};
  }
  const Term updates =
      with_rank(op["updates"], coordinates.rank() - 1 + op["x"].rank() - coordinates.size(-1));
  return {scatter_nd(op["x"], coordinates, updates, Combine::Add)};
}

Results lower_index_add(Graph&, const SourceOp& op) {
  const std::int64_t axis = op.integer("axis");
  const Term added = scatter_rows(move_axis(op["x"], axis, 0), op["index"],
                                  move_axis(op["add_value"], axis, 0), Combine::Add);
  return {move_axis(added, 0, axis)};
}

/// One tensor of positions for each axis that the indices cover. A mask covers as many as it has.
Terms positions_by_axis(const Terms& indices) {
  Terms by_axis;
  for (const Term index : indices) {
    if (index.dtype() != DType::Bool) {
      by_axis.push_back(cast(index, DType::I64));
      continue;
    }
    if (index.rank() == 0) refuse("it has a mask of rank 0 among other indices");
    const Term coordinates = nonzero_coordinates(index);
    for (const std::int64_t axis : axes_between(0, index.rank())) {
      by_axis.push_back(gather(coordinates, axis));
    }
  }
  return by_axis;
}

Results lower_index_put(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  const Terms indices = op.list("indices");
  const Term value = cast(op["value"], x.dtype());
  const Combine combine = op.flag("accumulate") ? Combine::Add : Combine::Replace;

  const bool is_one_mask = indices.size() == 1 && indices[0].dtype() == DType::Bool;
  if (is_one_mask && element_count(value.dims()) == 1) {
    const Term mask = unsqueeze(indices[0], axes_between(indices[0].rank(), x.rank()));
    const Term fill = to_scalar(value);
    return {where(mask, combine == Combine::Add ? combined(x, fill, combine) : fill, x)};
  }
  const Terms by_axis = broadcast_together(positions_by_axis(indices));
  const std::int64_t depth = std::ssize(by_axis);
  const Term aligned = with_rank(value, by_axis[0].rank() + x.rank() - depth);
  const Term updates = expand(aligned, {shape_of(by_axis[0]), shape_of(x, depth)});
  return {scatter_nd(x, stack(by_axis, -1), updates, combine)};
}

Combine parse_combine(const std::string& name) {
  if (name == "assign") return Combine::Replace;
  if (name == "add" || name == "mean" || name == "SUM" || name == "MEAN") return Combine::Add;
  if (name == "mul" || name == "multiply") return Combine::Multiply;
  if (name == "amax" || name == "MAX") return Combine::Max;
  if (name == "amin" || name == "MIN") return Combine::Min;
  refuse("it reduces by \"{}\"", name);
}

/// Updates that, written first, keep the old elements from counting.
Term neutral_updates(Term updates, Combine combine) {
  if (combine == Combine::Add) return full_like(updates, 0);
  return combine == Combine::Multiply ? full_like(updates, 1) : updates;
}

Results lower_put_along_axis(Graph&, const SourceOp& op) {
  Term x = op["arr"];
  const Term indices = op["indices"];
  const std::int64_t axis = x.axis(op.integer("axis"));
  const std::string& reduce = op.text("reduce");
  const Combine combine = parse_combine(reduce);
  // There may be more values than indices.
  Term values = with_rank(cast(op["values"], x.dtype()), x.rank());
  values = slice(values, axes_between(0, x.rank()), Ints(x.rank(), 0), shape_of(indices));
  values = expand(values, shape_of(indices));

  const auto put = [&](Term into, Term updates) {
    if (combine != Combine::Replace && !op.flag("include_self")) {
      into = scatter_elements(into, indices, neutral_updates(updates, combine), axis,
                              Combine::Replace);
    }
    return scatter_elements(into, indices, updates, axis, combine);
  };
  if (reduce != "mean") return {put(x, values)};
  const Term counts = put(full_like(x, 1), full_like(values, 1));
  return {is_float(x.dtype()) ? put(x, values) / counts : floor_div(put(x, values), counts)};
}

Results lower_overlap_add(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const bool is_first = op.integer("axis") == 0;
  const Term frames = is_first ? x : move_axis(move_axis(x, -2, 0), -1, 0);
  const std::int64_t hop_length = op.integer("hop_length");
  const Term length = (dim(frames, 0) - 1) * hop_length + dim(frames, 1);
  const Term signal =
      scatter_rows(g.full({length, shape_of(frames, 2)}, 0, x.dtype()),
                   frame_positions(length, dim(frames, 1), hop_length), frames, Combine::Add);
  return {is_first ? signal : move_axis(signal, 0, -1)};
}

/// Reduces the rows of `x` by group. A group without rows gets zeros.
Term reduce_groups(Term x, Term groups, Term count, const std::string& how) {
  Graph& g = x.graph();
  const Combine combine = parse_combine(how);
  Term result = g.full({count, shape_of(x, 1)}, 0, x.dtype());
  if (combine != Combine::Add) result = scatter_rows(result, groups, x, Combine::Replace);
  result = scatter_rows(result, groups, x, combine);
  if (how != "MEAN") return result;
  const Term sizes = scatter_rows(g.full({count}, 0, x.dtype()), groups,
                                  g.full(shape_of(groups), 1, x.dtype()), Combine::Add);
  return result / along_axis(maximum(sizes, 1), 0, x.rank());
}

Results lower_segment_pool(Graph&, const SourceOp& op) {
  const Term segments = cast(without_unit_column(op["segment_ids"]), DType::I64);
  return {reduce_groups(op["x"], segments, gather(segments, -1) + 1, op.text("pooltype"))};
}

/// The first axes of `a` and `b` are the edges of a graph, and the others broadcast.
Term message(Term a, Term b, const std::string& how) {
  const std::int64_t rank = std::max(a.rank(), b.rank());
  a = unsqueeze(a, axes_between(1, 1 + rank - a.rank()));
  b = unsqueeze(b, axes_between(1, 1 + rank - b.rank()));
  if (how != "ADD" && how != "MUL") refuse("its message_op is \"{}\"", how);
  return how == "ADD" ? a + b : a * b;
}

Results lower_send_and_receive(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  Term sent = gather(x, without_unit_column(op["src_index"]));
  if (op.has("y")) sent = message(sent, op["y"], op.text("message_op"));
  const Term wanted = gather(op.int_list("out_size"), 0);
  const Term count = where(wanted > 0, wanted, dim(x, 0));
  return {reduce_groups(sent, without_unit_column(op["dst_index"]), count, op.text("reduce_op"))};
}

Results lower_send_uv(Graph&, const SourceOp& op) {
  return {message(gather(op["x"], without_unit_column(op["src_index"])),
                  gather(op["y"], without_unit_column(op["dst_index"])), op.text("message_op"))};
}

}  // namespace

HookTable<Lowering> scatter_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"scatter", lower_scatter},
      {"scatter_nd_add", lower_scatter_nd_add},
      {"index_add", lower_index_add},
      {"index_put", lower_index_put},
      {"put_along_axis", lower_put_along_axis},
      {"overlap_add", lower_overlap_add},
      {"segment_pool", lower_segment_pool},
      {"send_and_receive", lower_send_and_receive},
      {"send_uv", lower_send_uv},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
