// Tensor arrays, as sequences.

#include <array>

#include "convert/onnx/hooks.h"
#include "pirkit/ops/access.h"

namespace pirkit::onnx {
namespace {

/// How many edits of a sequence `known_length` looks back over, which keeps an export linear.
constexpr int kCountedEdits = 256;

/// The length of a sequence that has not been through a branch or a loop.
std::optional<std::int64_t> known_length(Term sequence) {
  std::int64_t length = 0;
  const Operation* edit = sequence.value()->defining_op();
  for (int i = 0; edit && i < kCountedEdits; ++i) {
    if (edit->is("onnx.SequenceEmpty")) return length;
    if (edit->is("onnx.SequenceInsert")) {
      ++length;
    } else if (edit->is("onnx.SequenceErase")) {
      --length;
    } else {
      break;
    }
    edit = edit->operand(0)->defining_op();
  }
  return std::nullopt;
}

Term length(Term sequence) {
  const std::optional<std::int64_t> known = known_length(sequence);
  return known ? sequence.graph().constant(*known, DType::I64) : length_of(sequence);
}

/// Appends `element(0)`, ..., `element(count - 1)`.
Term extended(Term sequence, Term count, FunctionRef<Term(Term)> element) {
  if (count.integer() == 0) return sequence;
  const auto trip = [&](Term number, const Terms& carried) {
    return Trip{{append(carried[0], element(number))}};
  };
  return sequence.graph().loop(count, Term(), {sequence}, trip)[0];
}

/// As in Python, a negative bound counts from the end, and none lies outside.
Term slice_bound(Term bounds, Term size) {
  const Term bound = to_scalar(narrow(bounds, 0, 0, 1));
  return where(bound < 0, maximum(bound + size, 0), minimum(bound, size));
}

Results lower_create_array(Graph& g, const SourceOp& op) {
  // An array that nothing is written to has no dtype, and any will do.
  const DType dtype = op.result_type().dtype();
  return {g.empty_sequence(dtype == DType::Undefined ? DType::F32 : dtype)};
}

Results lower_array_length(Graph&, const SourceOp& op) {
  return {unsqueeze(length(op["x"]), {0})};
}

Results lower_array_read(Graph&, const SourceOp& op) {
  return {element_at(op["array"], op.scalar("i", DType::I64))};
}

bool writes_at_end(const Operation& write) {
  const Operation* measure = defined_by(operand(write, "i"), "pd_op.array_length");
  return measure && measure->operand(0) == operand(write, "array");
}

Results lower_array_write(Graph& g, const SourceOp& op) {
  const Term array = op["array"];
  const Term x = op["x"];
  if (writes_at_end(op.operation())) return {append(array, x)};

  const Term position = op.scalar("i", DType::I64);
  const Term size = length(array);
  if (position.integer() && position.integer() == size.integer()) return {append(array, x)};

  // A write past the end grows the array. Paddle cannot read the gap, so it may hold anything.
  const Term grown = extended(array, maximum(position + 1 - size, 0), [&](Term) { return x; });
  return {g.op("SequenceInsert", {g.op("SequenceErase", {grown, position}), x, position})};
}

Results lower_array_pop(Graph& g, const SourceOp& op) {
  const Term position = g.constant(op.integer("index"), DType::I64);
  return {g.op("SequenceErase", {op["array"], position}), element_at(op["array"], position)};
}

Results lower_array_to_tensor(Graph& g, const SourceOp& op) {
  const Term array = op["x"];
  const std::int64_t axis = op.integer("axis");
  const std::int64_t new_axis = op.flag("use_stack") ? 1 : 0;
  const Term out = g.op("ConcatFromSequence", {array}, {{"axis", axis}, {"new_axis", new_axis}});
  if (!op.is_used("out_index")) return {out};

  const auto measure = [&](Term position, const Terms&) {
    const Term sizes = assume(g.op("Shape", {element_at(array, position)}), {kDynamic});
    return Trip{.next = {}, .stacked = {cast(gather(sizes, axis), DType::I32)}};
  };
  return {out, g.loop(length(array), Term(), {}, measure)[0]};
}

Results lower_slice_array(Graph& g, const SourceOp& op) {
  const Term array = op["input"];
  const Term size = length(array);
  const Term start = slice_bound(op.int_list("starts"), size);
  const Term end = slice_bound(op.int_list("ends"), size);
  return {extended(g.empty_sequence(array.dtype()), maximum(end - start, 0),
                   [&](Term offset) { return element_at(array, start + offset); })};
}

Results lower_slice_array_dense(Graph&, const SourceOp& op) {
  return {element_at(op["input"], to_scalar(narrow(op.int_list("starts"), 0, 0, 1)))};
}

}  // namespace

HookTable<Lowering> arrays_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"create_array", lower_create_array},
      {"array_length", lower_array_length},
      {"array_read", lower_array_read},
      {"array_write", lower_array_write},
      {"array_pop", lower_array_pop},
      {"array_to_tensor", lower_array_to_tensor},
      {"slice_array", lower_slice_array},
      {"slice_array_dense", lower_slice_array_dense},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
