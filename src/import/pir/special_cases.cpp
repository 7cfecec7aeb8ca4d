// Ops that changed their meaning for some uses only.

#include "decompose/layers/resampling.h"
#include "import/pir/history.h"

namespace pirkit::versions {
namespace {

bool samples_nearest(const Operation& op) {
  const auto* mode = op.find_attr("mode").get_if<std::string>();
  return mode && *mode == "nearest";
}

Exprs sample_with_even_halves(const OpView& op) {
  return {sample_nearest(op, Halves::ToEven)};
}

bool rounds_to_f16_on_cpu(const Operation& op) {
  return casts_on_cpu_to(op, DType::F16);
}

Exprs cast_to_nearest(const OpView& op) {
  return {cast_to_nearest_f16(op["x"])};
}

constexpr SpecialCase kNearestSampling = {samples_nearest, sample_with_even_halves};
constexpr SpecialCase kF16OnCpu = {rounds_to_f16_on_cpu, cast_to_nearest};

}  // namespace

HookTable<const SpecialCase> special_cases() {
  return {
      {"nearest_sampling", &kNearestSampling},
      {"f16_on_cpu", &kF16OnCpu},
  };
}

}  // namespace pirkit::versions
