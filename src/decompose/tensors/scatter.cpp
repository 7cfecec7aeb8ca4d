// Writing elements by index or by mask.

#include "decompose/tensors/scatter.h"

#include <array>

#include "decompose/families.h"
#include "decompose/tensors/indexing.h"
#include "decompose/tensors/manipulation.h"
#include "decompose/tensors/sorting.h"

namespace pirkit {
namespace {

Expr combined(Expr a, Expr b, Combine combine) {
  if (combine == Combine::Add) return a.dtype() == DType::Bool ? a || b : a + b;
  if (combine == Combine::Multiply) return a * b;
  return combine == Combine::Max ? maximum(a, b) : minimum(a, b);
}

/// As `pirkit.scatter_nd` and `put_along_axis` spell them, in the order of the enum.
constexpr auto kCombinations =
    std::to_array<std::string_view>({"assign", "add", "mul", "amax", "amin"});

/// For each of `count` rows, the last position in `rows` that names it, or -1. With sums alone,
/// that is found digit by digit: a position drops out if its row has one with a higher digit.
Expr last_writers(Expr rows, Expr count) {
  constexpr std::int64_t kBase = 16;
  ExprBuilder& b = rows.builder();
  const Expr places = positions(rows, 0);
  Expr is_left = full_like(places, 1);
  for (std::int64_t unit = leading_unit(rows.size(0), kBase); unit > 0; unit /= kBase) {
    const Expr digits = floor_div(places, unit) % kBase;
    const Expr tallies = scatter_nd(b.full({count, kBase}, 0, b.index_dtype()),
                                    stack({rows, digits}, 1), is_left, Combine::Add);
    const Expr highest = reduce_max(minimum(tallies, 1) * b.range(0, kBase), {1});
    is_left = is_left * to_index(digits == gather(highest, rows));
  }
  return scatter_rows(b.full({count}, -1, b.index_dtype()), rows, is_left * (places + 1),
                      Combine::Add);
}

Expr replace_by_sums(Expr x, Expr rows, Expr updates) {
  const Expr writers = last_writers(rows, dim(x, 0));
  return gather(concat({x, updates}, 0), where(writers < 0, positions(x, 0), writers + dim(x, 0)));
}

/// Each trip applies one waiting update of each row, so there are as many trips as one row has
/// updates.
Expr combine_in_rounds(Expr x, Expr rows, Expr updates, Combine combine) {
  ExprBuilder& b = x.builder();
  const Expr count = dim(x, 0);
  const Expr places = positions(rows, 0);
  const auto round = [&](Expr, const Exprs& carried) {
    // An update that has been applied points to a spare row at the end.
    const Expr writers = scatter_rows(b.full({count + 1}, -1, b.index_dtype()), carried[1], places,
                                      Combine::Replace);
    const Expr own = narrow(writers, 0, 0, count);
    const Expr changed = combined(carried[0], gather(updates, maximum(own, 0)), combine);
    const Expr waiting = where(gather(writers, carried[1]) == places, count, carried[1]);
    return Trip{.next = {where(along_axis(own >= 0, 0, x.rank()), changed, carried[0]), waiting},
                .go_on = reduce_min(waiting, {0}) < count};
  };
  return b.loop(Expr(), dim(rows, 0) > 0, {x, rows}, round)[0];
}

/// The coordinates of the elements that `indices` name along `axis`.
Expr element_coordinates(Expr indices, std::int64_t axis) {
  Exprs coordinates;
  for (const std::int64_t other : axes_between(0, indices.rank())) {
    const Expr line = along_axis(positions(indices, other), other, indices.rank());
    coordinates.push_back(other == axis ? to_index(indices) : expand(line, shape_of(indices)));
  }
  return stack(coordinates, -1);
}

}  // namespace

Expr scatter_nd(Expr x, Expr coordinates, Expr updates, Combine combine) {
  if (combine == Combine::Add) return apply("scatter_nd_add", {x, coordinates, updates});
  return apply("pirkit.scatter_nd", {x, coordinates, updates},
               {{"reduce", kCombinations[static_cast<std::size_t>(combine)]}});
}

Expr row_numbers(Expr x, Expr coordinates) {
  const std::int64_t depth = coordinates.size(-1);
  if (depth < 1 || depth > x.rank()) refuse("the length of its coordinates is not known");
  Expr rows = x.builder().index(0);
  for (const std::int64_t axis : axes_between(0, depth)) {
    rows =
        rows * dim(x, axis) + from_the_front(to_index(gather(coordinates, axis, -1)), dim(x, axis));
  }
  return rows;
}

Expr scatter_as_rows(Expr x, Expr coordinates, Expr updates, RowScatter scatter) {
  const Expr rows = row_numbers(x, coordinates);
  return reshape(scatter(merge_axes(x, 0, coordinates.size(-1)), flatten(rows),
                         merge_axes(updates, 0, rows.rank())),
                 sizes_of(x));
}

Expr scatter_nd_in_rounds(Expr x, Expr coordinates, Expr updates, Combine combine) {
  return scatter_as_rows(x, coordinates, updates, [&](Expr all, Expr rows, Expr values) {
    return combine_in_rounds(all, rows, values, combine);
  });
}

Combine parse_combine(const std::string& name) {
  if (name == "assign") return Combine::Replace;
  if (name == "add" || name == "mean" || name == "SUM" || name == "MEAN") return Combine::Add;
  if (name == "mul" || name == "multiply") return Combine::Multiply;
  if (name == "amax" || name == "MAX") return Combine::Max;
  if (name == "amin" || name == "MIN") return Combine::Min;
  refuse("it reduces by \"{}\"", name);
}

Expr values_to_put(const OpView& op) {
  const Expr indices = op["indices"];
  const std::int64_t rank = op["arr"].rank();
  // There may be more values than indices.
  const Expr values = with_rank(cast(op["values"], op["arr"].dtype()), rank);
  if (have_one_shape(values, indices)) return values;
  return expand(slice(values, axes_between(0, rank), Ints(rank, 0), sizes_of(indices)),
                sizes_of(indices));
}

Expr scatter_rows(Expr x, Expr rows, Expr updates, Combine combine) {
  return scatter_nd(x, unsqueeze(rows, {-1}), updates, combine);
}

namespace {

Exprs decompose_scatter(const OpView& op) {
  const Expr x = op["x"];
  const Expr rows = without_unit_column(op["index"]);
  Expr updates = with_rank(op["updates"], x.rank() - 1 + rows.rank());
  if (rows.rank() == 1) updates = narrow(updates, 0, 0, dim(rows, 0));  // There may be more.
  if (op.flag("overwrite")) return {scatter_rows(x, rows, updates, Combine::Replace)};
  const Expr cleared = scatter_rows(x, rows, full_like(updates, 0), Combine::Replace);
  return {scatter_rows(cleared, rows, updates, Combine::Add)};
}

Exprs decompose_scatter_nd(const OpView& op) {
  const Combine combine = parse_combine(op.text("reduce"));
  if (combine != Combine::Replace)
    return {scatter_nd_in_rounds(op["x"], op["index"], op["updates"], combine)};
  return {scatter_as_rows(op["x"], op["index"], op["updates"], [](Expr x, Expr rows, Expr updates) {
    return replace_by_sums(x, rows, updates);
  })};
}

Exprs decompose_index_add(const OpView& op) {
  const std::int64_t axis = op.integer("axis");
  const Expr added = scatter_rows(move_axis(op["x"], axis, 0), op["index"],
                                  move_axis(op["add_value"], axis, 0), Combine::Add);
  return {move_axis(added, 0, axis)};
}

/// One tensor of positions for each axis that the indices cover. A mask covers as many as it has.
Exprs positions_by_axis(const Exprs& indices) {
  Exprs by_axis;
  for (const Expr index : indices) {
    if (index.dtype() != DType::Bool) {
      by_axis.push_back(to_index(index));
      continue;
    }
    if (index.rank() == 0) refuse("it has a mask of rank 0 among other indices");
    const Expr coordinates = to_index(apply("nonzero", index));
    for (const std::int64_t axis : axes_between(0, index.rank())) {
      by_axis.push_back(gather(coordinates, axis, 1));
    }
  }
  return by_axis;
}

Exprs decompose_index_put(const OpView& op) {
  const Expr x = op["x"];
  const Exprs indices = op.list("indices");
  const Expr value = cast(op["value"], x.dtype());
  const Combine combine = op.flag("accumulate") ? Combine::Add : Combine::Replace;

  const bool is_one_mask = indices.size() == 1 && indices[0].dtype() == DType::Bool;
  if (is_one_mask && element_count(value.dims()) == 1) {
    const Expr mask = unsqueeze(indices[0], axes_between(indices[0].rank(), x.rank()));
    const Expr fill = to_scalar(value);
    return {where(mask, combine == Combine::Add ? combined(x, fill, combine) : fill, x)};
  }
  const Exprs by_axis = broadcast_together(positions_by_axis(indices));
  const std::int64_t depth = std::ssize(by_axis);
  const Expr aligned = with_rank(value, by_axis[0].rank() + x.rank() - depth);
  const Expr updates = expand(aligned, {shape_of(by_axis[0]), shape_of(x, depth)});
  return {scatter_nd(x, stack(by_axis, -1), updates, combine)};
}

/// Updates that, written first, keep the old elements from counting.
Expr neutral_updates(Expr updates, Combine combine) {
  if (combine == Combine::Add) return full_like(updates, 0);
  return combine == Combine::Multiply ? full_like(updates, 1) : updates;
}

Exprs decompose_put_along_axis(const OpView& op) {
  Expr x = op["arr"];
  const Expr indices = op["indices"];
  const std::int64_t axis = x.axis(op.integer("axis"));
  const std::string& reduce = op.text("reduce");
  const Combine combine = parse_combine(reduce);
  const Expr values = values_to_put(op);
  const Expr coordinates = element_coordinates(indices, axis);
  const auto put = [&](Expr into, Expr updates) {
    if (combine != Combine::Replace && !op.flag("include_self")) {
      into = scatter_nd(into, coordinates, neutral_updates(updates, combine), Combine::Replace);
    }
    return scatter_nd(into, coordinates, updates, combine);
  };
  if (reduce != "mean") return {put(x, values)};
  const Expr counts = put(full_like(x, 1), full_like(values, 1));
  return {is_float(x.dtype()) ? put(x, values) / counts : floor_div(put(x, values), counts)};
}

Exprs decompose_overlap_add(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr x = op["x"];
  const bool is_first = op.integer("axis") == 0;
  const Expr frames = is_first ? x : move_axis(move_axis(x, -2, 0), -1, 0);
  const std::int64_t hop_length = op.integer("hop_length");
  const Expr length = (dim(frames, 0) - 1) * hop_length + dim(frames, 1);
  const Expr signal =
      scatter_rows(b.full({length, shape_of(frames, 2)}, 0, x.dtype()),
                   frame_positions(length, dim(frames, 1), hop_length), frames, Combine::Add);
  return {is_first ? signal : move_axis(signal, 0, -1)};
}

/// Reduces the rows of `x` by group. A group without rows gets zeros.
Expr reduce_groups(Expr x, Expr groups, Expr count, const std::string& how) {
  ExprBuilder& b = x.builder();
  const Combine combine = parse_combine(how);
  Expr result = b.full({count, shape_of(x, 1)}, 0, x.dtype());
  if (combine != Combine::Add) result = scatter_rows(result, groups, x, Combine::Replace);
  result = scatter_rows(result, groups, x, combine);
  if (how != "MEAN") return result;
  const Expr sizes = scatter_rows(b.full({count}, 0, x.dtype()), groups,
                                  b.full(shape_of(groups), 1, x.dtype()), Combine::Add);
  return result / along_axis(maximum(sizes, 1), 0, x.rank());
}

Exprs decompose_segment_pool(const OpView& op) {
  const Expr segments = to_index(without_unit_column(op["segment_ids"]));
  return {reduce_groups(op["x"], segments, gather(segments, -1) + 1, op.text("pooltype"))};
}

/// The first axes of `a` and `b` are the edges of a graph, and the others broadcast.
Expr message(Expr a, Expr b, const std::string& how) {
  const std::int64_t rank = std::max(a.rank(), b.rank());
  a = unsqueeze(a, axes_between(1, 1 + rank - a.rank()));
  b = unsqueeze(b, axes_between(1, 1 + rank - b.rank()));
  if (how != "ADD" && how != "MUL") refuse("its message_op is \"{}\"", how);
  return how == "ADD" ? a + b : a * b;
}

Exprs decompose_send_and_receive(const OpView& op) {
  const Expr x = op["x"];
  const Expr sent = sent_messages(op, x, op.has("y") ? op["y"] : Expr());
  const Expr wanted = gather(op.int_list("out_size"), 0);
  const Expr count = where(wanted > 0, wanted, dim(x, 0));
  return {reduce_groups(sent, without_unit_column(op["dst_index"]), count, op.text("reduce_op"))};
}

Exprs decompose_send_uv(const OpView& op) {
  return {message(gather(op["x"], without_unit_column(op["src_index"])),
                  gather(op["y"], without_unit_column(op["dst_index"])), op.text("message_op"))};
}

}  // namespace

Expr sent_messages(const OpView& op, Expr x, Expr y) {
  const Expr sent = gather(x, without_unit_column(op["src_index"]));
  return op.has("y") ? message(sent, y, op.text("message_op")) : sent;
}

RewriteTable scatter_decompositions() {
  return {
      {"scatter", decompose_scatter},
      {"scatter_nd", decompose_scatter_nd},
      {"index_add", decompose_index_add},
      {"index_put", decompose_index_put},
      {"put_along_axis", decompose_put_along_axis},
      {"overlap_add", decompose_overlap_add},
      {"segment_pool", decompose_segment_pool},
      {"send_and_receive", decompose_send_and_receive},
      {"send_uv", decompose_send_uv},
  };
}

}  // namespace pirkit
