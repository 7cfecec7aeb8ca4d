#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>

namespace pirkit::cli {

/// While it lives, shows on a terminal that work which has taken over a second is going on.
class Progress {
 public:
  explicit Progress(std::string task);

  void set_written(std::uint64_t bytes) { written_ = bytes; }

 private:
  void show_until(const std::stop_token& stop) const;

  std::string task_;
  std::atomic<std::uint64_t> written_ = 0;
  std::jthread display_;
};

}  // namespace pirkit::cli
