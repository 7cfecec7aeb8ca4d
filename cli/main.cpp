#include "command_line.h"
#include "heap.h"

int main(int count, char** arguments) {
  pirkit::cli::prepare_heap();
  return pirkit::cli::run_command_line({arguments, arguments + count});
}
