#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <list>
#include <vector>

#include "support/pending_file.h"

namespace pirkit {

/// The parent path, or "." if there is none.
std::filesystem::path folder_of(const std::filesystem::path& path);

/// A main file and its companions in one folder, which change together or not at all.
///
/// No system call swaps two files at once. So the old main file is moved away first, and the new
/// one is put in place last. Whenever a main file is there, the companions beside it are its own.
class OutputSet {
 public:
  /// Touches nothing until a file is asked for. `on_progress` gets the bytes written so far, from 0
  /// before the first file is made, and may throw to stop.
  OutputSet(std::filesystem::path main_path, std::function<void(std::uint64_t)> on_progress);
  OutputSet(const OutputSet&) = delete;
  OutputSet& operator=(const OutputSet&) = delete;
  ~OutputSet();

  const std::filesystem::path& main_path() const { return main_path_; }

  /// The file that is to be at `path`, made on the first call.
  Sink& file(const std::filesystem::path& path);
  /// Drops what was written for `path`, so that the file there stays as it is.
  void abandon(const std::filesystem::path& path);
  /// Marks a companion of the old main file, to be removed by `commit`.
  void remove(std::filesystem::path path) { obsolete_.push_back(std::move(path)); }

  /// Puts the files in place, and returns their paths. If it throws, the old files are back.
  /// `check` runs just before, once no other set can change the folder, and may throw to stop.
  /// It may also call `abandon` and `remove`.
  std::vector<std::filesystem::path> commit(const std::function<void()>& check = {});

 private:
  void create_folders();
  void swap_files();
  void report(std::size_t more_bytes);

  std::filesystem::path main_path_;
  std::function<void(std::uint64_t)> on_progress_;
  std::uint64_t written_ = 0;
  std::list<PendingFile> files_;  // The main file is last.
  std::vector<std::filesystem::path> obsolete_;
  std::vector<std::filesystem::path> created_folders_;  // Innermost first.
};

}  // namespace pirkit
