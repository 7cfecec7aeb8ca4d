#include <new>

#include "arguments.h"
#include "interrupts.h"
#include "pirkit/support/error.h"
#include "terminal.h"

namespace pirkit::cli {
namespace {

int run(std::span<char*> arguments) {
  try {
    const Invocation invocation = parse_arguments(arguments);
    return invocation.command ? invocation.command(invocation.request) : kDone;
  } catch (const Error& error) {
    tell("error", error.what());
    return error.kind() == ErrorKind::Usage ? kBadUsage : kBadInput;
  } catch (const std::bad_alloc&) {
    tell("error", "out of memory");
  } catch (const std::exception& error) {
    tell("error", std::string("a fault in pirkit itself, please report it: ") + error.what());
  }
  return kBadInput;
}

}  // namespace
}  // namespace pirkit::cli

int main(int count, char** arguments) {
  const int status = pirkit::cli::run({arguments, static_cast<std::size_t>(count)});
  pirkit::cli::raise_deferred_signal();
  return status;
}
