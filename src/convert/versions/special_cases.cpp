// Ops that changed their meaning for some uses only.

#include <algorithm>
#include <array>

#include "convert/versions/history.h"
#include "passes/decompose/roundings.h"

namespace pirkit::versions {
namespace {

bool samples_nearest(const Operation& op) {
  const auto* mode = op.find_attr("mode").get_if<std::string>();
  return mode && *mode == "nearest";
}

Value* sample_with_even_halves(OpBuilder& b, const Operation& op) {
  return sample_nearest(b, op, Halves::ToEven);
}

/// Only the CPU kernel changed. A model that computes in f16 needs a GPU, where every release
/// rounds to the nearest, so its casts stay as they are.
bool rounds_to_f16_on_cpu(const Operation& op) {
  const auto* dtype = op.find_attr("dtype").get_if<DType>();
  if (!dtype || *dtype != DType::F16 || op.is_in_place()) return false;
  if (op.num_operands() != 1 || op.num_results() != 1 || !op.operand(0)) return false;
  const auto* from = op.operand(0)->type().get_if<TensorType>();
  if (!from || from->dtype == DType::F16 || size_of(from->dtype) < 2 || is_complex(from->dtype)) {
    return false;
  }
  for (const Use& use : op.result()->uses()) {
    const Operation& user = use.user();
    if (!user.is("pd_op.cast") && !user.is("pd_op.fetch")) return false;
  }
  return true;
}

Value* cast_to_nearest(OpBuilder& b, const Operation& op) {
  return cast_to_nearest_f16(b, op.operand(0));
}

std::string_view takes_lone_sample(const Operation& op) {
  if (op.attr("align_corners").as_bool() || op.attr("align_mode").as_int() != 0) return {};
  const auto shrinks_to_one = [](std::int64_t from, std::int64_t to) {
    return to == 1 && from != 1;
  };
  const Ints& from = op.operand(0)->dims();
  const Ints& to = op.result()->dims();
  for (std::size_t axis = 1; axis < std::min(from.size(), to.size()); ++axis) {
    if (!shrinks_to_one(from[axis], to[axis])) continue;
    return "it resizes an axis to 1, for which Paddle 3.3 samples the centre and earlier releases "
           "the first element";
  }
  return {};
}

constexpr auto kDivergences = std::to_array<Hook<Divergence>>({{"lone_sample", takes_lone_sample}});

constexpr SpecialCase kNearestSampling = {samples_nearest, sample_with_even_halves};
constexpr SpecialCase kF16OnCpu = {rounds_to_f16_on_cpu, cast_to_nearest};

}  // namespace

HookTable<Divergence> divergences() {
  return kDivergences;
}

HookTable<const SpecialCase> special_cases() {
  static constexpr auto kHooks = std::to_array<Hook<const SpecialCase>>({
      {"nearest_sampling", &kNearestSampling},
      {"f16_on_cpu", &kF16OnCpu},
  });
  return kHooks;
}

}  // namespace pirkit::versions
