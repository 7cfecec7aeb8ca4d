// Ops on LoD sequences that Paddle 3 has dropped. It still has `sequence_pool`, which can measure a
// LoD, and `lod_reset`, which can set one.

#include "import/legacy/raise/hooks.h"
#include "import/legacy/raise/pieces.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// [sequences, width]: whether a position lies inside its sequence.
Expr inside(Expr lengths, const Input& width) {
  ExprBuilder& b = lengths.builder();
  return b.range(0, b.constant(width, DType::I64)) < unsqueeze(lengths, {1});
}

Expr repeat_rows(Expr x, Expr counts) {
  return apply("repeat_interleave_with_tensor_index", {x, counts}, {{"axis", 0}});
}

/// A last dimension of 1 is added to elements that have none.
void sequence_unpad(LegacyOp& op) {
  const Expr x = op["X"];
  if (x.rank() < 2) refuse("its input has rank {}", x.rank());
  const Expr lengths = cast(reshape(op["Length"], {-1}), DType::I64);
  const Expr places = apply("nonzero", inside(lengths, sizes_along(x, {1})));
  const Expr rows = apply("gather_nd", {x.rank() == 2 ? unsqueeze(x, {2}) : x, places});
  op.set_output("Out", with_lengths(rows, lengths));
}

/// The padding is put in front as row 0, so that one lookup gives every position.
void sequence_pad(LegacyOp& op) {
  const Expr x = op["X"];
  if (x.rank() < 2) refuse("its input has rank {}", x.rank());
  const Expr lengths = lengths_of(x);
  const std::int64_t fixed = op.attr("padded_length").as_int();
  const Expr padding = expand(op["PadValue"], {1, sizes_along(x, axes_between(1, x.rank()))});
  const Expr is_inside =
      cast(inside(lengths, fixed == -1 ? Input(reduce_max(lengths, {0})) : fixed), DType::I64);
  const Expr numbers = cumsum(is_inside, 1) + unsqueeze(cumsum(lengths, 0) - lengths, {1});
  op.set_output("Out",
                apply("gather_nd", {concat({padding, x}, 0), unsqueeze(numbers * is_inside, {2})}));
  op.set_output("Length", lengths);
}

/// A row and its mirror image have the same sum of indexes as the sequence's first and last rows.
void sequence_reverse(LegacyOp& op) {
  const Expr x = op["X"];
  const Expr lengths = lengths_of(x);
  const Expr sums = repeat_rows(cumsum(lengths, 0) * 2 - 1 - lengths, lengths);
  op.set_output("Y", with_lod_of(gather(x, sums - x.builder().range(0, sizes_along(x, {0}))), x));
}

void sequence_expand_as(LegacyOp& op) {
  op.set_output("Out", with_lod_of(repeat_rows(op["X"], lengths_of(op["Y"])), op["Y"]));
}

void sequence_reshape(LegacyOp& op) {
  const Expr x = op["X"];
  const std::int64_t width = op.attr("new_dim").as_int();
  if (x.rank() != 2 || width < 1) refuse("it gives rank {} the width {}", x.rank(), width);
  const Expr lengths = floor_div(lengths_of(x) * sizes_along(x, {1}), width);
  op.set_output("Out", with_lengths(reshape(x, {-1, width}), lengths));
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
