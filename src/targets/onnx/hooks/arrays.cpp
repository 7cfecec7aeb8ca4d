// Tensor arrays, as sequences.

#include <algorithm>

#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "targets/onnx/hooks.h"

namespace pirkit::onnx {
namespace {

/// How many edits of a sequence `known_length` looks back over, which keeps an export linear.
constexpr int kCountedEdits = 256;

/// Whether an `array_write_` appends.
bool writes_at_end(const Operation& write) {
  const Operation* measure = defined_by(operand(write, "i"), "pd_op.array_length");
  return measure && measure->operand(0) == operand(write, "array");
}

/// The length of a sequence that has not been through a branch or a loop.
std::optional<std::int64_t> known_length(const Value* array, int depth = 0) {
  const Operation* edit = array->defining_op();
  if (edit && edit->is("pd_op.create_array")) return 0;
  const bool is_write = edit && edit->is("pd_op.array_write_");
  if (depth == kCountedEdits || (!is_write && !defined_by(array, "pd_op.array_pop")))
    return std::nullopt;
  const std::optional<std::int64_t> before = known_length(edit->operand(0), depth + 1);
  if (!before) return std::nullopt;
  if (!is_write) return *before - 1;
  const std::optional<std::int64_t> position =
      writes_at_end(*edit) ? before : constant_int(operand(*edit, "i"));
  return position && *position < kEnd ? std::optional(std::max(*before, *position + 1))
                                      : std::nullopt;
}

Expr length(Graph& g, Expr array) {
  const std::optional<std::int64_t> known = known_length(array.value());
  return known ? array.builder().index(*known) : assume(g.node("SequenceLength", {array}), {});
}

Exprs lower_create_array(Graph& g, const OpView& op) {
  // An array that nothing is written to has no dtype, and any will do.
  const DType dtype = op.result_type().dtype();
  return {g.node("SequenceEmpty", {}, {{"dtype", dtype == DType::Undefined ? DType::F32 : dtype}})};
}

Exprs lower_array_length(Graph& g, const OpView& op) {
  return {unsqueeze(length(g, op["x"]), {0})};
}

Exprs lower_array_write(Graph& g, const OpView& op) {
  const Expr array = op["array"];
  const Expr x = op["x"];
  const Expr position = op.index("i");
  const Expr size = length(g, array);
  if (writes_at_end(op.operation()) ||
      (position.integer() && position.integer() == size.integer())) {
    return {g.node("SequenceInsert", {array, x})};
  }
  // A write past the end grows the array. Paddle cannot read the gap, so it may hold anything.
  const Expr missing = maximum(position + 1 - size, 0);
  const auto grow = [&](Expr, const Exprs& carried) { return Trip{{append(carried[0], x)}}; };
  const Expr grown =
      missing.integer() == 0 ? array : op.builder().loop(missing, Expr(), {array}, grow)[0];
  return {g.node("SequenceInsert", {g.node("SequenceErase", {grown, position}), x, position})};
}

Exprs lower_array_pop(Graph& g, const OpView& op) {
  const Expr position = op.index("index");
  return {g.node("SequenceErase", {op["array"], position}),
          g.node("SequenceAt", {op["array"], position})};
}

Exprs lower_array_to_tensor(Graph& g, const OpView& op) {
  const Expr array = op["x"];
  if (scanned_element(*array.value())) return {};  // The loop will take its place.
  const std::int64_t axis = op.integer("axis");
  const Expr out = g.node("ConcatFromSequence", {array},
                          {{"axis", axis}, {"new_axis", op.integer("use_stack")}});
  if (!op.is_used("out_index")) return {out};
  const auto measure = [&](Expr position, const Exprs&) {
    const Expr sizes = g.node("Shape", {g.node("SequenceAt", {array, position})});
    return Trip{.stacked = {cast(assume(g.node("Gather", {sizes, axis}), {}), DType::I32)}};
  };
  return {out, op.builder().loop(length(g, array), Expr(), {}, measure)[0]};
}

}  // namespace

Value* scanned_element(const Value& result) {
  const Operation* loop = defined_by(&result, "pd_op.while");
  const Operation* join = result.sole_user();
  if (!loop || !join || !join->is("pd_op.array_to_tensor") || join->result(1)->has_uses())
    return nullptr;
  if (join->attr("use_stack").as_bool() || join->attr("axis").as_int() != 0) return nullptr;

  const std::size_t place = result.index() + 1;  // After the condition.
  const Value* next = loop->body().last_op()->operand(place);
  const Operation* write = next ? next->defining_op() : nullptr;
  const Value* array = loop->body().argument(result.index());
  if (!defined_by(loop->operand(place), "pd_op.create_array") || !write ||
      !write->is("pd_op.array_write_") || write->operand(0) != array || !writes_at_end(*write)) {
    return nullptr;
  }
  const bool is_only_appended_to = next->sole_user() && operand(*write, "i")->sole_user() &&
                                   std::distance(array->uses().begin(), UseRange::end()) == 2;
  Value* element = operand(*write, "x");
  return is_only_appended_to && element->rank() > 0 && element->dims().front() == 1 ? element
                                                                                    : nullptr;
}

HookTable<Lowering> arrays_lowerings() {
  return {
      {"create_array", lower_create_array},       {"array_length", lower_array_length},
      {"array_write", lower_array_write},         {"array_pop", lower_array_pop},
      {"array_to_tensor", lower_array_to_tensor},
  };
}

}  // namespace pirkit::onnx
