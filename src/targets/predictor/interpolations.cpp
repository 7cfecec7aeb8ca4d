// oneDNN takes the samples of a bilinear or nearest interpolation at the centres of the elements,
// whatever the op says. Paddle 3.3 cannot even start its kernel.

#include "decompose/forms.h"
#include "decompose/layers/interpolation.h"
#include "import/pir/interpolation.h"
#include "targets/predictor/workarounds.h"

namespace pirkit::predictor {
namespace {

bool is_plain_enlargement(const OpView& op) {
  const Interpolation how(op);
  return how.enlarges_by_whole_factors() && !how.aligns_corners() && how.rank() == 2 &&
         !has_channels_last(op);
}

Exprs uneven_nearest_as_gathers(const OpView& op) {
  return is_plain_enlargement(op) ? Exprs() : decompose(op);
}

/// A vector of `values` for height and width, with a 1 for the depth before them.
Expr with_depth_of_one(Expr values) {
  if (!values.exists()) return values;
  const Expr pair = expand(flatten(values), {2});
  return concat({values.builder().full({1}, 1, values.dtype()), pair}, 0);
}

/// The predictor leaves the trilinear kernel to Paddle.
Exprs bilinear_as_trilinear(const OpView& op) {
  ExprBuilder& b = op.builder();
  if (op["x"].rank() != 4) refuse("it needs a tensor of rank 4");
  // Paddle 3.3 derives other sizes from a scale than the form below does.
  if (op.operation().program().header().version >= kFirstWithWideScales)
    versions::spell_out_interpolated_sizes(op, versions::Side::Newer);
  Exprs sizes = op.list("size_tensor");
  if (!sizes.empty()) sizes.insert(sizes.begin(), b.full({1}, 1, DType::I32));
  std::vector<double> factors = op.reals("scale");
  if (!factors.empty()) factors.insert(factors.begin(), factors.front() > 0 ? 1 : factors.front());
  const Expr volume = op.remake_as("trilinear_interp",
                                   {{"x", unsqueeze(op["x"], {2})},
                                    {"out_size", with_depth_of_one(op["out_size"])},
                                    {"size_tensor", sizes.empty() ? Expr() : b.list(sizes)},
                                    {"scale_tensor", with_depth_of_one(op["scale_tensor"])},
                                    {"data_format", "NCHW"},  // Paddle's name for it at any rank.
                                    {"out_d", 1},
                                    {"scale", factors},
                                    {"interp_method", "trilinear"}})
                          .front();
  // For a size of 1, the bilinear kernel of every release samples as the older trilinear one does.
  Operation& made = *volume.value()->defining_op();
  b.set_insertion_before(made);
  versions::bridge_interpolation(OpView(b, made), versions::Side::Older);
  b.set_insertion_after(made);
  return {squeeze(volume, {2})};
}

Exprs uncentred_bilinear_as_trilinear(const OpView& op) {
  return is_plain_enlargement(op) && op.integer("align_mode") == 0 ? Exprs()
                                                                   : bilinear_as_trilinear(op);
}

}  // namespace

RewriteTable interpolation_workarounds() {
  return {
      {"uneven_nearest_as_gathers", uneven_nearest_as_gathers},
      {"bilinear_as_trilinear", bilinear_as_trilinear},
      {"uncentred_bilinear_as_trilinear", uncentred_bilinear_as_trilinear},
  };
}

}  // namespace pirkit::predictor
