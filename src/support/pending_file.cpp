#include "support/pending_file.h"

#include <cstdio>
#include <utility>

#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>

namespace pirkit {
namespace {

// Writes are multiples of this size, since aligned ones let the page cache use large pages.
constexpr std::size_t kBufferSize = std::size_t{128} << 10;
constexpr std::size_t kLargestWrite = std::size_t{16} << 20;  // So that progress is reported.

}  // namespace

std::filesystem::path hidden_sibling(const std::filesystem::path& path, std::string_view suffix) {
  std::uint64_t random = 0;
  if (getentropy(&random, sizeof(random)) != 0) fail_system(path, "pick a temporary name");
  return path.parent_path() / strformat(".pirkit-{:016x}{}", random, suffix);
}

PendingFile::PendingFile(std::filesystem::path path, std::function<void(std::size_t)> on_written)
    : path_(std::move(path)),
      hidden_path_(hidden_sibling(path_, ".new")),
      file_(open(hidden_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)),
      on_written_(std::move(on_written)) {
  if (!file_.is_open()) fail_system(path_, "create it");
  buffer_.reserve(kBufferSize);
}

PendingFile::~PendingFile() {
  if (!published_) unlink(hidden_path_.c_str());
}

void PendingFile::write(std::span<const std::byte> bytes) {
  const auto take = [&](std::size_t count) {
    return std::exchange(bytes, bytes.subspan(count)).first(count);
  };
  if (!buffer_.empty() && buffer_.size() + bytes.size() >= kBufferSize) {
    const std::span<const std::byte> head = take(kBufferSize - buffer_.size());
    buffer_.insert(buffer_.end(), head.begin(), head.end());
    write_through(buffer_);
    buffer_.clear();
  }
  write_through(take(bytes.size() / kBufferSize * kBufferSize));
  buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
}

void PendingFile::write_through(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file_.get(), bytes.data(), std::min(bytes.size(), kLargestWrite));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_system(path_, "write it");
    bytes = bytes.subspan(static_cast<std::size_t>(count));
    on_written_(static_cast<std::size_t>(count));
  }
}

void PendingFile::finish() {
  write_through(buffer_);
  buffer_.clear();
  struct stat replaced = {};
  if (stat(path_.c_str(), &replaced) == 0) {
    if (!S_ISREG(replaced.st_mode)) {
      throw Error(ErrorKind::Io, "it exists and is not a regular file", {}, path_.string());
    }
    fchmod(file_.get(), replaced.st_mode & 0777);  // Some file systems have no permissions.
    if (fsync(file_.get()) != 0) fail_system(path_, "sync it");
  }
  if (!file_.close()) fail_system(path_, "write it");
}

void PendingFile::publish() {
  if (std::rename(hidden_path_.c_str(), path_.c_str()) != 0) fail_system(path_, "put it in place");
  published_ = true;
}

}  // namespace pirkit
