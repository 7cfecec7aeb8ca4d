// Ops that changed their meaning for some uses only.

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

constexpr SpecialCase kNearestSampling = {samples_nearest, sample_with_even_halves};
constexpr SpecialCase kF16OnCpu = {rounds_to_f16_on_cpu, cast_to_nearest};

constexpr auto kHooks = std::to_array<Hook<const SpecialCase>>({
    {"nearest_sampling", &kNearestSampling},
    {"f16_on_cpu", &kF16OnCpu},
});

}  // namespace

HookTable<const SpecialCase> special_cases() {
  return kHooks;
}

}  // namespace pirkit::versions
