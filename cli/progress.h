#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <string>

namespace pirkit::cli {

/// While it lives, it shows the elapsed time on a terminal. It starts to do so after a second.
class Progress {
 public:
  explicit Progress(std::string task);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void set_written(std::uint64_t bytes) { written_ = bytes; }

 private:
  void show_until(const std::future<void>& end) const;

  std::string task_;
  std::atomic<std::uint64_t> written_ = 0;
  std::promise<void> end_;
  std::future<void> display_;  // Its destructor waits for the thread.
};

}  // namespace pirkit::cli
