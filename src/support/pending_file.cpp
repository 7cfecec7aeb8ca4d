#include "support/pending_file.h"

#include <random>
#include <utility>

#include "support/format.h"
#include "support/paths.h"

namespace pirkit {
namespace {

// Writes are multiples of this size, since aligned ones let the page cache use large pages.
constexpr std::size_t kBufferSize = std::size_t{128} << 10;
constexpr std::size_t kLargestWrite = std::size_t{16} << 20;  // So that progress is reported.

}  // namespace

std::filesystem::path hidden_sibling(const std::filesystem::path& path, std::string_view suffix) {
  std::random_device device;
  const std::uint64_t random = std::uniform_int_distribution<std::uint64_t>()(device);
  return path.parent_path() / to_path(strformat(".pirkit-{:016x}{}", random, suffix));
}

PendingFile::PendingFile(std::filesystem::path path, std::function<void(std::size_t)> on_written)
    : path_(std::move(path)),
      hidden_path_(hidden_sibling(path_, ".new")),
      file_(os::File::create(hidden_path_, path_)),
      on_written_(std::move(on_written)) {
  buffer_.reserve(kBufferSize);
}

PendingFile::~PendingFile() {
  if (!published_) os::remove_file(hidden_path_);
}

void PendingFile::write(std::span<const std::byte> bytes) {
  const auto take = [&](std::size_t count) {
    const std::span<const std::byte> taken = bytes.first(count);
    bytes = bytes.subspan(count);
    return taken;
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
    const std::size_t count = file_.write(bytes.first(std::min(bytes.size(), kLargestWrite)));
    bytes = bytes.subspan(count);
    on_written_(count);
  }
}

void PendingFile::finish() {
  write_through(buffer_);
  buffer_.clear();
  std::error_code ignored;
  const std::filesystem::file_status replaced = std::filesystem::status(path_, ignored);
  if (exists(replaced)) {
    if (!is_regular_file(replaced)) {
      throw Error(ErrorKind::Io, "it exists and is not a regular file", {}, to_utf8(path_));
    }
    file_.take_permissions_of(path_);
    file_.sync();
  }
  file_.close();
}

void PendingFile::publish() {
  if (const std::error_code error = os::rename(hidden_path_, path_)) {
    os::fail_system(path_, "put it in place", error);
  }
  published_ = true;
}

}  // namespace pirkit
