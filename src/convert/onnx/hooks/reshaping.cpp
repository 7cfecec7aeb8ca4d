// Ops that read or change a tensor's shape, and leave its elements alone.

#include <algorithm>
#include <array>
#include <utility>

#include "convert/onnx/elements.h"
#include "convert/onnx/hooks/axes.h"
#include "convert/onnx/lowerer.h"
#include "convert/onnx/node.h"
#include "passes/fold/known_shapes.h"

namespace pirkit::onnx {
namespace {

/// How much of the arithmetic behind the target of a `reshape` is inspected.
constexpr int kMostNodesOfTarget = 256;

bool is_axis_count(std::int64_t count) {
  return count >= 0 && std::cmp_less_equal(count, limits::kRank);
}

Results lower_shape(Graph&, const SourceOp& op) {
  return {cast(shape_of(op["input"]), op.is("shape") ? DType::I32 : DType::I64)};
}

Results lower_shape_broadcast(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  const Term y = op["y"];
  const Term rank = maximum(dim(x, 0), dim(y, 0));
  const Term left = pad(x, {rank - dim(x, 0)}, {0}, 1);
  return {where(left == 1, pad(y, {rank - dim(y, 0)}, {0}, 1), left)};
}

Results lower_numel(Graph&, const SourceOp& op) {
  return {numel(op["x"])};
}

Results lower_is_empty(Graph&, const SourceOp& op) {
  return {numel(op["x"]) == 0};
}

/// Whether `term` is arithmetic on the sizes of tensors. It looks at no more than `budget` nodes.
bool is_made_of_sizes(Term term, int& budget) {
  if (!term.exists() || term.constant() || Node::behind(term, {"Shape", "Size"})) return true;
  const std::optional<Node> node =
      Node::behind(term, {"Add", "Cast", "Concat", "Div", "Gather", "Mod", "Mul", "ReduceProd",
                          "Reshape", "Slice", "Squeeze", "Sub", "Unsqueeze"});
  if (!node || budget == 0) return false;
  --budget;
  return std::ranges::all_of(node->inputs(),
                             [&](Term input) { return is_made_of_sizes(input, budget); });
}

/// Whether `target` holds only true sizes, and so no 0 that copies one and no -1.
bool holds_only_sizes(Term target) {
  const std::optional<Elements> elements = elements_of(target);
  int budget = kMostNodesOfTarget;
  return elements && std::ranges::all_of(*elements, [&](const Element& element) {
           return element.is_constant() ? element.value > 0
                                        : is_made_of_sizes(element.source, budget);
         });
}

/// For an empty tensor a 0 means 0, and not the size that was there.
Results lower_reshape(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const Term sizes = op.int_list("shape");
  const std::optional<Ints> known = sizes.ints();
  if (!known) return {holds_only_sizes(sizes) ? reshape_exactly(x, sizes) : reshape(x, sizes)};
  const bool is_empty = x.has_rank() && std::ranges::count(x.dims(), 0) > 0;
  if (is_empty && std::ranges::count(*known, -1) == 0) return {g.full(sizes, 0, x.dtype())};
  return {reshape(x, sizes)};
}

/// Squeezes axes that are known only at run time, each of which must have size 1.
Term squeeze_at_run_time(Graph& g, Term x, Term axes) {
  if (axes.size(0) == kDynamic) refuse("the number of its axes is known only at run time");
  g.require_opset(13, "an axis that is known only at run time");
  return assume_rank(g.op("Squeeze", {x, axes}),
                     std::max<std::int64_t>(x.rank() - axes.size(0), 0));
}

/// Drops those of `axes` whose size is 1 in the run at hand, so the rank varies.
Term squeeze_where_one(Graph& g, Term x, const Ints& axes) {
  Ints dropped_sizes(x.rank(), -1);
  for (const std::int64_t axis : axes) {
    dropped_sizes[axis] = 1;
  }
  const Term sizes = shape_of(x);
  return reshape_exactly(x, g.op("Compress", {sizes, sizes != dropped_sizes}, {{"axis", 0}}));
}

/// Paddle leaves an axis alone unless its size is 1, so a dynamic size leaves the rank open.
Results lower_squeeze(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const Term given = op.int_list("axis");
  const std::optional<Ints> named = given.ints();
  if (!named) return {squeeze_at_run_time(g, x, given)};

  Ints sure;
  Ints possible;
  for (const std::int64_t axis : axes_or_all(x, *named)) {
    if (x.size(axis) == 1) sure.push_back(axis);
    if (x.size(axis) == 1 || x.size(axis) == kDynamic) possible.push_back(axis);
  }
  if (possible == sure) return {squeeze(x, sure)};
  const Value& result = *op.operation().result();
  const std::int64_t lowest = x.rank() - std::ssize(possible);
  const std::int64_t highest = x.rank() - std::ssize(sure);
  if (result.rank() == lowest && must_have_declared_rank(result)) return {squeeze(x, possible)};
  op.lowerer().leave_rank_open(result, {result.rank() - lowest, highest - result.rank()});
  return {squeeze_where_one(g, x, possible)};
}

/// Paddle inserts the axes one after another, where ONNX counts them all in the result.
Ints axes_in_result(const Ints& inserted, std::int64_t rank) {
  Ints axes;
  for (const std::int64_t axis : inserted) {
    const std::int64_t place = normalize_axis(axis, ++rank);
    for (std::int64_t& earlier : axes)
      earlier += earlier >= place ? 1 : 0;
    axes.push_back(place);
  }
  std::ranges::sort(axes);
  return axes;
}

Results lower_unsqueeze(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const Term axes = op.int_list("axis");
  if (const std::optional<Ints> known = axes.ints()) {
    return {unsqueeze(x, axes_in_result(*known, x.rank()))};
  }
  const std::int64_t count = axes.size(0);
  if (!is_axis_count(count)) refuse("the number of its axes is not known");
  Term sizes = shape_of(x);
  for (std::int64_t i = 0; i < count; ++i) {
    const Term place = gather(axes, i) % (x.rank() + i + 1);
    sizes = g.ints({narrow(sizes, 0, 0, place), 1, narrow(sizes, 0, place, kEnd)});
  }
  return {assume_rank(reshape_exactly(x, sizes), x.rank() + count)};
}

Results lower_flatten(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  if (x.rank() == 0) return {at_least_1d(x)};
  const std::int64_t first = x.axis(op.integer("start_axis"));
  const std::int64_t last = x.axis(op.integer("stop_axis"));
  if (last < first) refuse("its stop_axis comes before its start_axis");
  return {merge_axes(x, first, last + 1)};
}

Results lower_transpose(Graph&, const SourceOp& op) {
  return {transpose(op["x"], op.ints("perm"))};
}

/// Paddle's -1 keeps a size, as ONNX's 1 does.
Term expansion_sizes(Term sizes) {
  std::optional<Elements> elements = elements_of(sizes);
  if (!elements) return abs(sizes);
  for (Element& element : *elements) {
    if (!element.is_constant() && !Node::behind(element.source, {"Shape"})) return abs(sizes);
    if (element.is_constant() && element.value == -1) element.value = 1;
  }
  return assemble(sizes.graph(), *elements, DType::I64);
}

Results lower_expand(Graph&, const SourceOp& op) {
  return {expand(op["x"], expansion_sizes(op.int_list("shape")))};
}

Results lower_expand_as(Graph&, const SourceOp& op) {
  return {expand(op["x"], op.has("y") ? shape_of(op["y"]) : abs(op.int_list("target_shape")))};
}

Results lower_broadcast_tensors(Graph&, const SourceOp& op) {
  return {broadcast_together(op.list("input"))};
}

Results lower_tile(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  const Term repeats = op.int_list("repeat_times");
  const std::int64_t count = repeats.size(0);
  if (!is_axis_count(count)) refuse("the number of its repeats is not known");
  const std::int64_t rank = std::max(x.rank(), count);
  if (count == 0) return {x};
  return {tile(with_rank(x, rank), {Ints(rank - count, 1), repeats})};
}

}  // namespace

HookTable<Lowering> reshaping_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"shape", lower_shape},
      {"shape_broadcast", lower_shape_broadcast},
      {"numel", lower_numel},
      {"is_empty", lower_is_empty},
      {"reshape", lower_reshape},
      {"squeeze", lower_squeeze},
      {"unsqueeze", lower_unsqueeze},
      {"flatten", lower_flatten},
      {"transpose", lower_transpose},
      {"expand", lower_expand},
      {"expand_as", lower_expand_as},
      {"broadcast_tensors", lower_broadcast_tensors},
      {"tile", lower_tile},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
