#include "progress.h"

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>

#include <unistd.h>

#include "support/format.h"

namespace pirkit::cli {

Progress::Progress(std::string task) : task_(std::move(task)) {
  if (isatty(STDERR_FILENO) == 0) return;
  display_ = std::jthread([this](const std::stop_token& stop) { show_until(stop); });
}

void Progress::show_until(const std::stop_token& stop) const {
  using namespace std::chrono_literals;
  constexpr std::string_view kClearLine = "\r\x1b[K";
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  const auto stopped_within = [&](std::chrono::milliseconds time) {
    return alarm.wait_for(lock, stop, time, [&] { return stop.stop_requested(); });
  };

  std::chrono::milliseconds elapsed = 1s;
  if (stopped_within(elapsed)) return;
  for (bool stopped = false; !stopped; elapsed += 200ms) {
    std::string line = strformat("{}{}: {} s", kClearLine, task_, elapsed / 1s);
    if (written_ > 0) line += strformat(", {} MB written", written_ / 1'000'000);
    std::fputs(line.c_str(), stderr);
    stopped = stopped_within(200ms);
  }
  std::fputs(kClearLine.data(), stderr);
}

}  // namespace pirkit::cli
