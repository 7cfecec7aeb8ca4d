// Ops on LoD sequences that Paddle 3 has dropped. It still has `sequence_pool`, which can measure a
// LoD, and `lod_reset`, which can set one.

#include "import/legacy/raise/hooks.h"
#include "import/legacy/raise/pieces.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

Value* flat(OpBuilder& b, Value* x) {
  return b.value("reshape", {x}, {{"shape", Ints{-1}}});
}

Value* count_to(OpBuilder& b, Value* end) {
  return b.value("arange", {b.int_array({0}), end, b.int_array({1})}, {{"dtype", DType::I64}});
}

/// [sequences, width]: whether a position lies inside its sequence.
Value* inside(OpBuilder& b, Value* lengths, Value* width) {
  return b.value("less_than",
                 {count_to(b, width), b.value("unsqueeze", {lengths}, {{"axis", Ints{1}}})});
}

Value* repeat_rows(OpBuilder& b, Value* x, Value* counts) {
  return b.value("repeat_interleave_with_tensor_index", {x, counts}, {{"axis", 0}});
}

/// A last dimension of 1 is added to elements that have none.
void sequence_unpad(LegacyOp& op) {
  OpBuilder& b = op.builder();
  Value* x = op.input("X");
  if (x->rank() < 2) refuse("its input has rank {}", x->rank());
  Value* lengths = cast_to(b, flat(b, op.input("Length")), DType::I64);
  Value* places = b.value("nonzero", {inside(b, lengths, sizes_of(b, x, {1}))});
  if (x->rank() == 2) x = b.value("unsqueeze", {x}, {{"axis", Ints{2}}});
  op.set_output("Out", with_lengths(b, b.value("gather_nd", {x, places}), lengths));
}

/// The padding is put in front as row 0, so that one lookup gives every position.
void sequence_pad(LegacyOp& op) {
  OpBuilder& b = op.builder();
  Value* x = op.input("X");
  if (x->rank() < 2) refuse("its input has rank {}", x->rank());
  Value* lengths = lengths_of(b, x);
  const std::int64_t fixed = op.attr("padded_length").as_int();
  Value* width =
      fixed == -1 ? b.value("max", {lengths}, {{"keepdim", true}}) : b.int_array({fixed});

  Value* row_shape = b.combine({b.int_array({1}), sizes_of(b, x, axes_between(1, x->rank()))});
  Value* padding = b.value("expand", {op.input("PadValue"), as_int_vector(b, row_shape)});
  Value* rows = b.value("concat", {b.combine({padding, x})}, {{"axis", 0}});

  Value* is_inside = cast_to(b, inside(b, lengths, width), DType::I64);
  Value* counted = b.value("cumsum", {is_inside}, {{"axis", 1}});
  Value* starts = b.value("cumsum", {lengths}, {{"axis", 0}, {"exclusive", true}});
  Value* numbers = b.value("add", {counted, b.value("unsqueeze", {starts}, {{"axis", Ints{1}}})});
  Value* index =
      b.value("unsqueeze", {b.value("multiply", {numbers, is_inside})}, {{"axis", Ints{2}}});
  op.set_output("Out", b.value("gather_nd", {rows, index}));
  op.set_output("Length", lengths);
}

/// A row and its mirror image have the same sum of indexes as the sequence's first and last rows.
void sequence_reverse(LegacyOp& op) {
  OpBuilder& b = op.builder();
  Value* x = op.input("X");
  Value* lengths = lengths_of(b, x);
  Value* ends = b.value("cumsum", {lengths}, {{"axis", 0}});
  Value* sums =
      b.value("subtract", {b.value("scale", {ends}, {{"scale", 2}, {"bias", -1}}), lengths});
  Value* index =
      b.value("subtract", {repeat_rows(b, sums, lengths), count_to(b, sizes_of(b, x, {0}))});
  op.set_output("Y", with_lod_of(b, b.value("gather", {x, index}), x));
}

void sequence_expand_as(LegacyOp& op) {
  OpBuilder& b = op.builder();
  Value* y = op.input("Y");
  op.set_output("Out", with_lod_of(b, repeat_rows(b, op.input("X"), lengths_of(b, y)), y));
}

void sequence_reshape(LegacyOp& op) {
  OpBuilder& b = op.builder();
  Value* x = op.input("X");
  const std::int64_t width = op.attr("new_dim").as_int();
  if (x->rank() != 2 || width < 1) refuse("it gives rank {} the width {}", x->rank(), width);
  Value* elements = b.value("multiply", {lengths_of(b, x), sizes_of(b, x, {1})});
  Value* lengths = b.value("floor_divide", {elements, b.int_array({width})});
  op.set_output("Out",
                with_lengths(b, b.value("reshape", {x}, {{"shape", Ints{-1, width}}}), lengths));
}

void decode_beams(LegacyOp& /*op*/) {
  refuse("Paddle 3 rejects the tensor arrays that its own op has to read");
}

}  // namespace

HookTable<Raiser> sequence_hooks() {
  return {
      {"decode_beams", decode_beams},         {"sequence_expand_as", sequence_expand_as},
      {"sequence_pad", sequence_pad},         {"sequence_reshape", sequence_reshape},
      {"sequence_reverse", sequence_reverse}, {"sequence_unpad", sequence_unpad},
  };
}

}  // namespace pirkit::legacy
