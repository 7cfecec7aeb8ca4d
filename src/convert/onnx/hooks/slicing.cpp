// Reading and writing the windows that bounds and steps describe.

#include <algorithm>
#include <array>

#include "convert/onnx/hooks/axes.h"
#include "convert/onnx/hooks/creation.h"

namespace pirkit::onnx {
namespace {

/// What Paddle writes for a bound that was left out.
constexpr std::int64_t kOpenEnd = std::numeric_limits<std::int32_t>::max();

/// One axis of a window. Each term has rank 0.
struct Span {
  std::int64_t axis;
  Term start;
  Term end;
  Term step;
};

/// Going backwards from before the start or to beyond the end gives nothing in Paddle, where ONNX
/// would clamp the bounds to something.
Term end_for_onnx(Term x, const Span& span) {
  const bool goes_forwards = span.step.integer() > 0;
  const bool is_inside = span.start.integer() >= -1 && span.end.integer().value_or(kEnd) < kOpenEnd;
  if (goes_forwards || is_inside) return span.end;
  const Term size = dim(x, span.axis);
  return where(span.step < 0 && (span.start < -size || span.end > size), size, span.end);
}

/// The op's window on `x`. `steps_name` is empty for an op without steps.
std::vector<Span> spans_of(const SourceOp& op, Term x, std::string_view steps_name = {}) {
  const Term starts = op.int_list("starts");
  const Term ends = op.int_list("ends");
  const Term one = x.graph().constant(1, DType::I64);
  std::vector<Span> spans;
  for (const std::int64_t axis : op.ints("axes")) {
    const std::size_t i = spans.size();
    if (spans.size() >= limits::kRank) refuse("it has too many axes");
    const Term step = steps_name.empty() ? one : gather(op.int_list(steps_name), i);
    if (step.integer() == 0) refuse("it has a step of 0");
    spans.push_back({x.axis(axis), gather(starts, i), gather(ends, i), step});
    spans.back().end = end_for_onnx(x, spans.back());
  }
  return spans;
}

Term read_window(Term x, ListRef<Span> spans) {
  if (spans.empty()) return x;
  Ints axes;
  IntList starts;
  IntList ends;
  IntList steps;
  for (const Span& span : spans) {
    axes.push_back(span.axis);
    starts.push_back(span.start);
    ends.push_back(span.end);
    steps.push_back(span.step);
  }
  return slice(x, axes, starts, ends, steps);
}

Results lower_slice(Graph&, const SourceOp& op) {
  Term x = op["input"];
  const Ints dropped = sorted_axes(x, op.ints("decrease_axis"));
  std::vector<Span> kept;
  std::vector<Input> picks(x.rank(), 0);
  for (const Span& span : spans_of(op, x)) {
    if (!std::ranges::binary_search(dropped, span.axis)) {
      kept.push_back(span);
    } else if (span.end.integer() != 1) {  // One element that ends at 1 may start anywhere before.
      picks[span.axis] = span.start;
    }
  }
  x = read_window(x, kept);
  for (std::int64_t i = 0; i < std::ssize(dropped); ++i) {
    x = gather(x, picks[dropped[i]], dropped[i] - i);
  }
  return {x};
}

Results lower_strided_slice(Graph&, const SourceOp& op) {
  return {read_window(op["x"], spans_of(op, op["x"], "strides"))};
}

Results lower_crop(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  Term offsets = op.int_list("offsets");
  Term sizes = op.int_list("shape");
  if (offsets.size(0) == 0) offsets = g.ints(Ints(x.rank(), 0));
  if (sizes.size(0) == 0) sizes = g.ints(op.result_type().dims());
  return {slice(x, axes_between(0, x.rank()), offsets, where(sizes < 0, kEnd, offsets + sizes))};
}

Results lower_view_slice(Graph&, const SourceOp& op) {
  return {narrow(op["input"], 0, op.integer("begin_idx"), op.integer("end_idx"))};
}

/// `x` with `part` in the place of a span whose step is 1.
Term splice(Term x, const Span& span, Term part) {
  const std::optional<std::int64_t> start = span.start.integer();
  const std::optional<std::int64_t> end = span.end.integer();
  const Term head = narrow(x, span.axis, 0, span.start);
  Terms pieces = start == 0 ? Terms{part} : Terms{head, part};
  if (end.value_or(0) < kOpenEnd) {
    // The end may come before the start, and the span is then empty.
    const bool is_in_order =
        start == 0 ? end.has_value() : start && end && *start <= *end && (*start < 0) == (*end < 0);
    const Term resume = is_in_order ? span.end : dim(head, span.axis) + dim(part, span.axis);
    pieces.push_back(narrow(x, span.axis, resume, kEnd));
  }
  return concat(pieces, span.axis);
}

/// The same for any step. Only a vector of positions is scattered, however large `x` is.
Term interleave(Term x, const Span& span, Term part) {
  const Term all = positions(x, span.axis);
  const Term written = narrow(all, 0, span.start, span.end, span.step);
  const Term in_part = positions(part, span.axis) + dim(x, span.axis);
  const Term sources = x.graph().op("ScatterElements", {all, written, in_part});
  return gather(concat({x, part}, span.axis), sources, span.axis);
}

/// `values` has the rank of `x`, and broadcasts to the window.
Term write_window(Term x, ListRef<Span> spans, Term values) {
  if (spans.empty()) return assume(expand(values, shape_of(x)), Ints(x.dims()));
  const Span& span = spans.front();
  const Term part = write_window(read_window(x, {span}), spans.subspan(1), values);
  const Term written = span.step.integer() == 1 ? splice(x, span, part) : interleave(x, span, part);
  return assume(written, Ints(x.dims()));
}

/// The values of `x[0, None, :] = values` broadcast to the axes that the index leaves and adds.
/// This gives them the axes of `x` instead.
Term align_values(Term values, Term x, const Ints& dropped, const Ints& added) {
  if (values.rank() == 0) return with_rank(values, x.rank());
  Ints added_places;
  for (const std::int64_t axis : added) {
    const std::int64_t place = std::clamp<std::int64_t>(axis, 0, x.rank());
    const std::int64_t dropped_before = std::ranges::lower_bound(dropped, place) - dropped.begin();
    added_places.push_back(place - dropped_before + std::ssize(added_places));
  }
  values = with_rank(values, x.rank() - std::ssize(dropped) + std::ssize(added));
  return unsqueeze(squeeze(values, added_places), dropped);
}

Results lower_set_value(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const Term values = op.is("set_value") ? literal_of(g, x.dtype(), op.ints("shape"),
                                                      op.operation().attr("values").as_array())
                                         : cast(op["values"], x.dtype());
  const Ints dropped = sorted_axes(x, op.ints("decrease_axes"));
  const Term aligned = align_values(values, x, dropped, op.ints("none_axes"));
  return {write_window(x, spans_of(op, x, "steps"), aligned)};
}

}  // namespace

HookTable<Lowering> slicing_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"slice", lower_slice},
      {"strided_slice", lower_strided_slice},
      {"crop", lower_crop},
      {"view_slice", lower_view_slice},
      {"set_value", lower_set_value},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
