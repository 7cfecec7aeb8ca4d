#include "model/view/graphviz.h"

#include <array>
#include <cstdio>
#include <memory>

#include <spawn.h>
#include <sys/wait.h>

#include "support/file_descriptor.h"
#include "support/text.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): not every unistd.h has it.

namespace pirkit::view {
namespace {

/// A file without a name. Unlike a pipe, it neither fills up nor raises SIGPIPE.
class ScratchFile {
 public:
  explicit ScratchFile(std::string_view text = "") : file_(std::tmpfile(), &std::fclose) {
    const bool is_written = file_ &&
                            std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size() &&
                            std::fseek(file_.get(), 0, SEEK_SET) == 0;
    if (!is_written) fail_system({}, "write a temporary file");
  }

  int descriptor() const { return fileno(file_.get()); }

  std::string contents() const {
    const off_t size = lseek(descriptor(), 0, SEEK_END);
    std::string text(size > 0 ? static_cast<std::size_t>(size) : 0, '\0');
    if (pread(descriptor(), text.data(), text.size(), 0) != size) {
      fail_system({}, "read a temporary file");
    }
    return text;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

pid_t start_dot(const ScratchFile& input, const ScratchFile& output, const ScratchFile& errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  std::string program = "dot";
  std::string format = "-Tsvg";
  const std::array<char*, 3> words = {program.data(), format.data(), nullptr};
  pid_t child = 0;
  const int failure = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    fail(ErrorKind::Io,
         "cannot run Graphviz's dot, which lays out the picture: {}; install it with "
         "apt-get install graphviz, or brew install graphviz",
         std::generic_category().message(failure));
  }
  return child;
}

bool ends_well(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail_system({}, "wait for Graphviz's dot");
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace

std::string run_graphviz(std::string_view graph) {
  const ScratchFile input(graph);
  const ScratchFile output;
  const ScratchFile errors;
  const bool has_succeeded = ends_well(start_dot(input, output, errors));
  std::string svg = output.contents();
  if (has_succeeded && svg.find("<svg") != std::string::npos) return svg;
  const std::string said = errors.contents();
  fail(ErrorKind::Io, "Graphviz's dot drew no picture{}{}", said.empty() ? "" : ": ",
       printable(said.substr(0, said.find('\n'))));
}

}  // namespace pirkit::view
