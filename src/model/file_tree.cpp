#include "model/file_tree.h"

#include <algorithm>

#include "formats/archive/archive.h"
#include "pirkit/support/error.h"
#include "support/os/files.h"
#include "support/paths.h"

namespace pirkit {
namespace {

namespace fs = std::filesystem;

bool is_hidden(const fs::path& path) {
  return to_utf8(path.filename()).starts_with('.');
}

class Disk final : public FileTree {
 public:
  explicit Disk(bool mapped) : mapped_(mapped) {}

  bool is_file(const Path& path) const override { return type_of(path) == fs::file_type::regular; }
  bool is_folder(const Path& path) const override {
    return type_of(path) == fs::file_type::directory;
  }
  bool may_exist(const Path& path) const override {
    return type_of(path) != fs::file_type::not_found;
  }

  Listing list(const Path& folder) const override {
    Listing listing;
    try {
      for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (is_hidden(entry)) continue;
        if (is_file(entry)) listing.files.push_back(entry);
        // A link to a folder may lead in a circle.
        if (is_folder(entry) && !entry.is_symlink()) listing.folders.push_back(entry);
      }
    } catch (const fs::filesystem_error& error) {
      os::fail_system(folder, "list it", error.code());
    }
    std::ranges::sort(listing.files);
    std::ranges::sort(listing.folders);
    return listing;
  }

  std::shared_ptr<const InputBytes> map(const Path& path) const override { return map_file(path); }
  std::shared_ptr<const InputBytes> open(const Path& path) const override {
    return mapped_ ? map_file(path) : read_file(path);
  }

 private:
  static fs::file_type type_of(const Path& path) {
    std::error_code ignored;
    return fs::status(path, ignored).type();
  }

  bool mapped_;
};

class ArchiveTree final : public FileTree {
 public:
  ArchiveTree(Path name, Members members) : name_(std::move(name)), members_(std::move(members)) {}

  bool is_file(const Path& path) const override { return members_.contains(inner(path)); }

  bool is_folder(const Path& path) const override {
    const Path folder = inner(path);
    const auto first = members_.upper_bound(folder);
    return folder.empty() || (first != members_.end() && child_toward(folder, first->first));
  }

  Listing list(const Path& path) const override {
    const Path folder = inner(path);
    Listing listing;
    for (auto member = members_.upper_bound(folder); member != members_.end(); ++member) {
      const std::optional<Path> child = child_toward(folder, member->first);
      if (!child) break;
      std::vector<Path>& entries =
          folder / *child == member->first ? listing.files : listing.folders;
      const bool is_listed = !entries.empty() && entries.back().filename() == *child;
      if (!is_listed && !is_hidden(*child)) entries.push_back(path / *child);
    }
    return listing;
  }

  std::shared_ptr<const InputBytes> map(const Path& path) const override {
    const auto found = members_.find(inner(path));
    if (found != members_.end()) return found->second;
    throw Error(ErrorKind::Io, "the archive has no such file", {}, to_utf8(path));
  }

  Path archive() const override { return name_; }

 private:
  /// As `Members` spells it. The archive itself is the empty path.
  Path inner(const Path& path) const {
    const Path relative = path.lexically_relative(name_).lexically_normal();
    if (relative == ".") return {};
    return relative.has_filename() ? relative : relative.parent_path();
  }

  /// The name of the entry of `folder` that `member` is, or lies in.
  static std::optional<Path> child_toward(const Path& folder, const Path& member) {
    const auto [rest, child] =
        std::mismatch(folder.begin(), folder.end(), member.begin(), member.end());
    if (rest != folder.end() || child == member.end()) return std::nullopt;
    return *child;
  }

  Path name_;
  Members members_;
};

std::unique_ptr<FileTree> archive_tree(const fs::path& name,
                                       std::shared_ptr<const InputBytes> archive) {
  try {
    return std::make_unique<ArchiveTree>(name, read_archive(std::move(archive)));
  } catch (Error& error) {
    error.add_file(to_utf8(name));
    throw;
  }
}

}  // namespace

const FileTree& disk() {
  static const Disk kDisk(true);
  return kDisk;
}

std::unique_ptr<FileTree> tree_with(const fs::path& path, bool mapped) {
  auto files = std::make_unique<Disk>(mapped);
  fs::path outer = path;
  while (!files->may_exist(outer) && outer.has_relative_path()) {
    outer = outer.parent_path();
  }
  if (!files->is_file(outer) || !is_archive(files->map(outer)->text())) return files;
  return archive_tree(outer, files->open(outer));
}

}  // namespace pirkit
