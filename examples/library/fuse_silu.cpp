// Fuses two ops into one with a pattern, and prints the result: fuse_silu MODEL

#include <iostream>
#include <span>

#include <pirkit/model/model.h>
#include <pirkit/rewrite/pattern.h>
#include <pirkit/support/error.h>
#include <pirkit/text.h>

namespace {

void fuse_silu(pirkit::Program& program) {
  const auto is_float32 = [](const pirkit::Match& match) {
    return match.values.at("x")->dtype() == pirkit::DType::F32;
  };
  pirkit::apply_patterns(program, {pirkit::pattern(program.context(), "multiply(x, sigmoid(x))",
                                                   "silu(x)", is_float32)});
}

}  // namespace

int main(int count, char** words) {
  const std::span arguments(words, count);
  if (arguments.size() != 2) {
    std::cerr << "usage: fuse_silu MODEL\n";
    return 2;
  }
  try {
    const pirkit::Model model = pirkit::Model::load(arguments[1]);
    pirkit::PassManager().add({"silu", "fuses x * sigmoid(x)", fuse_silu}).run(model.program());
    std::cout << pirkit::to_text(model.program());
  } catch (const pirkit::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
