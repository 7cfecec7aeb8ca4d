// Interpolation. Each runtime has the common forms; the others become gathers at computed places.

#include <algorithm>
#include <array>

#include "convert/legacy/lower/forms.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/interpolation.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

using namespace interpolation;

/// Constant sizes and factors become attributes, and computed sizes a list of int32.
Values plain_interpolation_sizes(OpBuilder& b, Operation& op) {
  Value* sizes = given_sizes(op);
  const std::optional<Tensor> factors = literal_tensor(op.operand(kScaleTensor));
  if (!sizes && factors) {
    std::vector<double> all = factors->to_doubles();
    if (all.size() == 1) all.resize(spatial_rank(op), all[0]);
    return remake(b, op, {op.operand(kInput), nullptr, nullptr, nullptr}, {{"scale", all}});
  }
  if (!sizes) return {};
  const std::optional<Ints> constant = constant_ints(sizes);
  const bool is_scaled = op.operand(kScaleTensor) || !op.attr("scale").as_array().empty();
  if (constant && std::ssize(*constant) == spatial_rank(op) && !is_scaled) {
    std::vector<Setting> settings;
    for (std::size_t i = 0; i < constant->size(); ++i) {
      settings.push_back({size_attributes(op)[i], (*constant)[i]});
    }
    return remake(b, op, {op.operand(kInput), nullptr, nullptr, nullptr}, settings);
  }

  const bool is_list = sizes == op.operand(kSizeList);
  const auto is_narrow = [](const Value* size) { return size->dtype() == DType::I32; };
  if (is_list ? std::ranges::all_of(b.split(sizes), is_narrow) : is_narrow(sizes)) return {};
  std::vector<Value*> operands = op.operands().to_vector();
  operands[is_list ? kSizeList : kOutSize] =
      map_tensors(b, sizes, [](Expr size, std::size_t) { return size.cast(DType::I32); });
  return remake(b, op, operands);
}

Values interpolation_as_gathers(OpBuilder& b, Operation& op) {
  if (op.is("pd_op.bicubic_interp")) refuse("the runtime computes this form differently");
  return {as_gathers(b, op, Division::ByReciprocal)};
}

/// Paddle takes the first element for a result of size 1, and the runtimes the middle one.
bool shrinks_to_one(const Operation& op) {
  const Ints& dims = op.result()->dims();
  return dims.size() > 2 && std::count(dims.begin() + 2, dims.end(), 1) > 0;
}

/// OpenVINO's nearest neighbour agrees with Paddle's only in enlarging by a whole factor.
Values uneven_nearest_as_gathers(OpBuilder& b, Operation& op) {
  const bool agrees =
      enlarges_by_whole_factors(op) && spatial_rank(op) == 2 && !op.attr("align_corners").as_bool();
  return agrees ? Values() : interpolation_as_gathers(b, op);
}

Values unusual_interpolation_as_gathers(OpBuilder& b, Operation& op) {
  const bool is_scaled = !op.attr("scale").as_array().empty();
  const bool is_usual = !op.operand(kScaleTensor) && !shrinks_to_one(op) &&
                        (!is_scaled || enlarges_by_whole_factors(op));
  return is_usual ? Values() : interpolation_as_gathers(b, op);
}

Values volume_as_gathers(OpBuilder& b, Operation& op) {
  return spatial_rank(op) == 2 ? Values() : interpolation_as_gathers(b, op);
}

}  // namespace

HookTable<Rewrite> resampling_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"plain_interpolation_sizes", plain_interpolation_sizes},
      {"interpolation_as_gathers", interpolation_as_gathers},
      {"uneven_nearest_as_gathers", uneven_nearest_as_gathers},
      {"unusual_interpolation_as_gathers", unusual_interpolation_as_gathers},
      {"volume_as_gathers", volume_as_gathers},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
