#pragma once

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include <unistd.h>

#include "support/format.h"

namespace pirkit {

/// Throws "`path`: cannot `action`: " and what `errno` says.
[[noreturn]] inline void fail_system(const std::filesystem::path& path, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  throw Error(ErrorKind::Io, strformat("cannot {}: {}", action, reason), {}, path.string());
}

class FileDescriptor {
 public:
  /// Takes what `open` returned, which may be -1.
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor() { close(); }

  int get() const { return descriptor_; }
  bool is_open() const { return descriptor_ >= 0; }

  /// False if that fails, which is how some file systems report a failed write.
  bool close() { return !is_open() || ::close(std::exchange(descriptor_, -1)) == 0; }

 private:
  int descriptor_;
};

}  // namespace pirkit
