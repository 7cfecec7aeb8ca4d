#pragma once

// Where files are read from: the disk, or an archive that stands for a folder of its own name.

#include <filesystem>
#include <memory>
#include <vector>

#include "support/mapped_file.h"

namespace pirkit {

class FileTree {
 public:
  using Path = std::filesystem::path;

  /// What a folder holds, sorted by name. Hidden entries are left out, macOS's `._` files with
  /// them.
  struct Listing {
    std::vector<Path> files;
    std::vector<Path> folders;
  };

  virtual ~FileTree() = default;

  /// These two are false if it cannot be found out.
  virtual bool is_file(const Path& path) const = 0;
  virtual bool is_folder(const Path& path) const = 0;
  /// This one is false only if that is certain.
  virtual bool may_exist(const Path& path) const { return is_file(path) || is_folder(path); }

  virtual Listing list(const Path& folder) const = 0;
  /// For a short look, which copies nothing.
  virtual std::shared_ptr<const InputBytes> map(const Path& path) const = 0;
  /// For bytes that a model keeps. See `LoadOptions::mapped`.
  virtual std::shared_ptr<const InputBytes> open(const Path& path) const { return map(path); }

  /// Empty for the disk.
  virtual Path archive() const { return {}; }
};

/// The disk, with mapped files.
const FileTree& disk();

/// The archive that `path` is or leads into, and otherwise the disk.
std::unique_ptr<FileTree> tree_with(const std::filesystem::path& path, bool mapped);

}  // namespace pirkit
