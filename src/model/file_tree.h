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

  /// What a folder holds, sorted by name. Hidden entries, such as macOS's `._` files, are left out.
  struct Listing {
    std::vector<Path> files;
    std::vector<Path> folders;
  };

  virtual ~FileTree() = default;

  /// These two are false if the type of `path` cannot be read.
  virtual bool is_file(const Path& path) const = 0;
  virtual bool is_folder(const Path& path) const = 0;
  /// False only if it is certain that nothing is there.
  virtual bool may_exist(const Path& path) const { return is_file(path) || is_folder(path); }

  virtual Listing list(const Path& folder) const = 0;
  /// For bytes that are needed only briefly. It copies nothing.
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
