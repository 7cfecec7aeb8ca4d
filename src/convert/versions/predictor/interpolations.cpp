// oneDNN takes the samples of a bilinear or nearest interpolation at the centres of the elements,
// whatever the op says. Paddle 3.3 cannot even start its kernel.

#include <array>

#include "convert/versions/interpolation.h"
#include "convert/versions/predictor/workarounds.h"
#include "passes/decompose/interpolation.h"
#include "support/format.h"

namespace pirkit::versions {
namespace {

using namespace interpolation;

/// Paddle 3.3 derives other sizes from a scale than the forms below do.
void keep_newest_sizes(Operation& op) {
  constexpr int kFirstWithF64Scales = 4;
  if (op.program().header().version >= kFirstWithF64Scales) {
    spell_out_interpolated_sizes(op, Side::Newer);
  }
}

bool is_plain_enlargement(const Operation& op) {
  return enlarges_by_whole_factors(op) && !op.attr("align_corners").as_bool() &&
         spatial_rank(op) == 2 && !op.attr("data_format").as_string().ends_with('C');
}

Values nearest_as_gathers(OpBuilder& b, Operation& op) {
  keep_newest_sizes(op);
  return {as_gathers(b, op, Division::Exact)};
}

Values uneven_nearest_as_gathers(OpBuilder& b, Operation& op) {
  return is_plain_enlargement(op) ? Values() : nearest_as_gathers(b, op);
}

/// A vector of `values` for height and width, with a 1 for the depth before them.
Value* with_depth_of_one(Expr values) {
  const Expr pair = values.reshape(Ints{-1}).expand({size_literal(values.builder(), 2)});
  const Expr one(values.builder(), values.builder().full(values.dtype(), {1}, 1));
  return concat({one, pair}, 0);
}

/// The predictor leaves the trilinear kernel to Paddle.
Values bilinear_as_trilinear(OpBuilder& b, Operation& op) {
  if (spatial_rank(op) != 2) refuse("it needs a tensor of rank 4");
  keep_newest_sizes(op);
  Values operands = op.operands().to_vector();
  operands[kInput] = Expr(b, operands[kInput]).unsqueeze({2});
  for (const Operand index : {kOutSize, kScaleTensor}) {
    if (operands[index]) operands[index] = with_depth_of_one(Expr(b, operands[index]));
  }
  if (operands[kSizeList]) {
    Values sizes = b.split(operands[kSizeList]);
    sizes.insert(sizes.begin(), b.full(DType::I32, {1}, 1));
    operands[kSizeList] = b.combine(sizes);
  }
  std::vector<double> factors = op.attr("scale").as_doubles();
  if (!factors.empty()) factors.insert(factors.begin(), factors.front() > 0 ? 1 : factors.front());
  Operation& volume = b.op("trilinear_interp", operands,
                           {{"data_format", "NCHW"},  // Paddle's name for it at any rank.
                            {"out_d", 1},
                            {"out_h", op.attr("out_h")},
                            {"out_w", op.attr("out_w")},
                            {"scale", factors},
                            {"interp_method", "trilinear"},
                            {"align_corners", op.attr("align_corners")},
                            {"align_mode", op.attr("align_mode")}});
  // For a size of 1, the bilinear kernel of every release samples as the older trilinear one does.
  bridge_interpolation(volume, Side::Older);
  return {Expr(b, volume.result()).squeeze({2})};
}

Values uncentred_bilinear_as_trilinear(OpBuilder& b, Operation& op) {
  const bool is_centred = is_plain_enlargement(op) && op.attr("align_mode").as_int() == 0;
  return is_centred ? Values() : bilinear_as_trilinear(b, op);
}

}  // namespace

HookTable<Workaround> interpolation_workarounds() {
  static constexpr auto kHooks = std::to_array<Hook<Workaround>>({
      {"nearest_as_gathers", nearest_as_gathers},
      {"uneven_nearest_as_gathers", uneven_nearest_as_gathers},
      {"bilinear_as_trilinear", bilinear_as_trilinear},
      {"uncentred_bilinear_as_trilinear", uncentred_bilinear_as_trilinear},
  });
  return kHooks;
}

}  // namespace pirkit::versions
