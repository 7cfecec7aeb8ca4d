#include "ops/layer_path.h"

#include <ranges>

namespace pirkit {

std::optional<LayerPath> layer_path_of(const Operation& op) {
  constexpr std::size_t kMostNesting = 16;
  const auto* name = op.find_attr("struct_name").get_if<std::string>();
  if (!name) return std::nullopt;
  LayerPath path;
  for (const auto part : std::views::split(*name, '/')) {
    if (!part.empty() && path.size() < kMostNesting) path.emplace_back(part.begin(), part.end());
  }
  return path;
}

}  // namespace pirkit
