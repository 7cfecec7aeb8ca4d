// Runs a pass of its own after the standard ones, and prints the result: join_relus MODEL

#include <iostream>
#include <span>

#include <pirkit/model/model.h>
#include <pirkit/passes/pipeline.h>
#include <pirkit/passes/rewriter.h>
#include <pirkit/support/error.h>
#include <pirkit/text.h>

namespace {

pirkit::Replacement drop_outer_relu(pirkit::Rewriter& rewriter, pirkit::Operation& op) {
  if (!rewriter.producer(op.operand(0), "relu")) return {};
  return {op.operand(0)};
}

void join_relus(pirkit::Program& program) {
  pirkit::apply_patterns(program, {{"relu", drop_outer_relu}});
}

}  // namespace

int main(int count, char** words) {
  const std::span arguments(words, count);
  if (arguments.size() != 2) {
    std::cerr << "usage: join_relus MODEL\n";
    return 2;
  }
  try {
    const pirkit::Model model = pirkit::Model::load(arguments[1]);

    pirkit::PassManager passes = pirkit::standard_pipeline();
    passes.add({"relus", "joins relu(relu(x))", join_relus});
    passes.run(model.program());

    std::cout << pirkit::to_text(model.program());
  } catch (const pirkit::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
