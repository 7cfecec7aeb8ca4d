#pragma once

#include <cstddef>
#include <cstdint>

/// What pirkit refuses to go beyond. docs/reference/limits.md explains each figure.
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

inline constexpr std::size_t kArchiveMembers = 100000;
/// What an archive may unpack to: this many bytes, and `kUnpackedRatio` for each of its own.
inline constexpr std::uint64_t kUnpackedBytes = std::uint64_t{256} << 20;
inline constexpr std::uint64_t kUnpackedRatio = 20;

inline constexpr std::size_t kYamlBytes = std::size_t{16} << 20;  ///< With its aliases expanded.
inline constexpr std::size_t kYamlDepth = 64;

}  // namespace pirkit::limits
