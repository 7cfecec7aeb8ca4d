#include "pirkit/ops/interface.h"

#include <algorithm>

#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"

namespace pirkit {

std::vector<Port> inputs_of(const Program& program) {
  std::vector<Port> inputs;
  for (Operation& op : program.body()) {
    if ((op.is("pd_op.data") || op.is("pd_op.feed")) && !is_persistable(*op.result())) {
      inputs.push_back({op.attr("name").as_string(), op.result(), &op});
    }
  }
  return inputs;
}

Value* hoist_first_input(Program& program) {
  const std::vector<Port> inputs = inputs_of(program);
  if (inputs.empty()) return nullptr;
  const Port& first = inputs.front();
  if (first.op->previous()) first.op->move_before(*program.body().first_op());
  return first.value;
}

std::vector<Port> outputs_of(const Program& program) {
  std::vector<Port> outputs;
  for (Operation& op : program.body()) {
    if (op.is("pd_op.fetch")) outputs.push_back({op.attr("name").as_string(), op.operand(0), &op});
  }
  const auto column = [](const Port& port) { return port.op->attr("col").as_int(); };
  std::ranges::stable_sort(outputs, {}, column);
  return outputs;
}

std::vector<Port> parameters_of(const Program& program) {
  using Named = std::pair<std::string_view, Operation*>;  // Cheaper to sort than a Port.
  std::vector<Named> found;
  walk(program, [&](Operation& op) {
    const bool is_parameter = op.is("builtin.parameter");
    if (!(is_parameter || op.is("pd_op.data")) || !is_persistable(*op.result())) return;
    found.emplace_back(op.attr(is_parameter ? "parameter_name" : "name").as_string(), &op);
  });
  std::ranges::stable_sort(found, {}, &Named::first);
  std::vector<Port> parameters;
  for (const auto& [name, op] : found) {
    if (!parameters.empty() && parameters.back().name == name) continue;
    parameters.push_back({std::string(name), op->result(), op});
  }
  return parameters;
}

bool computes_gradient(const Operation& op) {
  return functional_name(op).ends_with("_grad");
}

bool is_training(const Program& program) {
  return any_op(program, computes_gradient);
}

bool is_startup_or_training(const Program& program) {
  const auto sets_parameter = [](const Operation& op) { return op.is("builtin.set_parameter"); };
  return outputs_of(program).empty() || is_training(program) || any_op(program, sets_parameter);
}

}  // namespace pirkit
