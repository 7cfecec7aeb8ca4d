#include <array>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "support/os/files.h"
#include "support/os/process.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): not every unistd.h has it.

namespace pirkit::os {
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

/// A file without a name. Unlike a pipe, it neither fills up nor raises SIGPIPE.
class ScratchFile {
 public:
  explicit ScratchFile(std::string_view text = "") : file_(std::tmpfile(), &std::fclose) {
    const bool is_written = file_ &&
                            std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size() &&
                            std::fseek(file_.get(), 0, SEEK_SET) == 0;
    if (!is_written) fail_system({}, "write a temporary file", last_error());
  }

  int descriptor() const { return fileno(file_.get()); }

  std::string contents() const {
    const off_t size = lseek(descriptor(), 0, SEEK_END);
    std::string text(size > 0 ? static_cast<std::size_t>(size) : 0, '\0');
    if (pread(descriptor(), text.data(), text.size(), 0) != size) {
      fail_system({}, "read a temporary file", last_error());
    }
    return text;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace

std::vector<std::string> arguments(int count, char** of_main) {
  return {of_main, of_main + count};
}

std::optional<Path> home_folder() {
  const char* home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return home ? std::optional<Path>(home) : std::nullopt;
}

/// Puts the heap on huge pages, since page faults would take a fifth of a conversion. This reserves
/// addresses only: memory is taken as it is used.
void prepare_heap() {
#ifdef __GLIBC__
  constexpr int kHugePage = 2 << 20;
  constexpr int kPrepared = 256 << 20;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 2 * kPrepared);
  auto* block = static_cast<char*>(std::malloc(kHugePage + kPrepared));
  if (!block) return;
  const std::size_t gap = kHugePage - reinterpret_cast<std::uintptr_t>(block) % kHugePage;
  madvise(block + gap, kPrepared, MADV_HUGEPAGE);
  // What lies before the first huge page stays allocated, so that it is never used.
  [[maybe_unused]] static void* volatile unused_start = std::realloc(block, gap);
#endif
}

bool is_terminal([[maybe_unused]] Stream stream) {
#ifdef __EMSCRIPTEN__
  return false;  // Emscripten reports every stream as a terminal.
#else
  return isatty(stream == Stream::Output ? STDOUT_FILENO : STDERR_FILENO) != 0;
#endif
}

std::error_code write(Stream stream, std::string_view text) {
  std::FILE* file = stream == Stream::Output ? stdout : stderr;
  const bool is_written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  return is_written && std::fflush(file) == 0 ? std::error_code() : last_error();
}

bool is_interrupted() {
  [[maybe_unused]] static const bool installed = install_handlers();
  return deferred_signal != 0;
}

void end_if_interrupted() {
  if (deferred_signal == 0) return;
  std::signal(deferred_signal, SIG_DFL);
  std::raise(deferred_signal);
}

Finished run_program([[maybe_unused]] std::string program, [[maybe_unused]] std::string argument,
                     [[maybe_unused]] std::string_view input) {
#ifdef __EMSCRIPTEN__
  return {.start_error = std::make_error_code(std::errc::function_not_supported)};
#else
  const std::array<ScratchFile, 3> streams = {ScratchFile(input), ScratchFile(), ScratchFile()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_adddup2(&actions, streams.at(stream).descriptor(), stream);
  }
  const std::array<char*, 3> words = {program.data(), argument.data(), nullptr};
  pid_t child = 0;
  const int failure = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) return {.start_error = {failure, std::generic_category()}};

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail_system({}, "wait for " + program, last_error());
  }
  return {.has_succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0,
          .output = streams[STDOUT_FILENO].contents(),
          .errors = streams[STDERR_FILENO].contents()};
#endif
}

std::shared_ptr<void> use_utf8_locale() {
  locale_t own = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (!own) own = newlocale(LC_CTYPE_MASK, "en_US.UTF-8", nullptr);  // Its name on macOS.
  if (!own) return nullptr;
  return {own, [earlier = uselocale(own)](locale_t used) {
            uselocale(earlier);
            freelocale(used);
          }};
}

}  // namespace pirkit::os
