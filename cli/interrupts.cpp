#include "interrupts.h"

#include <csignal>

#include "pirkit/support/error.h"

namespace pirkit::cli {
namespace {

volatile std::sig_atomic_t deferred_signal = 0;

void defer(int signal) {
  deferred_signal = signal;
}

bool install_handlers() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the parent ignores, as nohup does, stays ignored.
    if (std::signal(signal, defer) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size then fails the write.
  return true;
}

}  // namespace

void stop_if_interrupted() {
  [[maybe_unused]] static const bool installed = install_handlers();
  if (deferred_signal != 0) throw Error(ErrorKind::Io, "interrupted; nothing was written");
}

void raise_deferred_signal() {
  if (deferred_signal == 0) return;
  std::signal(deferred_signal, SIG_DFL);
  std::raise(deferred_signal);
}

}  // namespace pirkit::cli
