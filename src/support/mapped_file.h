#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace pirkit {

/// The bytes of an input, which stay valid while this lives.
class InputBytes {
 public:
  virtual ~InputBytes() = default;

  virtual std::string_view text() const = 0;
  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(text())); }

  /// A hint that `part` is about to be read in full.
  virtual void prefetch(std::span<const std::byte> /*part*/) const {}
  /// A hint that `part` is not needed for now. It stays readable.
  virtual void release(std::span<const std::byte> /*part*/) const {}
};

/// Maps a regular file read-only. Replacing the file afterwards does not change the bytes, but
/// writing to it does.
std::shared_ptr<const InputBytes> map_file(const std::filesystem::path& path);

/// Reads a regular file into memory, where nothing that happens to the file can reach it.
std::shared_ptr<const InputBytes> read_file(const std::filesystem::path& path);

std::shared_ptr<const InputBytes> hold_bytes(std::string bytes);

/// `part`, which lies in `whole`, without a copy.
std::shared_ptr<const InputBytes> slice_bytes(std::shared_ptr<const InputBytes> whole,
                                              std::string_view part);

}  // namespace pirkit
