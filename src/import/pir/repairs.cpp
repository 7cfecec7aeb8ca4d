#include "import/pir/repairs.h"

#include <unordered_set>

#include "pirkit/ops/interface.h"
#include "pirkit/ops/op_builder.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::versions {

void mend_trainable(Program& program, bool may_change, std::vector<std::string>& notes) {
  if (program.header().trainable || parameters_of(program).empty()) return;
  program.header().trainable = may_change;
  notes.emplace_back(
      may_change ? "marked the file as trainable, without which Paddle does not load its parameters"
                 : "Paddle cannot run a file that has parameters and is not marked trainable; "
                   "--target repairs that");
}

void mend_inputs_named_as_outputs(Program& program, std::vector<std::string>& notes) {
  std::unordered_set<std::string> output_names;
  for (Port& output : outputs_of(program)) {
    output_names.insert(std::move(output.name));
  }
  const std::vector<Port> inputs = inputs_of(program);
  for (std::size_t column = 0; column < inputs.size(); ++column) {
    const auto& [name, value, op] = inputs[column];
    if (!op->is("pd_op.data") || !output_names.contains(name)) continue;
    OpBuilder b(*op);
    const Operation& feed = b.op("feed", {}, {{"name", name}, {"col", column}}, {value->type()});
    op->replace_with(feed.results());
    notes.push_back(strformat(
        "{} names an input and an output, so it is written as a feed op: the predictor needs that, "
        "and paddle.jit.load fails on it",
        quote(name)));
  }
}

}  // namespace pirkit::versions
