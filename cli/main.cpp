#include "command_line.h"
#include "support/os/process.h"

int main(int count, char** arguments) {
  pirkit::os::prepare_heap();
  return pirkit::cli::run_command_line(pirkit::os::arguments(count, arguments));
}
