// `make race` runs this under ThreadSanitizer.

#include <future>

#include <gtest/gtest.h>

#include "pirkit/model/model.h"

namespace pirkit {
namespace {

/// The example model, through every reader, the passes and every writer, in contexts of its own.
std::string convert_every_way() {
  const Model legacy = Model::load(PIRKIT_SOURCE_DIR "/examples/classifier");
  std::string all;
  for (const Format format : {Format::PirJson, Format::Text}) {
    const SavedBytes saved = legacy.to_bytes(format);
    const Model model = Model::from_bytes(saved.program, saved.weights);
    for (const Target& target : builtin_targets()) {
      SaveOptions options = {.target = target.name, .optimize = true};
      options.surgery.shapes = {{"x0", {"1", "3", "32", "32"}}};
      all += model.to_bytes(target.format, options).program;
    }
  }
  return all;
}

TEST(Contexts, ShareNothingBetweenThreads) {
  std::future<std::string> other = std::async(std::launch::async, convert_every_way);
  const std::string ours = convert_every_way();
  EXPECT_TRUE(other.get() == ours);
}

}  // namespace
}  // namespace pirkit
