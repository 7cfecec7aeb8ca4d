// The other files that pirkit looks into: a configuration, and what a save would replace.

#include "formats/onnx/inspect.h"
#include "formats/python/seal.h"
#include "formats/safetensors/safetensors.h"
#include "harness.h"
#include "pirkit/model/configuration.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace pirkit;
  const std::string_view bytes = fuzz::as_text(data, size);
  python::has_intact_seal(bytes);
  has_owner_key(bytes);
  if (looks_like_onnx(bytes)) names_external_data(bytes, "model.onnx.data");
  fuzz::succeeds([&] {
    const Configuration configuration({{"inference.yml", std::string(bytes)}});
    configuration.model_name();
    configuration.preprocessing();
    configuration.labels();
    configuration.starts_from_bgr();
  });
  return 0;
}
