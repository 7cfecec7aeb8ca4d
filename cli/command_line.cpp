#include "command_line.h"

#include <new>

#include "arguments.h"
#include "pirkit/support/error.h"
#include "support/os/process.h"
#include "terminal.h"

namespace pirkit::cli {
namespace {

int run(std::vector<std::string> words, CheckpointReader read_checkpoint) {
  try {
    Invocation invocation = parse_arguments(std::move(words));
    invocation.request.load.read_checkpoint = std::move(read_checkpoint);
    return invocation.command ? invocation.command(invocation.request) : kDone;
  } catch (const Error& error) {
    tell("error", error.what());
    if (error.kind() == ErrorKind::Internal) return kInternalError;
    return error.kind() == ErrorKind::Usage ? kBadUsage : kBadInput;
  } catch (const std::bad_alloc&) {
    tell("error", "out of memory");
    return kBadInput;
  } catch (const std::exception& error) {
    tell("error", std::string("internal error, please report it: ") + error.what());
    return kInternalError;
  }
}

}  // namespace

int run_command_line(std::vector<std::string> words, CheckpointReader read_checkpoint) {
  const int status = run(std::move(words), std::move(read_checkpoint));
  os::end_if_interrupted();
  return status;
}

}  // namespace pirkit::cli
