#include "command_line.h"

int main(int count, char** arguments) {
  return pirkit::cli::run_command_line({arguments, arguments + count});
}
