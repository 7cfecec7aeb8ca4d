// Changes of shape. Paddle-Lite holds a value of rank 0 as one of shape [1], so an op that would
// count that axis is spelled another way.

#include <algorithm>
#include <array>
#include <cmath>

#include "convert/legacy/lower/forms.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// Paddle passes over an axis whose size is not 1, where OpenVINO fails.
Values squeeze_only_ones(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const std::optional<Ints> given = constant_ints(op.operand(1));
  if (!given) return {};
  if (given->empty() && !is_static(x.dims())) {
    refuse("the rank of its result depends on a dynamic size");
  }
  if (op.result()->rank() == x.rank()) return {x};
  if (op.result()->rank() == 0) return {x.reshape(Ints{})};
  Ints axes = reduced_axes(*given, x.rank());
  std::erase_if(axes,
                [&](std::int64_t axis) { return x.dim(axis) != 1 && x.dim(axis) != kDynamic; });
  if (x.rank() - std::ssize(axes) != op.result()->rank()) {
    refuse("the rank of its result depends on a dynamic size");
  }
  return axes == *given ? Values() : Values{x.squeeze(axes)};
}

/// Paddle inserts the axes one after another, and OpenVINO all at once.
Values unsqueeze_at_final_places(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (x.rank() == 0) return {x.reshape(Ints(op.result()->dims().size(), 1))};
  const std::optional<Ints> given = constant_ints(op.operand(1));
  if (!given) return {};
  Ints axes;
  for (const std::int64_t next : *given) {
    const std::int64_t place = normalize_axis(next, x.rank() + std::ssize(axes) + 1);
    for (std::int64_t& axis : axes) {
      axis += axis >= place ? 1 : 0;
    }
    axes.push_back(place);
  }
  std::ranges::sort(axes);
  return axes == *given && !axes.empty() ? Values() : Values{x.unsqueeze(axes)};
}

Values scalar_as_reshape(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (x.rank() > 0 || !is_static(op.result()->dims())) return {};
  return element_count(op.result()->dims()) == 1 ? Values{x.reshape(op.result()->dims())}
                                                 : Values();
}

/// The runtimes count an empty list of sizes as none at all.
Values nothing_to_expand(OpBuilder&, Operation& op) {
  const bool is_same =
      op.operand(0)->type() == op.result()->type() && is_static(op.result()->dims());
  return is_same ? Values{op.operand(0)} : Values();
}

Values stack_as_concat(OpBuilder& b, Operation& op) {
  const std::vector<Value*> tensors = b.split(op.operand(0));
  const std::int64_t axis = normalize_axis(op.attr("axis").as_int(), op.result()->rank());
  std::vector<Expr> parts;
  parts.reserve(tensors.size());
  for (Value* tensor : tensors) {
    parts.push_back(Expr(b, tensor).unsqueeze({axis}));
  }
  return {concat(parts, axis)};
}

Values stack_of_scalars(OpBuilder& b, Operation& op) {
  return op.result()->rank() == 1 ? stack_as_concat(b, op) : Values();
}

Values static_shape(OpBuilder& b, Operation& op) {
  if (op.operand(0)->rank() > 0) return {};
  return {b.full(DType::I32, {0}, 0)};
}

Values meshgrid_as_expand(OpBuilder& b, Operation& op) {
  std::vector<Expr> sizes;
  for (Value* line : b.split(op.operand(0))) {
    sizes.push_back(Expr(b, line).reshape(Ints{-1}).size(0));
  }
  return {map_tensors(b, op.operand(0), [&](Expr line, std::size_t axis) {
    return line.along(static_cast<std::int64_t>(axis), std::ssize(sizes)).expand(sizes);
  })};
}

/// With a count for each axis, and an axis for each count.
Values tile_in_one_rank(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  std::vector<Expr> counts = numbers_of(b, op.operand(1));
  const std::int64_t missing = x.rank() - std::ssize(counts);
  if (counts.empty()) return {x};
  if (missing == 0) return {};
  if (missing > 0) counts.insert(counts.begin(), missing, size_literal(b, 1));
  return {x.unsqueeze(axes_between(0, -missing)).with("tile", {array_of(b, counts)})};
}

Values cumsum_along_an_axis(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (!op.attr("flatten").as_bool()) return {};
  return remake_on(x.reshape(Ints{-1}), op, {{"axis", 0}, {"flatten", false}});
}

