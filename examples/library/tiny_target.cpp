// Writes a model for a runtime that has only the core ops, and no `subtract`: tiny_target MODEL

#include <iostream>
#include <span>

#include <pirkit/decompose.h>
#include <pirkit/model/model.h>
#include <pirkit/ops/traits.h>
#include <pirkit/rewrite/legalize.h>
#include <pirkit/support/error.h>
#include <pirkit/text.h>

namespace {

/// Gives what takes the place of `op`, gives nothing if it stays, or refuses.
pirkit::Exprs lower(const pirkit::OpView& op) {
  if (op.is("subtract")) return {op["x"] + -op["y"]};
  const bool is_structure = op.operation().dialect() != "pd_op" || op.is("data") || op.is("fetch");
  if (!is_structure && !pirkit::has_trait(op.operation(), "core"))
    pirkit::refuse("it is not in the core");
  return {};
}

pirkit::Written write_tiny(pirkit::Program& program, const pirkit::SaveOptions& /*options*/,
                           pirkit::Destination& destination) {
  pirkit::legalize(program, {.lower = lower, .fallback = pirkit::decompose},
                   "write for the tiny runtime");
  destination.program().write(pirkit::to_text(program));
  return {};
}

}  // namespace

int main(int count, char** words) {
  const std::span arguments(words, count);
  if (arguments.size() != 2) {
    std::cerr << "usage: tiny_target MODEL\n";
    return 2;
  }
  try {
    const pirkit::Model model = pirkit::Model::load(arguments[1]);
    pirkit::register_target(*model.context(), {.name = "tiny", .write = write_tiny});
    std::cout << model.to_bytes(pirkit::Format::Text, {.target = "tiny"}).program;
  } catch (const pirkit::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
