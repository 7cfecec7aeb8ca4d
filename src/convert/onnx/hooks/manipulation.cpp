// Joining, cutting, padding and reordering.

#include "convert/onnx/hooks/manipulation.h"

#include <algorithm>
#include <array>

#include "convert/onnx/hooks/axes.h"
#include "convert/onnx/hooks/sorting.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"

namespace pirkit::onnx {

Term flip(Term x, const Ints& axes) {
  if (axes.empty()) return x;
  const std::size_t count = axes.size();
  const Term flipped = slice(x, axes, Ints(count, -1), Ints(count, kBeforeStart), Ints(count, -1));
  return assume(flipped, Ints(x.dims()));
}

Term frame_positions(Term length, const Input& frame_length, std::int64_t hop_length) {
  if (hop_length <= 0) refuse("its hop_length is {}", hop_length);
  Graph& g = length.graph();
  return unsqueeze(g.range(0, length - frame_length + 1, hop_length), {1}) +
         g.range(0, frame_length);
}

namespace {

Terms nonempty_list(const SourceOp& op, std::string_view name) {
  Terms parts = op.list(name);
  if (parts.empty()) refuse("it has no operands");
  return parts;
}

Results lower_concat(Graph&, const SourceOp& op) {
  const Terms parts = nonempty_list(op, "x");
  const Term axis = op.scalar("axis", DType::I64);
  Terms viewed;
  for (const Term part : parts)
    viewed.push_back(AxisView(part, axis).tensor());
  const AxisView view(parts.front(), axis);
  return {view.restore(concat(viewed, view.axis()))};
}

Results lower_stack(Graph&, const SourceOp& op) {
  return {stack(nonempty_list(op, "x"), op.integer("axis"))};
}

/// `sections`, with a -1 among them replaced by what the others leave of `total`.
Term complete_sections(Term sections, Term total) {
  const std::optional<Ints> known = sections.ints();
  if (known && std::ranges::count(*known, -1) == 0) return sections;
  const Term rest = total - (reduce_sum(sections, {0}) + 1);
  return where(sections == -1, rest, sections);
}

Results lower_split(Graph&, const SourceOp& op) {
  const AxisView view(op["x"], op.scalar("axis", DType::I64));
  const Term x = view.tensor();
  const std::int64_t count = result_count(op);
  Terms parts;
  if (op.has("sections")) {
    const Term sections = assume(op.int_list("sections"), {count});
    parts = split(x, view.axis(), complete_sections(sections, dim(x, view.axis())));
  } else {
    parts = split_evenly(x, view.axis(), count);
  }
  for (Term& part : parts)
    part = view.restore(part);
  return {parts};
}

Results lower_unbind(Graph&, const SourceOp& op) {
  const Term x = op[op.is("unbind") ? "input" : "x"];
  Terms parts;
  for (const std::int64_t index : axes_between(0, result_count(op))) {
    parts.push_back(gather(x, index, op.integer("axis")));
  }
  return {parts};
}

/// The same columns of each matrix.
Terms partial_columns(const SourceOp& op) {
  Terms parts = nonempty_list(op, "x");
  const std::int64_t length = op.integer("length");
  for (Term& part : parts) {
    part = narrow(part, 1, op.integer("start_index"), kEnd);
    if (length >= 0) part = narrow(part, 1, 0, length);
  }
  return parts;
}

Results lower_partial_concat(Graph&, const SourceOp& op) {
  return {concat(partial_columns(op), 1)};
}

Results lower_partial_sum(Graph&, const SourceOp& op) {
  Term sum;
  for (const Term part : partial_columns(op))
    sum = sum.exists() ? sum + part : part;
  return {sum};
}

Results lower_flip(Graph&, const SourceOp& op) {
  return {flip(op["x"], sorted_axes(op["x"], op.ints("axis")))};
}

Term roll_along(Term x, std::int64_t axis, Term shift) {
  const Term cut = -shift % maximum(dim(x, axis), 1);
  if (cut.integer() == 0) return x;
  return assume(concat({narrow(x, axis, cut, kEnd), narrow(x, axis, 0, cut)}, axis),
                Ints(x.dims()));
}

Results lower_roll(Graph&, const SourceOp& op) {
  Term x = op["x"];
  const Term shifts = op.int_list("shifts");
  const Ints axes = op.ints("axis");
  if (x.rank() == 0) return {x};
  if (axes.empty())
    return {reshape_exactly(roll_along(flatten(x), 0, gather(shifts, 0)), shape_of(x))};
  for (std::size_t i = 0; i < axes.size(); ++i)
    x = roll_along(x, axes[i], gather(shifts, i));
  return {x};
}

/// The parts of a complex tensor are padded alike, which is right only for 0.
Term pad_value(const SourceOp& op) {
  const Term value = op.scalar("pad_value", op["x"].dtype());
  if (is_complex(op.result_type().dtype()) && value.real() != 0) {
    refuse("it pads complex numbers with something other than 0");
  }
  return value;
}

Results lower_pad(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  const Ints paddings = op.ints("paddings");
  if (std::ssize(paddings) != 2 * x.rank()) refuse("it does not have two paddings for each axis");
  Ints before;
  Ints after;
  for (std::size_t i = 0; i < paddings.size(); ++i)
    (i % 2 == 0 ? before : after).push_back(paddings[i]);
  return {pad(x, before, after, pad_value(op))};
}

Term pad_by_wrapping(Term x, Term before, Term after) {
  for (const std::int64_t axis : axes_between(0, x.rank())) {
    const Term front = gather(before, axis);
    const Term back = gather(after, axis);
    if (front.integer() == 0 && back.integer() == 0) continue;
    const Term size = dim(x, axis);
    x = gather(x, x.graph().range(-front, size + back) % size, axis);
  }
  return x;
}

Term pad_in_mode(const SourceOp& op, Term x, Term before, Term after) {
  const std::string& mode = op.text("mode");
  if (mode == "constant") return pad(x, before, after, pad_value(op));
  if (mode == "reflect") return pad(x, before, after, 0, "reflect");
  if (mode == "replicate") return pad(x, before, after, 0, "edge");
  if (mode != "circular") refuse("its mode is \"{}\"", mode);
  return x.graph().opset() >= 19 ? pad(x, before, after, 0, "wrap")
                                 : pad_by_wrapping(x, before, after);
}

/// Paddle pads images as volumes, between an unsqueeze and a squeeze. Without the axes that these
/// add, both fold away.
Ints added_axes(const SourceOp& op, Term before, Term after) {
  const Operation* widening = defined_by(operand(op.operation(), "x"), "pd_op.unsqueeze");
  const std::optional<Ints> axes =
      widening ? constant_ints(operand(*widening, "axis")) : std::nullopt;
  Ints added = sorted_axes(op["x"], axes.value_or(Ints{}));
  std::erase_if(added, [&](std::int64_t axis) {
    return op["x"].size(axis) != 1 || gather(before, axis).integer() != 0 ||
           gather(after, axis).integer() != 0;
  });
  return added;
}

Results lower_pad3d(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const Term paddings = op.int_list("paddings");  // Left, right, top, bottom, front, back.
  const bool channels_first = op.text("data_format") == "NCDHW";
  const auto side = [&](const Ints& picks) {
    const Term spatial = gather(paddings, picks);
    return channels_first ? g.ints({0, 0, spatial}) : g.ints({0, spatial, 0});
  };
  const Term before = side({4, 2, 0});
  const Term after = side({5, 3, 1});

  const Ints added = added_axes(op, before, after);
  const Ints own = other_axes(x, added);
  return {unsqueeze(pad_in_mode(op, squeeze(x, added), gather(before, own), gather(after, own)),
                    added)};
}

Results lower_repeat_interleave(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const std::int64_t axis = op.integer("axis");
  const std::int64_t repeats = op.integer("repeats");
  if (repeats < 0) refuse("it repeats {} times", repeats);
  const Term sources = g.range(0, dim(x, axis) * repeats) / std::max<std::int64_t>(repeats, 1);
  return {gather(x, sources, axis)};
}

Results lower_repeat_by_counts(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const std::int64_t axis = op.integer("axis");
  const Term repeats = expand(cast(op["repeats"], DType::I64), {dim(x, axis)});
  const Term places = g.range(0, reduce_sum(repeats, {0}));
  return {gather(x, search_sorted(cumsum(repeats, 0), places, Side::Right), axis)};
}

Results lower_frame(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  const std::int64_t axis = op.integer("axis");
  const Term frames =
      frame_positions(dim(x, axis), op.integer("frame_length"), op.integer("hop_length"));
  return {gather(x, axis == 0 ? frames : swap_axes(frames, 0, 1), axis)};
}

}  // namespace

HookTable<Lowering> manipulation_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"concat", lower_concat},
      {"stack", lower_stack},
      {"split", lower_split},
      {"unbind", lower_unbind},
      {"partial_concat", lower_partial_concat},
      {"partial_sum", lower_partial_sum},
      {"flip", lower_flip},
      {"roll", lower_roll},
      {"pad", lower_pad},
      {"pad3d", lower_pad3d},
      {"repeat_interleave", lower_repeat_interleave},
      {"repeat_by_counts", lower_repeat_by_counts},
      {"frame", lower_frame},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
