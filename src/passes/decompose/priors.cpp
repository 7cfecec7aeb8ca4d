#include "passes/decompose/priors.h"

#include <algorithm>
#include <cmath>

#include "support/format.h"

namespace pirkit {
namespace {

constexpr double kSameRatio = 1e-6;

/// The ratios other than 1, each once.
std::vector<double> oblong_ratios(const Operation& op) {
  std::vector<double> ratios = {1};
  for (const double ratio : op.attr("aspect_ratios").as_doubles()) {
    const auto is_same = [&](double other) { return std::abs(ratio - other) < kSameRatio; };
    if (std::ranges::any_of(ratios, is_same)) continue;
    ratios.push_back(ratio);
    if (op.attr("flip").as_bool()) ratios.push_back(1 / ratio);
  }
  return {ratios.begin() + 1, ratios.end()};
}

}  // namespace

std::vector<double> prior_reaches(const Operation& op) {
  const std::vector<double> small = op.attr("min_sizes").as_doubles();
  const std::vector<double> large = op.attr("max_sizes").as_doubles();
  if (!large.empty() && large.size() != small.size()) refuse("its sizes do not pair up");
  const std::vector<double> ratios = oblong_ratios(op);
  const bool large_comes_second = op.attr("min_max_aspect_ratios_order").as_bool();

  std::vector<double> reaches;
  const auto add = [&](double size, double ratio) {
    reaches.push_back(size * std::sqrt(ratio) / 2);
    reaches.push_back(size / std::sqrt(ratio) / 2);
  };
  for (std::size_t i = 0; i < small.size(); ++i) {
    add(small[i], 1);
    if (!large.empty() && large_comes_second) add(std::sqrt(small[i] * large[i]), 1);
    for (const double ratio : ratios) {
      add(small[i], ratio);
    }
    if (!large.empty() && !large_comes_second) add(std::sqrt(small[i] * large[i]), 1);
  }
  return reaches;
}

}  // namespace pirkit
