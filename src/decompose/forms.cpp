#include "decompose/forms.h"

#include <algorithm>

#include "decompose/layers/pooling.h"
#include "decompose/math/linear_algebra.h"
#include "ops/control_flow.h"
#include "pirkit/ops/access.h"

namespace pirkit {
namespace {

std::string_view layout_attribute(const OpView& op) {
  return op.has("data_layout") ? "data_layout" : "data_format";
}

/// Rounding changes no integer.
Exprs whole_already(const OpView& op) {
  const Expr x = op.input();
  return is_float(x.dtype()) ? Exprs() : Exprs{cast(x, op.result_type().dtype())};
}

Exprs nothing_to_reduce(const OpView& op) {
  return op.input().rank() == 0 ? Exprs{op.input()} : Exprs();
}

/// For a runtime that stops at the sum of a tensor which is always empty.
Exprs empty_sum_as_zeros(const OpView& op) {
  const Type type = op.result_type();
  if (!has_empty_axis(op["x"].dims()) || !is_static(type.dims())) return {};
  return {op.builder().full(type.dims(), 0, type.dtype())};
}

Exprs empty_parts_left_out(const OpView& op) {
  Exprs parts = op.list("x");
  const auto is_empty = [](Expr part) { return has_empty_axis(part.dims()); };
  if (std::erase_if(parts, is_empty) > 0 && !parts.empty()) op.set({"x", op.builder().list(parts)});
  return {};
}

/// With a count for each axis, and an axis for each count.
Exprs tile_in_one_rank(const OpView& op) {
  const Expr x = op["x"];
  const Exprs counts = elements_of(op.int_list("repeat_times"));
  const std::int64_t rank = std::max<std::int64_t>(x.rank(), std::ssize(counts));
  if (counts.empty()) return {x};
  if (x.rank() == std::ssize(counts)) return {};
  const Expr widened = with_rank(x, rank);
  const Ints ones(rank - counts.size(), 1);
  return {apply("tile", {widened, op.builder().int_array({ones, stack(counts, 0)})})};
}

bool has_axes_in_both_branches(const Value& result) {
  bool holds = result.type().is<TensorType>() && result.rank() > 0;
  for_each_block(*result.defining_op(), [&](Block& branch) {
    const Type yielded = branch.last_op()->operand(result.index())->type();
    holds = holds && yielded.is<TensorType>() && yielded.rank() == result.rank();
  });
  return holds;
}

/// The reshapes change nothing, but a runtime's own inference may know less of the shape.
void state_yielded_shape(ExprBuilder& b, Operation& choice, std::size_t index, const Ints& dims) {
  for_each_block(choice, [&](Block& branch) {
    Operation& yield = *branch.last_op();
    // With a constant condition, `dims` are those of the branch that is taken.
    const std::optional<std::int64_t> count = element_count(yield.operand(index)->dims());
    if (count && count != element_count(dims)) return;
    b.set_insertion_before(yield);
    yield.set_operand(index, apply("reshape", {b.wrap(yield.operand(index)), dims}).value());
  });
}

}  // namespace

Expr oriented_factor(const OpView& op, std::string_view name) {
  const std::string flag = strformat("transpose_{}", name);
  const bool is_transposed = op.has(flag) && op.flag(flag) && op[name].rank() > 1;
  return is_transposed ? swap_axes(op[name], -2, -1) : op[name];
}

Expr kept_apart(Expr x) {
  return apply(x.dtype() == DType::Bool ? "logical_or" : "maximum", {x, x});
}

Exprs branch_results_pinned(const OpView& op) {
  ExprBuilder& b = op.builder();
  Operation& choice = op.operation();
  const std::uint32_t first_new_op = choice.program().op_id_limit();
  for (Value* result : choice.results()) {
    if (!result->has_uses() || !has_axes_in_both_branches(*result)) continue;
    const Ints dims = result->dims();
    if (is_static(dims)) {
      if (element_count(dims) > 0) state_yielded_shape(b, choice, result->index(), dims);
      continue;
    }
    b.set_insertion_after(choice);
    const Expr holds = to_scalar(to_index(op.input()));
    const Expr zero = holds * holds - holds;
    Exprs sizes = sizes_of(b.wrap(result));
    Expr& open = sizes[std::ranges::find(dims, kDynamic) - dims.begin()];
    open = open + zero;
    Value* pinned = assume(reshape(b.wrap(result), sizes), dims).value();
    result->replace_uses_if(pinned, [&](const Use& use) { return use.user().id() < first_new_op; });
  }
  b.set_insertion_before(choice);
  return {};
}

bool has_channels_last(const OpView& op) {
  if (!op.has(layout_attribute(op))) return false;
  const std::string& layout = op.text(layout_attribute(op));
  return layout.size() > 2 && layout.ends_with('C');
}

Exprs channels_first(const OpView& op) {
  const Expr x = op.input();
  if (!has_channels_last(op) || x.rank() <= 2) return {};
  const std::string_view name = layout_attribute(op);
  Exprs results =
      op.remake(move_axis(x, -1, 1), {{name, op.text(name) == "NDHWC" ? "NCDHW" : "NCHW"}});
  results[0] = move_axis(results[0], 1, -1);
  return results;
}

Exprs with_scale_and_bias(const OpView& op) {
  if (op.has("scale") && op.has("bias")) return {};
  const Expr x = op["x"];
  const Ints axes = op.has("begin_norm_axis")
                        ? axes_between(x.axis(op.integer("begin_norm_axis")), x.rank())
                        : Ints{has_channels_last(op) ? -1 : 1};
  const auto given_or = [&](std::string_view name, int fill) {
    return op.has(name) ? op[name] : op.builder().full({size_of_axes(x, axes)}, fill, x.dtype());
  };
  return op.remake({{"scale", given_or("scale", 1)}, {"bias", given_or("bias", 0)}});
}

Exprs integers_as_floats(const OpView& op) {
  const OpDef& def = op.def();
  if (!def.has_trait("elementwise") || op.has("dtype") || op.has("condition")) return {};
  const DType dtype = op.result_type().dtype();
  if (!is_float(dtype) || is_float(op.input().dtype()) || is_complex(op.input().dtype())) return {};
  return op.remake(cast(op.input(), dtype));
}

Exprs computed_in(DType dtype, DType narrow, const OpView& op) {
  ExprBuilder& b = op.builder();
  const auto recast = [&](Expr value, DType from, DType to) {
    Exprs tensors = value.has_rank() ? Exprs{value} : b.parts(value);
    for (Expr& x : tensors) {
      if (x.dtype() == from) x = cast(x, to);
    }
    return value.has_rank() ? tensors.front() : b.list(tensors);
  };
  std::vector<Override> widened;
  for (const ValueDef& operand : op.def().operands) {
    if (op.has(operand.name) && !operand.mutable_type)
      widened.emplace_back(operand.name, recast(op[operand.name], narrow, dtype));
  }
  Exprs results = op.remake_as(functional_name(op.operation()), widened);
  for (const Value* old : op.operation().results()) {
    if (!old->has_uses()) continue;
    const auto* list = old->type().get_if<VectorType>();
    const Type declared = list ? list->elements.at(0) : old->type();
    results[old->index()] = recast(results[old->index()], dtype, declared.dtype());
  }
  return results;
}

RewriteTable common_rewrites() {
  RewriteTable all = {
      {"whole_already", whole_already},
      {"nothing_to_reduce", nothing_to_reduce},
      {"empty_sum_as_zeros", empty_sum_as_zeros},
      {"empty_parts_left_out", empty_parts_left_out},
      {"decomposed", decompose},
      {"tile_in_one_rank", tile_in_one_rank},
      {"channels_first", channels_first},
      {"with_scale_and_bias", with_scale_and_bias},
      {"einsum_without_broadcast", einsum_without_broadcast},
      {"pool_without_index", pool_without_index},
  };
  std::ranges::copy(shared_workarounds(), std::back_inserter(all));
  return all;
}

}  // namespace pirkit
