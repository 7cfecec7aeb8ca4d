#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "pirkit/support/sink.h"
#include "support/os/files.h"

namespace pirkit {

/// A file that is written under a hidden name beside `path`, and vanishes unless it is published.
class PendingFile final : public Sink {
 public:
  /// `on_written` learns of each batch of bytes that reaches the file, and may throw to stop.
  PendingFile(std::filesystem::path path, std::function<void(std::size_t)> on_written);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile() override;

  const std::filesystem::path& path() const { return path_; }

  using Sink::write;
  void write(std::span<const std::byte> bytes) override;

  /// Ends the writing. A file that is to replace another is synced, and takes its permissions.
  void finish();
  /// Gives the finished file its real name.
  void publish();

 private:
  void write_through(std::span<const std::byte> bytes);

  std::filesystem::path path_;
  std::filesystem::path hidden_path_;
  os::File file_;
  std::function<void(std::size_t)> on_written_;
  std::vector<std::byte> buffer_;
  bool published_ = false;
};

/// A hidden name beside `path` that no other process or thread picks, ending in `suffix`.
std::filesystem::path hidden_sibling(const std::filesystem::path& path, std::string_view suffix);

}  // namespace pirkit
