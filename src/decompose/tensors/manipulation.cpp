// Joining, cutting, padding and reordering.

#include "decompose/tensors/manipulation.h"

#include <ranges>

#include "decompose/families.h"
#include "decompose/forms.h"
#include "decompose/tensors/sorting.h"

namespace pirkit {

Expr frame_positions(Expr length, const Input& frame_length, std::int64_t hop_length) {
  if (hop_length <= 0) refuse("its hop_length is {}", hop_length);
  ExprBuilder& b = length.builder();
  return unsqueeze(b.range(0, length - frame_length + 1, hop_length), {1}) +
         b.range(0, frame_length);
}

namespace {

/// The same columns of each matrix.
Exprs partial_columns(const OpView& op) {
  Exprs parts = op.list("x");
  if (parts.empty()) refuse("it has no operands");
  const std::int64_t length = op.integer("length");
  for (Expr& part : parts) {
    part = narrow(part, 1, op.integer("start_index"), kEnd);
    if (length >= 0) part = narrow(part, 1, 0, length);
  }
  return parts;
}

Exprs decompose_partial_concat(const OpView& op) {
  return {concat(partial_columns(op), 1)};
}

Exprs decompose_partial_sum(const OpView& op) {
  return {apply("add_n", op.builder().list(partial_columns(op)))};
}

/// Slices the result out of two joined copies of `x`. Two slices of `x` would do, but one might be
/// empty.
Expr roll_along(Expr x, std::int64_t axis, Expr shift) {
  const Expr size = dim(x, axis);
  const Expr cut = -shift % maximum(size, 1);
  if (cut.integer() == 0) return x;
  return assume(narrow(concat({x, x}, axis), axis, cut, cut + size), Ints(x.dims()));
}

Exprs decompose_roll(const OpView& op) {
  Expr x = op["x"];
  const Expr shifts = op.int_list("shifts");
  const Ints axes = op.ints("axis");
  if (x.rank() == 0) return {x};
  if (axes.empty()) return {reshape(roll_along(flatten(x), 0, gather(shifts, 0)), shape_of(x))};
  for (std::size_t i = 0; i < axes.size(); ++i)
    x = roll_along(x, axes[i], gather(shifts, i));
  return {x};
}

Exprs decompose_pad(const OpView& op) {
  const Expr x = op["x"];
  const Ints paddings = op.ints("paddings");
  if (std::ssize(paddings) != 2 * x.rank()) refuse("it does not have two paddings for each axis");
  Ints before;
  Ints after;
  for (std::size_t i = 0; i < paddings.size(); i += 2) {
    before.push_back(paddings[i]);
    after.push_back(paddings[i + 1]);
  }
  return {pad(x, before, after, op.scalar("pad_value", x.dtype()))};
}

/// Paddle pads images as volumes, between an unsqueeze and a squeeze. Without the axes that these
/// add, both fold away.
Ints added_axes(const OpView& op, const Exprs& before, const Exprs& after) {
  const std::optional<OpView> widening = producer(op["x"], {"unsqueeze"});
  Ints added =
      sorted_axes(op["x"], widening ? widening->known_ints("axis").value_or(Ints{}) : Ints{});
  std::erase_if(added, [&](std::int64_t axis) {
    return op["x"].size(axis) != 1 || before[axis].integer() != 0 || after[axis].integer() != 0;
  });
  return added;
}

Exprs decompose_pad3d(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr x = op["x"];
  if (x.rank() != 5) fail_invalid("the input must have rank 5");
  const Expr paddings = op.int_list("paddings");  // Left, right, top, bottom, front, back.
  const auto side = [&](std::int64_t first) {
    Exprs amounts(5, b.index(0));
    for (std::int64_t i = 0; i < 3; ++i) {
      amounts[(has_channels_last(op) ? 3 : 4) - i] = gather(paddings, first + 2 * i);
    }
    return amounts;
  };
  Exprs before = side(0);
  Exprs after = side(1);
  const Ints added = added_axes(op, before, after);
  for (const std::int64_t axis : std::views::reverse(added)) {
    before.erase(before.begin() + axis);
    after.erase(after.begin() + axis);
  }
  const Expr padded =
      b.op("pirkit.pad",
           {squeeze(x, added), b.ints(before), b.ints(after), op.scalar("pad_value", x.dtype())},
           {{"mode", op.attr("mode")}});
  return {unsqueeze(padded, added)};
}

/// Where each of `places` is read from, in an axis of this size.
Expr padding_sources(Expr places, Expr size, const std::string& mode) {
  if (mode == "circular") return places % size;
  if (mode == "replicate") return clip(places, 0, size - 1);
  if (mode != "reflect") refuse("its mode is \"{}\"", mode);
  return size - 1 - abs(size - 1 - abs(places));
}

Exprs decompose_pad_sides(const OpView& op) {
  ExprBuilder& b = op.builder();
  Expr x = op["x"];
  for (const std::int64_t axis : axes_between(0, x.rank())) {
    const Expr before = gather(op["before"], axis);
    const Expr after = gather(op["after"], axis);
    if (before.integer() == 0 && after.integer() == 0) continue;
    if (op.text("mode") != "constant") {
      const Expr size = dim(x, axis);
      x = gather(x, padding_sources(b.range(-before, size + after), size, op.text("mode")), axis);
      continue;
    }
    // A width that may be 0 at run time is cut from a wider one, so that no tensor is empty.
    const bool is_known = before.integer() && after.integer();
    const auto filler = [&](Expr width) {
      if (width.integer().value_or(0) < 0) refuse("a padding is negative");
      Exprs sizes = sizes_of(x);
      sizes[axis] = is_known ? width : width + 1;
      return b.full(sizes, op["value"], x.dtype());
    };
    x = concat({filler(before), x, filler(after)}, axis);
    if (!is_known) x = narrow(x, axis, 1, -1);
  }
  return {x};
}

Exprs decompose_repeat_interleave(const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t axis = x.axis(op.integer("axis"));
  const std::int64_t repeats = op.integer("repeats");
  if (repeats < 0) refuse("it repeats {} times", repeats);
  Ints times(x.rank() + 1, 1);
  times[axis + 1] = repeats;
  return {merge_axes(apply("tile", unsqueeze(x, {axis + 1}), {{"repeat_times", times}}), axis,
                     axis + 2)};
}

Exprs decompose_repeat_by_counts(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr x = op["x"];
  const std::int64_t axis = op.integer("axis");
  const Expr repeats = expand(to_index(op["repeats"]), {dim(x, axis)});
  const Expr places = b.range(0, reduce_sum(repeats, {0}));
  return {gather(x, search_sorted(cumsum(repeats, 0), places, Side::Right), axis)};
}

Exprs decompose_frame(const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t axis = op.integer("axis");
  const Expr frames =
      frame_positions(dim(x, axis), op.integer("frame_length"), op.integer("hop_length"));
  return {gather(x, axis == 0 ? frames : swap_axes(frames, 0, 1), axis)};
}

}  // namespace

RewriteTable manipulation_decompositions() {
  return {
      {"partial_concat", decompose_partial_concat},
      {"partial_sum", decompose_partial_sum},
      {"roll", decompose_roll},
      {"pad", decompose_pad},
      {"pad3d", decompose_pad3d},
      {"pad_sides", decompose_pad_sides},
      {"repeat_interleave", decompose_repeat_interleave},
      {"repeat_by_counts", decompose_repeat_by_counts},
      {"frame", decompose_frame},
  };
}

}  // namespace pirkit
