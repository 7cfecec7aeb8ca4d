#pragma once

// YAML documents as trees.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pirkit::yaml {

/// An alias shares the node of its anchor.
struct Node {
  enum class Kind : std::uint8_t { Null, Scalar, Sequence, Mapping };
  using Children = std::vector<std::shared_ptr<const Node>>;

  Kind kind = Kind::Null;
  std::string text;  ///< Of a scalar or a null, as it is written.
  Children keys;     ///< Of a mapping.
  Children values;   ///< Of a mapping or a sequence.

  /// The value of this key. A null if there is none, or if this is no mapping.
  const Node& operator[](std::string_view key) const;
};

/// The first document of `text`. Throws if it does not parse, or is past a limit.
std::shared_ptr<const Node> parse(std::string_view text);

/// Every scalar becomes a string.
std::string to_json(const Node& node);

/// On one line, for a person: `{mean: [0.5, 0.5], order: hwc}`.
std::string to_flow_text(const Node& node);

}  // namespace pirkit::yaml