/// OpenVINO folds a dynamic axis that is not 1 into the others without a word. A reshape that keeps
/// each of their sizes fails instead.
Values dynamic_squeeze_as_reshape(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Ints axes = constant_ints(op.operand(1)).value_or(Ints{});
  const auto is_dynamic = [&](std::int64_t axis) { return x.dim(axis) == kDynamic; };
  if (std::ranges::none_of(axes, is_dynamic)) return {};
  Ints order = axes_between(0, x.rank());
  std::ranges::stable_partition(
      order, [&](std::int64_t axis) { return std::ranges::count(axes, axis) == 0; });
  return {x.transpose(order).apply("reshape", {{"shape", Ints(order.size() - axes.size(), 0)}})};
}

/// For an op that OpenVINO gives shape [1] in the place of rank 0, or then fails to compile.
Values scalars_as_vectors(OpBuilder& b, Operation& op) {
  if (op.result()->rank() > 0) return {};
  std::vector<Value*> operands = op.operands().to_vector();
  for (Value*& operand : operands) {
    operand = Expr(b, operand).reshape(Ints{1});
  }
  return {Expr(b, remake(b, op, operands).front()).reshape(Ints{})};
}

/// OpenVINO fails to compile a choice of one element at any rank but 1.
Values lone_choice_as_vector(OpBuilder& b, Operation& op) {
  const Ints& dims = op.result()->dims();
  if (dims.size() == 1 || std::ranges::count(dims, 1) != std::ssize(dims)) return {};
  const auto flat = [&](std::size_t index) { return Expr(b, op.operand(index)).reshape(Ints{1}); };
  return {flat(0).with("where", {flat(1), flat(2)}).reshape(dims)};
}

Values flatten_from_the_front(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const std::int64_t first = op.attr("start_axis").as_int();
  const std::int64_t last = op.attr("stop_axis").as_int();
  if (x.axis(first) == x.axis(last)) return {x};
  if (first >= 0 && last >= 0) return {};
  return remake_on(x, op, {{"start_axis", x.axis(first)}, {"stop_axis", x.axis(last)}});
}

Values empty_parts_left_out(OpBuilder& b, Operation& op) {
  std::vector<Value*> parts = b.split(op.operand(0));
  const auto is_empty = [](const Value* part) { return std::ranges::count(part->dims(), 0) > 0; };
  if (std::erase_if(parts, is_empty) > 0 && !parts.empty()) op.set_operand(0, b.combine(parts));
  return {};
}

/// Paddle-Lite finds the axes of size 1 at run time, as Paddle does.
Values squeeze_known_ones(OpBuilder& b, Operation& op) {
  const bool is_open = constant_ints(op.operand(1)) == Ints{} && !is_static(op.operand(0)->dims());
  return is_open ? Values() : squeeze_only_ones(b, op);
}

Values nothing_to_join(OpBuilder& b, Operation& op) {
  const std::vector<Value*> parts = b.split(op.operand(0));
  return parts.size() == 1 ? parts : Values();
}

/// An output that is an input may be left unwritten in OpenVINO once its size changes.
Values fetched_input_copied(OpBuilder& b, Operation& op) {
  if (!defined_by(op.operand(0), "pd_op.data") && !defined_by(op.operand(0), "pd_op.feed"))
    return {};
  const Expr x(b, op.operand(0));
  if (is_static(x.dims())) return {};
  op.set_operand(0, x.with(x.dtype() == DType::Bool ? "logical_or" : "maximum", {x}));
  return {};
}

}  // namespace

HookTable<Rewrite> shaping_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"squeeze_only_ones", squeeze_only_ones},
      {"unsqueeze_at_final_places", unsqueeze_at_final_places},
      {"scalar_as_reshape", scalar_as_reshape},
      {"nothing_to_expand", nothing_to_expand},
      {"stack_as_concat", stack_as_concat},
      {"stack_of_scalars", stack_of_scalars},
      {"static_shape", static_shape},
      {"meshgrid_as_expand", meshgrid_as_expand},
      {"tile_in_one_rank", tile_in_one_rank},
      {"cumsum_along_an_axis", cumsum_along_an_axis},
      {"dynamic_squeeze_as_reshape", dynamic_squeeze_as_reshape},
      {"lone_choice_as_vector", lone_choice_as_vector},
      {"scalars_as_vectors", scalars_as_vectors},
      {"flatten_from_the_front", flatten_from_the_front},
      {"empty_parts_left_out", empty_parts_left_out},
      {"squeeze_known_ones", squeeze_known_ones},
      {"nothing_to_join", nothing_to_join},
      {"fetched_input_copied", fetched_input_copied},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
