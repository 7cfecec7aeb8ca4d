// Arithmetic and changes of shape that go wrong in the predictor.

#include <algorithm>
#include <numeric>

#include "decompose/forms.h"
#include "decompose/math/complex.h"
#include "passes/isolate_storage.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/registry.h"
#include "targets/predictor/workarounds.h"

namespace pirkit::predictor {
namespace {

bool is_f32(const Value* value) {
  return value->type().is<TensorType>() && value->dtype() == DType::F32;
}

bool takes_f32(const OpView& op) {
  return is_f32(op.input().value());
}

/// The predictor fuses a change of shape into a transpose before it, and an `unsqueeze` also into a
/// product or its activation. It declares the fused op with the old shape, which a list or a region
/// that takes the result rejects. There is no fusion unless the shape is a literal.
Exprs unfused_change_of_shape(const OpView& op) {
  const Operation& change = op.operation();
  const Operation* before = change.operand(0)->defining_op();
  const bool may_fuse =
      before && (before->is("pd_op.transpose") || (op.is("unsqueeze") && runs_in_onednn(*before)));
  if (!may_fuse || !defined_by(change.operand(1), "pd_op.full_int_array")) return {};
  const auto is_plain = [](const Use& use) {
    return use.user().dialect() == "pd_op" && use.user().num_regions() == 0;
  };
  if (!std::all_of(change.result()->uses().begin(), UseRange::end(), is_plain))
    copy_operand(op.operation(), 1);
  return {};
}

/// Paddle 2 puts such a scale before each output, and oneDNN's fails on an empty tensor.
Exprs idle_scale_as_copy(const OpView& op) {
  const bool is_idle = op["scale"].real() == 1 && op.real("bias") == 0;
  return is_idle && takes_f32(op) ? Exprs{apply("assign", op["x"])} : Exprs();
}

/// A fusion reads the bias as an f32, whatever its width. The kernel rounds it to one anyway.
Exprs with_f32_bias(const OpView& op) {
  if (takes_f32(op))
    op.operation().set_attr("bias",
                            op.builder().context().attribute(static_cast<float>(op.real("bias"))));
  return {};
}

/// oneDNN ignores the dtype that is asked for.
Exprs cast_before_summing(const OpView& op) {
  return takes_f32(op) && !is_f32(op.operation().result())
             ? op.remake(cast(op["x"], op.result_type().dtype()))
             : Exprs();
}

/// oneDNN cannot flatten a tensor of rank 0.
Exprs scalar_unsqueezed(const OpView& op) {
  return takes_f32(op) && op["x"].rank() == 0 ? Exprs{at_least_1d(op["x"])} : Exprs();
}

/// Paddle does not transpose a vector, and oneDNN fails if it is asked to.
Exprs vector_untransposed(const OpView& op) {
  if (takes_f32(op) && op["x"].rank() == 1) op.set({"transpose_x", false});
  if (takes_f32(op) && op["y"].rank() == 1) op.set({"transpose_y", false});
  return {};
}

/// oneDNN leaves the result unset where a transposed factor has an inner size of 1.
Exprs factors_untransposed(const OpView& op) {
  const Expr x = op["x"];
  const Expr y = op["y"];
  const bool transposes_x = op.flag("transpose_x");
  const bool transposes_y = op.flag("transpose_y");
  if (!takes_f32(op) || x.rank() < 2 || y.rank() < 2 || !(transposes_x || transposes_y)) return {};
  const std::int64_t inner =
      std::max(x.size(transposes_x ? -2 : -1), y.size(transposes_y ? -1 : -2));
  if (inner != 1 && inner != kDynamic) return {};
  const Expr left = oriented_factor(op, "x");
  const Expr right = oriented_factor(op, "y");
  if (inner == 1) return {left * right};
  // The copies keep the predictor from putting the transposes back into the product.
  return {
      matmul(transposes_x ? apply("assign", left) : x, transposes_y ? apply("assign", right) : y)};
}

/// Whether `result` has more axes than `operand`, or may be larger along one of size 1.
bool grows(const Value& operand, const Value& result) {
  if (operand.rank() != result.rank()) return true;
  const auto keeps = [](std::int64_t from, std::int64_t to) { return from != 1 || to == 1; };
  return !std::ranges::equal(operand.dims(), result.dims(), keeps);
}

/// The predictor fuses a sum into the layer before it, and gives it the shape of that layer.
Exprs unfused_from_smaller_layer(const OpView& op) {
  for (const std::size_t i : {0, 1}) {
    const Value* term = op.operation().operand(i);
    if (!is_f32(term) || !term->defining_op() || !runs_in_onednn(*term->defining_op())) continue;
    if (definition(*term->defining_op())->find_clause("linear") &&
        grows(*term, *op.operation().result()))
      copy_operand(op.operation(), i);
  }
  return {};
}

/// The predictor takes any vector that is added to a convolution for a bias of its channels.
Exprs unfused_from_vector(const OpView& op) {
  for (const std::size_t i : {0, 1}) {
    const Value* term = op.operation().operand(i);
    const Value* other = op.operation().operand(1 - i);
    const bool is_convolved =
        is_f32(term) && producer_with(op.builder().wrap(op.operation().operand(i)), "convolution");
    if (is_convolved && is_f32(other) && other->rank() == 1) copy_operand(op.operation(), i);
  }
  return {};
}

/// The predictor fuses a product and a sum into a layer that remembers where its weight is. A
/// weight that a loop makes is gone by the next trip.
Exprs unfused_from_passing_weight(const OpView& op) {
  for (const std::size_t i : {0, 1}) {
    const Operation* product = defined_by(op.operation().operand(i), "pd_op.matmul");
    const Value* weight = product ? operand(*product, "y") : nullptr;
    if (weight && is_f32(weight) && weight->rank() == 2 && weight->block()->parent_op())
      copy_operand(op.operation(), i);
  }
  return {};
}

/// oneDNN broadcasts only the second operand, and the predictor swaps the two to suit it.
Exprs dividend_expanded(const OpView& op) {
  const Expr x = op["x"];
  const Expr y = op["y"];
  if (!is_f32(x.value()) || !is_f32(y.value()) || producer(x, {"expand"})) return {};
  const auto is_broadcast = [&](std::int64_t axis) {
    return (-axis > x.rank() || x.size(axis) == 1) && y.size(axis) != 1;
  };
  if (std::ranges::none_of(axes_between(-y.rank(), 0), is_broadcast)) return {};
  op.set({"x", broadcast(x, sizes_of(y))});
  return {};
}

/// oneDNN lays the result out as one of the operands, even if it is larger than both.
Exprs one_operand_in_full_size(const OpView& op) {
  const Expr x = op["x"];
  const Expr y = op["y"];
  const Value& result = *op.operation().result();
  if (!is_f32(&result)) return {};
  if (grows(*x.value(), result) && grows(*y.value(), result))
    op.set({"x", broadcast(x, sizes_of(y))});
  return {};
}

Exprs index_of_f32_from_the_front(const OpView& op) {
  if (!takes_f32(op)) return {};
  return op.known_ints("starts") ? last_index_to_the_end(op) : computed_index_from_the_front(op);
}

/// oneDNN's slice gives shape [1] for rank 0.
Exprs lone_element_by_gather(const OpView& op) {
  if (!takes_f32(op) || op.result_type().rank() != 0) return {};
  const Expr kept = flatten(op.remake({{"decrease_axis", Ints{}}}).front());
  return {apply("gather", {kept, 0})};
}

/// Whether the bounds select nothing, or may start before an axis of this size does.
bool are_irregular(std::int64_t start, std::int64_t end, std::int64_t size) {
  const bool runs_backwards = (start < 0) == (end < 0) && start >= end;
  return runs_backwards || start < -std::max<std::int64_t>(size, 1);
}

/// oneDNN stops at such a slice. It has no `strided_slice`.
Exprs irregular_slice_as_strided(const OpView& op) {
  const std::optional<Ints> starts = op.known_ints("starts");
  const std::optional<Ints> ends = op.known_ints("ends");
  const Ints axes = op.ints("axes");
  if (!takes_f32(op) || !starts || !ends || starts->size() != axes.size() ||
      ends->size() != axes.size())
    return {};
  bool is_irregular = has_empty_axis(op.result_type().dims());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    is_irregular |= are_irregular((*starts)[i], (*ends)[i], op.input().size(axes[i]));
  }
  if (!is_irregular || !op.ints("decrease_axis").empty()) return {};
  return op.remake_as("strided_slice", {{"x", op.input()}, {"strides", Ints(axes.size(), 1)}});
}

/// oneDNN's product of two vectors gives shape [1] for rank 0.
Exprs vectors_as_dot(const OpView& op) {
  return takes_f32(op) && op.result_type().rank() == 0 ? op.remake_as("dot") : Exprs();
}

/// oneDNN takes a size of -1 as it stands, and misplaces the parts after it.
Exprs with_every_section(const OpView& op) {
  if (takes_f32(op) && !op.known_ints("sections")) return decompose(op);
  const Ints sections = op.known_ints("sections").value_or(Ints());
  const auto open = std::ranges::find(sections, -1);
  if (!op.known_ints("axis") || open == sections.end() || open + 1 == sections.end()) return {};
  // The sum starts at 1 to cancel the -1.
  const Expr rest = dim(op["x"], op.integer("axis")) -
                    std::accumulate(sections.begin(), sections.end(), std::int64_t{1});
  op.set({"sections", op.builder().int_array(
                          {Ints(sections.begin(), open), rest, Ints(open + 1, sections.end())})});
  return {};
}

/// oneDNN's pad reads its widths as those of `pad3d`, and its `round` takes halves to even.
Exprs decomposed_for_f32(const OpView& op) {
  return takes_f32(op) ? decompose(op) : Exprs();
}

/// The predictor ends the process at the `abs` of a complex tensor.
Exprs magnitude_from_parts(const OpView& op) {
  return is_on_complex(op.operation()) ? decompose(op) : Exprs();
}

}  // namespace

RewriteTable tensor_workarounds() {
  return {
      {"unfused_change_of_shape", unfused_change_of_shape},
      {"idle_scale_as_copy", idle_scale_as_copy},
      {"with_f32_bias", with_f32_bias},
      {"cast_before_summing", cast_before_summing},
      {"scalar_unsqueezed", scalar_unsqueezed},
      {"factors_untransposed", factors_untransposed},
      {"unfused_from_smaller_layer", unfused_from_smaller_layer},
      {"vector_untransposed", vector_untransposed},
      {"unfused_from_vector", unfused_from_vector},
      {"unfused_from_passing_weight", unfused_from_passing_weight},
      {"dividend_expanded", dividend_expanded},
      {"one_operand_in_full_size", one_operand_in_full_size},
      {"index_of_f32_from_the_front", index_of_f32_from_the_front},
      {"lone_element_by_gather", lone_element_by_gather},
      {"irregular_slice_as_strided", irregular_slice_as_strided},
      {"vectors_as_dot", vectors_as_dot},
      {"with_every_section", with_every_section},
      {"decomposed_for_f32", decomposed_for_f32},
      {"magnitude_from_parts", magnitude_from_parts},
  };
}

}  // namespace pirkit::predictor
