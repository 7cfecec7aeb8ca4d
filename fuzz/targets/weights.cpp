// The weights stream. Each tensor that is read must come back from being written.

#include "formats/weights/weights.h"

#include <cstdlib>

#include "harness.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace pirkit;
  WeightsReader reader(hold_bytes(std::string(fuzz::as_text(data, size))));
  std::optional<Tensor> tensor;
  while (fuzz::succeeds([&] { tensor = reader.next(); })) {
    std::string written;
    StringSink sink(written);
    write_weight(*tensor, sink);
    if (WeightsReader(hold_bytes(written)).next() != *tensor) std::abort();
  }
  return 0;
}
