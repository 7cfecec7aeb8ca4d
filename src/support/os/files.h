#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <system_error>

#include "support/mapped_file.h"

namespace pirkit::os {

using Path = std::filesystem::path;

/// Throws "`path`: cannot `action`: " and the system's words for `error`.
[[noreturn]] void fail_system(const Path& path, std::string_view action, std::error_code error);

/// The error of this thread's last failed system call.
std::error_code last_error();

/// An open file. Each function throws if it fails, and names the file as its user knows it.
class File {
 public:
  /// It must be a regular file. Another program may still rename or replace it.
  static File open(const Path& path);
  /// A new file at `path`, which is to become `known_as`.
  static File create(const Path& path, const Path& known_as);

  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  std::uint64_t size() const;
  /// These two return the number of bytes, which may be less than was asked.
  std::size_t read(std::span<char> buffer);
  std::size_t write(std::span<const std::byte> bytes);
  /// Maps the whole file read-only. The file must not be empty.
  std::shared_ptr<const InputBytes> map() const;

  /// Does nothing on a file system without permissions.
  void take_permissions_of(const Path& other);
  void sync();
  /// Some file systems report a failed write only here.
  void close();

 private:
  static constexpr std::intptr_t kClosed = -1;

  File(std::intptr_t handle, Path name) : handle_(handle), name_(std::move(name)) {}

  std::intptr_t handle_;
  Path name_;
};

/// Atomic. It replaces any file that is at `to`.
std::error_code rename(const Path& from, const Path& to);
/// Works even if this process has the file mapped. A failure is ignored.
void remove_file(const Path& path);

/// Keeps other conversions from changing a folder, until it is destroyed.
class FolderLock {
 public:
  explicit FolderLock(const Path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// False only if someone else holds the lock. Always true on a file system without locks.
  bool try_lock();

 private:
  std::intptr_t handle_;
};

}  // namespace pirkit::os
