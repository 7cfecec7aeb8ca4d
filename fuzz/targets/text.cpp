// The text form. What parses must print, and what was printed must parse and print the same.

#include "pirkit/text.h"

#include <cstdlib>

#include "harness.h"
#include "pirkit/ops/verify.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace pirkit;
  Context& context = *fuzz::shared_context();
  std::string printed;
  const bool is_valid = fuzz::succeeds([&] {
    const std::unique_ptr<Program> program = parse_program(context, fuzz::as_text(data, size));
    printed = to_text(*program);
    verify(*program);
  });
  if (is_valid && to_text(*parse_program(context, printed)) != printed) std::abort();
  return 0;
}
