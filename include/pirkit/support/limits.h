#pragma once

#include <cstddef>
#include <cstdint>

/// What pirkit refuses to go beyond. docs/limits.md explains each figure.
namespace pirkit::limits {

inline constexpr std::size_t kProgramBytes = std::size_t{1} << 30;
inline constexpr std::size_t kRegionDepth = 256;
inline constexpr std::size_t kTypeDepth = 32;  ///< Types in types, attributes in attributes.
inline constexpr std::size_t kRank = 32;
inline constexpr std::int64_t kElements = std::int64_t{1} << 48;
inline constexpr std::int64_t kConstantElements = std::int64_t{1} << 22;  ///< Made from attributes.
inline constexpr std::size_t kNameBytes = 4096;   ///< A name is copied to each place that uses it.
inline constexpr std::size_t kAttributes = 1024;  ///< Of one op, since they are searched in order.
inline constexpr std::size_t kListedTensors = std::size_t{1} << 20;  ///< In all the lists of ops.
inline constexpr std::int64_t kSplitParts = 1 << 16;

}  // namespace pirkit::limits
