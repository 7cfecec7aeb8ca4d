#include "progress.h"

#include <chrono>
#include <tuple>

#include "support/format.h"
#include "support/os/process.h"

namespace pirkit::cli {

Progress::Progress(std::string task) : task_(std::move(task)) {
  if (!os::is_terminal(os::Stream::Errors)) return;
  display_ = std::async(std::launch::async, &Progress::show_until, this, end_.get_future());
}

Progress::~Progress() {
  if (display_.valid()) end_.set_value();
}

void Progress::show_until(const std::future<void>& end) const {
  using namespace std::chrono_literals;
  const auto ends_within = [&](std::chrono::milliseconds time) {
    return end.wait_for(time) == std::future_status::ready;
  };

  std::chrono::milliseconds elapsed = 1s;
  if (ends_within(elapsed)) return;
  std::string line;
  for (bool has_ended = false; !has_ended; elapsed += 200ms) {
    line = strformat("\r{}: {} s", task_, elapsed / 1s);
    if (written_ > 0) line += strformat(", {} MB written", written_ / 1'000'000);
    std::ignore = os::write(os::Stream::Errors, line);
    has_ended = ends_within(200ms);
  }
  // With spaces, since an older console on Windows knows no escape sequences.
  std::ignore = os::write(os::Stream::Errors, '\r' + std::string(line.size(), ' ') + '\r');
}

}  // namespace pirkit::cli
