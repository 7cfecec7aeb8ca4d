#include "passes/surgery/grad.h"

#include <algorithm>
#include <deque>

#include "decompose/gradients/sweep.h"
#include "ops/control_flow.h"
#include "passes/surgery/cut.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/shape_analysis.h"
#include "pirkit/ops/verify.h"
#include "pirkit/passes/grad.h"
#include "pirkit/passes/passes.h"
#include "support/text.h"

namespace pirkit {
namespace {

void check_float_tensors(const Program& program, ValueRange values) {
  for (const Value* value : values) {
    if (!value) fail(ErrorKind::Usage, "a gradient needs values, and one is missing");
    if (value->block() != &program.body() || !value->defining_op()) {
      fail(ErrorKind::Usage, "{} is inside a branch or a loop", quote(value->name()));
    }
    if (!value->type().is<TensorType>() || !is_float(value->dtype())) {
      fail(ErrorKind::Usage, "{} is {}, and only a float tensor can be differentiated",
           quote(value->name()), to_string(value->type()));
    }
  }
}

/// The values from an input of the sweep, through the op at which it failed, to an output.
std::string path_through_failure(const Sweep& sweep, std::uint32_t first_gradient_op) {
  const auto varies = std::bind_front(&Sweep::varies, &sweep);
  const auto has_gradient = std::bind_front(&Sweep::has_gradient, &sweep);
  std::vector<const Value*> path;
  for (auto* op = sweep.failed_op(); op; op = path.back()->defining_op()) {
    std::vector<Value*> sources = captured_values(*op);
    sources.insert(sources.begin(), op->operands().begin(), op->operands().end());
    const auto source = std::ranges::find_if(sources, varies);
    if (source == sources.end()) break;
    path.push_back(*source);
  }
  std::ranges::reverse(path);
  for (const Operation* op = sweep.failed_op(); op;) {
    const ValueRange results = op->results();
    path.push_back(*std::ranges::find_if(results, has_gradient));
    op = nullptr;
    for (const Use& use : path.back()->uses()) {
      const Operation& user = outermost(use.user());
      if (user.id() < first_gradient_op && std::ranges::any_of(user.results(), has_gradient))
        op = &user;
    }
  }
  constexpr std::ptrdiff_t kShownAtEachEnd = 4;
  if (std::ssize(path) > 2 * kShownAtEachEnd + 1) {
    path.erase(path.begin() + kShownAtEachEnd + 1, path.end() - kShownAtEachEnd);
    path[kShownAtEachEnd] = nullptr;  // Printed as "...".
  }
  return join(path, " -> ", [](const Value* value) {
    return value ? "%" + printable(value->name().str()) : "...";
  });
}

/// "x@GRAD", as Paddle calls it, or "x@GRAD@GRAD" if that is taken.
std::string unused_gradient_name(const std::vector<Port>& ports, std::string name) {
  do {
    name += "@GRAD";
  } while (std::ranges::count(ports, name, &Port::name) > 0);
  return name;
}

std::vector<Value*> build_gradients(Program& program, ValueRange of, ValueRange with_respect_to,
                                    ValueRange weights) {
  ExprBuilder b(program.body());
  const HeldValues outputs(b.ops(), of);
  const HeldValues given(b.ops(), weights);
  // Each of these stands for what it holds where it is defined, even if an op overwrites it.
  std::deque<HeldValues> inputs;
  for (Value* value : with_respect_to) {
    OpBuilder after(*value->defining_op()->next());
    inputs.emplace_back(after, ValueRange{value});
  }
  const auto current_inputs = [&] {
    Exprs values;
    for (const HeldValues& input : inputs) {
      values.push_back(b.wrap(input.values()[0]));
    }
    return values;
  };
  make_functional(program);
  if (const std::vector<Operation*> writes = find_visible_writes(program); !writes.empty()) {
    refuse("cannot differentiate: {} overwrites a parameter or a shared value",
           describe(*writes.front()));
  }
  adopt_types(program, ShapeAnalysis(program));
  verify(program);  // A declared type may have hidden a fault.

  std::vector<Operation*> forward;
  for (Operation& op : program.body()) {
    forward.push_back(&op);
  }
  const Operation* last_forward = forward.back();
  Exprs seeds;
  for (std::size_t i = 0; i < of.size(); ++i) {
    const Expr output = b.wrap(outputs.values()[i]);
    seeds.push_back(weights.empty() ? full_like(output, 1)
                                    : cast(b.wrap(given.values()[i]), output.dtype()));
  }
  Sweep sweep(b, std::move(forward));
  const std::uint32_t first_gradient_op = program.op_id_limit();
  try {
    Exprs gradients = sweep.run(current_inputs(), b.wrap(outputs.values()), seeds);
    std::ranges::transform(gradients, current_inputs(), gradients.begin(), gradient_or_zeros);
    return values_of(gradients);
  } catch (const Error& error) {
    const bool is_refusal = error.kind() == ErrorKind::Unconvertible && sweep.failed_op();
    const std::string path = is_refusal ? path_through_failure(sweep, first_gradient_op) : "";
    program.body().erase_ops_after(last_forward);
    if (!is_refusal) throw;
    refuse("cannot differentiate {}: {}\nIt lies on the path {}", describe(*sweep.failed_op()),
           error.cause(), path);
  }
}

}  // namespace

std::vector<Value*> grad(Program& program, ValueRange of, ValueRange with_respect_to,
                         ValueRange weights) {
  if (!weights.empty() && weights.size() != of.size()) {
    fail(ErrorKind::Usage, "there must be as many weights as values to differentiate");
  }
  name_values(program);
  for (const ValueRange values : {of, with_respect_to, weights}) {
    check_float_tensors(program, values);
  }
  std::vector<Value*> gradients = build_gradients(program, of, with_respect_to, weights);
  // Paddle wants the ops that fetch to come last.
  for (const Port& output : outputs_of(program)) {
    Builder(program.body()).insert(*output.op);
  }
  isolate_storage(program);
  name_values(program);
  return gradients;
}

void add_gradient_outputs(Program& program, const Surgery& surgery) {
  if (surgery.grad.empty()) fail(ErrorKind::Usage, "--wrt and --grad-weights need --grad");
  name_values(program);
  const std::vector<Value*> of = find_values(program, surgery.grad, "differentiate");
  std::vector<Value*> with_respect_to =
      find_values(program, surgery.with_respect_to, "differentiate by");
  std::vector<std::string> names;
  for (std::size_t i = 0; i < with_respect_to.size(); ++i) {
    names.push_back(port_name(surgery.with_respect_to[i], *with_respect_to[i]));
  }
  for (const Port& input : names.empty() ? inputs_of(program) : std::vector<Port>()) {
    if (!is_differentiable(input.value)) continue;
    with_respect_to.push_back(input.value);
    names.push_back(input.name);
  }
  if (names.empty()) fail(ErrorKind::Usage, "the model has no float input; give --wrt");
  check_float_tensors(program, of);

  std::vector<Value*> weights;
  for (std::size_t i = 0; surgery.takes_grad_weights && i < of.size(); ++i) {
    const std::vector<Port> inputs = inputs_of(program);
    OpBuilder b(program.body());
    if (!inputs.empty()) b.set_insertion_after(*inputs.back().op);
    const std::string name = unused_gradient_name(inputs, port_name(surgery.grad[i], *of[i]));
    weights.push_back(b.input(name, of[i]->type()));
  }
  const std::vector<Value*> gradients = grad(program, of, with_respect_to, weights);
  OpBuilder b(program.body());
  for (std::size_t i = 0; i < gradients.size(); ++i) {
    std::vector<Port> ports = outputs_of(program);
    const std::size_t column = ports.size();
    std::ranges::copy(inputs_of(program), std::back_inserter(ports));
    b.output(unused_gradient_name(ports, names[i]), column, gradients[i]);
  }
  eliminate_dead_code(program);
  isolate_storage(program);
}

}  // namespace pirkit
