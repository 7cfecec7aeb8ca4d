#include "support/output_set.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "support/format.h"
#include "support/paths.h"

namespace pirkit {
namespace {

namespace fs = std::filesystem;

/// Old files under hidden names, until they are either restored or discarded.
class SetAside {
 public:
  void add_if_present(const fs::path& path) {
    fs::path hidden = hidden_sibling(path, ".old" + to_utf8(path.extension()));
    const std::error_code error = os::rename(path, hidden);
    if (!error) {
      files_.emplace_back(path, std::move(hidden));
    } else if (error != std::errc::no_such_file_or_directory) {
      os::fail_system(path, "replace it", error);
    }
  }

  /// Last in, first out. Returns what to tell the user of any file that stays hidden.
  std::string restore() {
    while (!files_.empty() && !os::rename(files_.back().second, files_.back().first)) {
      files_.pop_back();
    }
    std::string stranded;
    for (const auto& [path, hidden] : files_) {
      stranded += strformat("; the earlier {} is kept as {}", to_utf8(path), to_utf8(hidden));
    }
    return stranded;
  }

  void discard() const {
    for (const auto& [path, hidden] : files_) {
      os::remove_file(hidden);
    }
  }

 private:
  std::vector<std::pair<fs::path, fs::path>> files_;
};

}  // namespace

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

OutputSet::OutputSet(fs::path main_path, std::function<void(std::uint64_t)> on_progress)
    : main_path_(std::move(main_path)), on_progress_(std::move(on_progress)) {}

OutputSet::~OutputSet() {
  files_.clear();
  for (const fs::path& folder : created_folders_) {
    std::error_code ignored;  // Another conversion may have put files there.
    if (fs::is_directory(fs::symlink_status(folder, ignored))) fs::remove(folder, ignored);
  }
}

void OutputSet::report(std::size_t more_bytes) {
  written_ += more_bytes;
  if (on_progress_) on_progress_(written_);
}

void OutputSet::create_folders() {
  std::error_code error;
  fs::path missing = main_path_.parent_path();
  for (; missing.has_relative_path() && !fs::exists(missing, error);
       missing = missing.parent_path()) {
    created_folders_.push_back(missing);
  }
  if (created_folders_.empty()) return;
  fs::create_directories(main_path_.parent_path(), error);
  if (error) os::fail_system(main_path_, "create its folder", error);
}

Sink& OutputSet::file(const fs::path& path) {
  const auto found = std::ranges::find(files_, path, &PendingFile::path);
  if (found != files_.end()) return *found;
  if (files_.empty()) {
    report(0);
    create_folders();
  }
  const auto position = path == main_path_ ? files_.end() : files_.begin();
  return *files_.emplace(position, path, [this](std::size_t bytes) { report(bytes); });
}

void OutputSet::abandon(const fs::path& path) {
  files_.remove_if([&](const PendingFile& pending) { return pending.path() == path; });
}

void OutputSet::swap_files() {
  SetAside old_files;
  std::vector<fs::path> published;
  try {
    old_files.add_if_present(main_path_);
    for (const fs::path& path : obsolete_) {
      old_files.add_if_present(path);
    }
    for (PendingFile& pending : files_) {
      if (pending.path() != main_path_) old_files.add_if_present(pending.path());
      pending.publish();
      published.push_back(pending.path());
    }
  } catch (const Error& error) {
    for (const fs::path& path : published) {
      os::remove_file(path);
    }
    throw Error(error.kind(), error.cause() + old_files.restore(), {}, error.file());
  }
  old_files.discard();
}

std::vector<fs::path> OutputSet::commit(const std::function<void()>& check) {
  for (PendingFile& pending : files_) {
    pending.finish();
  }
  report(0);

  // Conversions into one folder take turns, where the file system has locks. The wait is in short
  // steps, so that the caller can stop it.
  os::FolderLock folder(folder_of(main_path_));
  while (!folder.try_lock()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    report(0);
  }
  if (check) check();
  if (files_.size() == 1 && obsolete_.empty()) {
    files_.front().publish();
  } else {
    swap_files();
  }
  created_folders_.clear();
  std::vector<fs::path> paths;
  for (const PendingFile& pending : files_) {
    paths.insert(paths.begin(), pending.path());
  }
  return paths;
}

}  // namespace pirkit
