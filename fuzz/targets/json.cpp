// PIR JSON, to a verified program.

#include "harness.h"
#include "model/sources.h"
#include "pirkit/ops/verify.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace pirkit;
  fuzz::succeeds([&] {
    verify(*read_json_source(*fuzz::shared_context(), fuzz::as_text(data, size)).program);
  });
  return 0;
}
