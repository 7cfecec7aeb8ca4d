// Tensor arrays, of which the legacy format can only read an element, write one, and count them;
// and the branches and loops that OpenVINO would mistake.

#include <algorithm>
#include <array>
#include <cmath>

#include "convert/legacy/lower/forms.h"
#include "passes/control_flow.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

Expr array_index(Expr index) {
  const std::optional<std::int64_t> constant = constant_int(index);
  if (constant) return {index.builder(), index.builder().int_array({*constant})};
  return index.cast(DType::I64).reshape(Ints{1});
}

Expr length_of(OpBuilder& b, Value* array) {
  return {b,
          b.op("array_length", {array}, {}, {b.context().tensor_type(DType::I64, {1})}).result()};
}

Expr index_from_the_front(Expr index, Value* array) {
  const std::optional<std::int64_t> constant = constant_int(index);
  if (constant >= 0) return array_index(index);
  const Expr length = length_of(index.builder(), array);
  return constant ? length + array_index(index) : from_the_front(array_index(index), length);
}

Value* element_of(Value* array, Expr index) {
  OpBuilder& b = index.builder();
  const Type type = b.context().tensor_type(array->dtype(), array->dims());
  return b.op("array_read", {array, index}, {}, {type}).result();
}

/// A new array of `count` elements, each taken from the place that `source_of` gives for it.
Value* selection_of(Value* array, Expr count, FunctionRef<Expr(Expr)> source_of) {
  OpBuilder& b = count.builder();
  Value* empty = b.op("create_array", {}, {{"dtype", array->dtype()}}, {array->type()}).result();
  const Expr zero(b, b.int_array({0}));
  const std::vector<Type> types = {static_cast<Value*>(zero)->type(), array->type()};
  Operation& loop = b.create("pd_op.while", {zero < count, zero, empty}, types, {}, 1);
  loop.body().add_arguments(types);

  OpBuilder inner(loop.body());
  inner.set_location(b.location());
  const Expr index(inner, loop.body().argument(0));
  Value* element = element_of(array, source_of(index));
  Value* longer =
      inner.op("array_write_", {loop.body().argument(1), element, index}, {}, {array->type()})
          .result();
  const Expr next = index + 1.0;
  inner.yield({next < count, next, longer});
  return loop.result(1);
}

Values index_as_int64_vector(OpBuilder& b, Operation& op) {
  std::vector<Value*> operands = op.operands().to_vector();
  if (operands.back()->dtype() == DType::I64 && operands.back()->rank() == 1) return {};
  operands.back() = array_index(Expr(b, operands.back()));
  return {b.op(op.name(), operands, {}, types_of(op.results())).result()};
}

Values slice_as_read(OpBuilder& b, Operation& op) {
  const Expr index = number_of(b, op.operand(1));
  return {element_of(op.operand(0), index_from_the_front(index, op.operand(0)))};
}

Values slice_as_loop(OpBuilder& b, Operation& op) {
  Value* array = op.operand(0);
  const auto bound = [&](std::size_t operand) {
    const Expr index = index_from_the_front(number_of(b, op.operand(operand)), array);
    return minimum(maximum(index, index.constant(0)), length_of(b, array));
  };
  const Expr start = bound(1);
  return {selection_of(array, bound(2) - start, [&](Expr index) { return index + start; })};
}

Values pop_as_loop(OpBuilder& b, Operation& op) {
  Value* array = op.operand(0);
  const Expr gap = index_from_the_front(size_literal(b, op.attr("index").as_int()), array);
  Value* popped = element_of(array, gap);
  const auto skipping_gap = [&](Expr index) {
    return index + index.with("greater_equal", {gap}).cast(DType::I64);
  };
  return {selection_of(array, length_of(b, array) - 1.0, skipping_gap), popped};
}

/// OpenVINO concatenates the elements even if it is to stack them.
Values stack_as_reshaped_concat(OpBuilder& b, Operation& op) {
  if (!op.attr("use_stack").as_bool()) return {};
  const Ints& element = op.operand(0)->dims();
  if (element.empty() || !is_static(element))
    refuse("OpenVINO stacks only elements of a static shape");
  Ints joined = element;
  joined[0] = kDynamic;
  const std::vector<Type> types = {b.context().tensor_type(op.result()->dtype(), joined),
                                   op.result(1)->type()};
  const Expr all(
      b, b.op(op.name(), op.operands(), {{"axis", 0}, {"use_stack", false}}, types).result());
  Ints stacked = element;
  stacked.insert(stacked.begin(), kDynamic);
  return {all.reshape(stacked).move_axis(0, op.attr("axis").as_int())};
}

