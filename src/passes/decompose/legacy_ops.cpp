// Ops of Paddle 2 whose namesakes in Paddle 3 compute something else.

#include <array>

#include "passes/decompose/decompose.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// Paddle ignores the zero point.
std::vector<Value*> dequantize_linear(OpBuilder& b, Operation& op) {
  Value* x = operand(op, "x");
  Value* scale = operand(op, "scale");
  if (op.attr("only_observer").as_bool()) return {b.value("assign", {x})};
  if (!scale) refuse("it has no scale");
  const std::int64_t axis = op.attr("quant_axis").as_int();
  if (axis >= x->rank()) refuse("axis {} is outside rank {}", axis, x->rank());
  Ints dims(axis < 0 ? 0 : x->rank() - axis, 1);
  if (!dims.empty()) dims[0] = -1;
  Value* factor = b.value("reshape", {scale}, {{"shape", dims}});
  Value* product = b.value("multiply", {cast_to(b, x, scale->dtype()), factor});
  return {b.value("divide", {product, b.scalar(scale->dtype(), op.attr("qmax"))})};
}

/// A loop that appends one element after another, and their sizes if those are wanted too.
std::vector<Value*> concatenate_in_a_loop(OpBuilder& b, Operation& op) {
  Value* array = operand(op, "x");
  if (op.attr("use_stack").as_bool()) refuse("it stacks");
  const std::int64_t axis = normalize_axis(op.attr("axis").as_int(), array->rank());
  const auto parts_at = [&](OpBuilder& at, Value* index) {
    std::vector<Value*> parts = {at.value("array_read", {array, index})};
    if (result(op, "out_index")->has_uses()) {
      parts.push_back(cast_to(at, size_of_axes(at, parts[0], {axis}), DType::I32));
    }
    return parts;
  };

  Value* length = b.value("array_length", {array});
  Value* second = b.full(DType::I64, {1}, 1);
  std::vector<Value*> operands = {b.value("less_than", {second, length}),
                                  b.full(DType::I64, {1}, 1)};
  std::vector<Type> types = {second->type()};
  for (Value* first : parts_at(b, b.full(DType::I64, {1}, 0))) {
    Ints dims = first->dims();
    if (dims.empty()) refuse("its elements have rank 0");
    dims[types.size() == 1 ? axis : 0] = kDynamic;
    operands.push_back(first);
    types.push_back(b.context().tensor_type(first->dtype(), dims));
  }
  Operation& loop = b.create("pd_op.while", operands, types, {}, 1);
  loop.body().add_arguments(types);

  OpBuilder body = b;
  body.set_insertion_at_end(loop.body());
  const ValueRange carried = loop.body().arguments();
  Value* next = body.value("scale", {carried[0]}, {{"bias", 1}});
  std::vector<Value*> yielded = {body.value("less_than", {next, length}), next};
  for (Value* part : parts_at(body, carried[0])) {
    const std::size_t index = yielded.size() - 1;
    Value* both = body.combine({carried[index], part});
    yielded.push_back(body.value("concat", {both}, {{"axis", index == 1 ? axis : 0}}));
  }
  body.yield(yielded);
  return {loop.results().begin() + 1, loop.results().end()};
}

}  // namespace

HookTable<Decomposition> legacy_op_decompositions() {
  static constexpr auto kHooks = std::to_array<Hook<Decomposition>>({
      {"concatenate_in_a_loop", concatenate_in_a_loop},
      {"dequantize_linear", dequantize_linear},
  });
  return kHooks;
}

}  // namespace pirkit
