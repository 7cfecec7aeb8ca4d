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

bool rounds_to_f16_on_cpu(const Operation& op) {
  return casts_on_cpu_to(op, DType::F16);
}

Value* cast_to_nearest(OpBuilder& b, const Operation& op) {
  return cast_to_nearest_f16(b, op.operand(0));
}

constexpr SpecialCase kNearestSampling = {samples_nearest, sample_with_even_halves};
constexpr SpecialCase kF16OnCpu = {rounds_to_f16_on_cpu, cast_to_nearest};

}  // namespace

HookTable<const SpecialCase> special_cases() {
  static constexpr auto kHooks = std::to_array<Hook<const SpecialCase>>({
      {"nearest_sampling", &kNearestSampling},
      {"f16_on_cpu", &kF16OnCpu},
  });
  return kHooks;
}

}  // namespace pirkit::versions