/// OpenVINO takes every write for an append.
Values appending_only(OpBuilder&, Operation& op) {
  const Operation* length = defined_by(op.operand(2), "pd_op.array_length");
  if (!length || length->operand(0) != op.operand(0))
    refuse("OpenVINO can only append to an array");
  return {};
}

bool is_empty(Type type) {
  return element_count(type.dims()) == 0;
}

/// Makes the sizes of what a branch yields depend on the condition, so that none of them is static.
void hide_yielded_sizes(Operation& op, std::size_t region, std::size_t index) {
  Operation& yield = *yield_of(op.body(region));
  OpBuilder b(yield);
  const Expr holds = Expr(b, op.operand(0)).cast(DType::I32).reshape(Ints{});
  const Expr one = region == 0 ? holds : 1.0 - holds;
  const Expr x(b, yield.operand(index));
  std::vector<Expr> sizes = x.sizes();
  for (Expr& size : sizes) {
    size = size * one;
  }
  yield.set_operand(index, x.reshape(sizes));
}

/// OpenVINO chooses only between shapes that may be equal.
Values branches_of_one_shape(OpBuilder&, Operation& op) {
  for (const Value* result : op.results()) {
    const Type first = yield_of(op.body(0))->operand(result->index())->type();
    const Type second = yield_of(op.body(1))->operand(result->index())->type();
    if (!first.is<TensorType>() || first == second) continue;
    if (first.rank() != second.rank()) {
      if (is_empty(first) || is_empty(second)) continue;
      refuse("OpenVINO cannot choose between {} and {}", to_string(first), to_string(second));
    }
    const auto may_agree = [](std::int64_t left, std::int64_t right) {
      return left == right || left == kDynamic || right == kDynamic;
    };
    if (std::ranges::equal(first.dims(), second.dims(), may_agree)) continue;
    hide_yielded_sizes(op, 0, result->index());
    hide_yielded_sizes(op, 1, result->index());
  }
  return {};
}

/// Paddle-Lite empties the array that it joins.
Values joining_a_copy(OpBuilder& b, Operation& op) {
  Value* array = op.operand(0);
  const Operation* source = array->defining_op();
  const bool is_last_use = array->sole_user() && source && source->block() == op.block();
  if (!is_last_use) op.set_operand(0, b.op("assign_array", {array}, {}, {array->type()}).result());
  return {};
}

/// After a loop that makes no trip, OpenVINO has lost each value that the body does not read.
Values unread_values_kept(OpBuilder& b, Operation& op) {
  b.set_insertion_after(op);
  for (std::size_t i = 0; i < op.num_results(); ++i) {
    const LoopValue carried = loop_value(op, i);
    const Type type = carried.result->type();
    if (carried.argument->has_uses() || !carried.result->has_uses() || !type.is<TensorType>())
      continue;
    Operation& choice = b.create("pd_op.if", {op.operand(0)}, {type}, {}, 2);
    carried.result->replace_all_uses_with(choice.result());
    OpBuilder(choice.body(0)).yield({carried.result});
    OpBuilder(choice.body(1)).yield({carried.initial});
  }
  return {};
}

/// Paddle 2.6 leaves the sizes of the joined elements unwritten.
Values joined_sizes_by_a_loop(OpBuilder& b, Operation& op) {
  if (!op.result(1)->has_uses()) return {};
  const OpDef* ragged = OpRegistry::of(b.context()).find("pirkit.ragged_array_to_tensor");
  return find_decomposition(*ragged)(b, op);
}

/// At a negative axis, Paddle 2.6 hangs and Paddle-Lite overruns its memory.
Values joined_axis_from_the_front(OpBuilder& b, Operation& op) {
  const std::int64_t axis = normalize_axis(op.attr("axis").as_int(), op.result()->rank());
  op.set_attr("axis", b.context().attribute(static_cast<std::int32_t>(axis)));
  return {};
}

}  // namespace

HookTable<Rewrite> array_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"index_as_int64_vector", index_as_int64_vector},
      {"slice_as_read", slice_as_read},
      {"slice_as_loop", slice_as_loop},
      {"pop_as_loop", pop_as_loop},
      {"stack_as_reshaped_concat", stack_as_reshaped_concat},
      {"appending_only", appending_only},
      {"branches_of_one_shape", branches_of_one_shape},
      {"joining_a_copy", joining_a_copy},
      {"unread_values_kept", unread_values_kept},
      {"joined_sizes_by_a_loop", joined_sizes_by_a_loop},
      {"joined_axis_from_the_front", joined_axis_from_the_front},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
