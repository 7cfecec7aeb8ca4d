// Branches and loops. The program is functional by now, so a region changes only what it yields.

#include "ops/control_flow.h"

#include <algorithm>

#include "decompose/forms.h"
#include "formats/onnx/writer.h"
#include "pirkit/ops/access.h"
#include "targets/onnx/barriers.h"
#include "targets/onnx/hooks.h"
#include "targets/onnx/rules.h"

namespace pirkit::onnx {
namespace {

/// Protobuf parses messages 100 deep. Each region takes three levels, and the type of a value nine.
constexpr int kMostNestedRegions = 30;

void check_regions(Graph& g, const Operation& op) {
  int depth = 0;
  for (const Operation* around = &op; around; around = around->parent_op()) {
    ++depth;
  }
  if (depth > kMostNestedRegions) {
    refuse("branches and loops are nested past the limit of {}, which ONNX runtimes can parse",
           kMostNestedRegions);
  }
  if (body_leaves_a_value_out(op)) refuse("its body leaves a value out");
  for (const Value* result : op.results()) {
    if (!result->type().dense())
      refuse("it gives {}, which is not a tensor", to_string(result->type()));
    if (result->type().is<TensorArrayType>() && !scanned_element(*result))
      g.require_opset(13, "a sequence in If or Loop");
  }
}

bool are_of_one_kind(Type a, Type b) {
  return a.is<TensorArrayType>() == b.is<TensorArrayType>() &&
         (a.is<TensorArrayType>() || a.dtype() == b.dtype());
}

Value* as_condition(Expr condition) {
  return to_scalar(cast(condition, DType::Bool)).value();
}

Exprs lower_branch(Graph& g, const OpView& op) {
  Operation& choice = op.operation();
  if (choice.num_results() == 0) return {Expr()};
  check_regions(g, choice);
  for (const Value* result : choice.results()) {
    const Type first = choice.body(0).last_op()->operand(result->index())->type();
    const Type second = choice.body(1).last_op()->operand(result->index())->type();
    if (!are_of_one_kind(first, second))
      refuse("one branch gives {} and the other {}", to_string(first), to_string(second));
  }
  if (g.quirks().loses_branch_results) branch_results_pinned(op);
  ExprBuilder& b = op.builder();
  Value* condition = as_condition(op.input());
  Operation& node = b.ops().insert(choice.program().create_op(
      b.context().identifier("onnx.If"), {condition}, types_of(choice.results()), {}, 2));
  node.region(0).take_blocks(choice.region(0));
  node.region(1).take_blocks(choice.region(1));
  return b.wrap(node.results());
}

/// A variable that a loop is the first to set starts as a constant that nothing reads, of any rank
/// and dtype. ONNX wants those of the later values.
Expr initial_value(const OpView& op, std::size_t index) {
  ExprBuilder& b = op.builder();
  const Block& body = op.operation().body();
  Value& argument = *body.argument(index);
  Expr initial = b.wrap(op.operation().operand(index + 1));
  const Type later = body.last_op()->operand(index + 1)->type();
  if (later.is<TensorType>() && !argument.has_uses() && initial.real()) {
    initial = reshape(cast(initial, later.dtype()), Ints(later.rank(), 1));
    argument.set_type(b.context().tensor_type(later.dtype(), Ints(later.rank(), kDynamic)));
  }
  if (!are_of_one_kind(initial.type(), later) ||
      (initial.has_rank() && initial.rank() != later.rank())) {
    refuse("a loop turns {} into {}", to_string(initial.type()), to_string(later));
  }
  return initial;
}

/// `initial` again, where the sizes that `argument` leaves open seem to depend on the data.
Expr with_hidden_sizes(Graph& g, Expr initial, const Value& argument) {
  if (!initial.has_rank() || is_static(argument.dims())) return initial;
  if (initial.rank() != argument.rank())
    refuse("a loop turns {} into {}", to_string(initial.type()), to_string(argument.type()));
  const Expr count = reduce_sum(to_index(flatten(corner_of_an_input(initial.builder()) != 0)), {0});
  const Expr zero = minimum(count, 0);
  Exprs sizes = sizes_of(initial);
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    if (argument.dims()[axis] == kDynamic) sizes[axis] = sizes[axis] + zero;
  }
  return assume(g.node("Reshape", {initial, initial.builder().ints(sizes)}), argument.dims());
}

/// ONNX's checker takes no negative size in a Concat, and does not follow one through a Reshape.
Value* without_negative_sizes(Graph& g, Expr argument) {
  if (!argument.has_rank() || is_static(argument.dims())) return argument.value();
  const Expr same = g.node("Reshape", {argument, g.node("Shape", {argument})});
  return assume(same, argument.dims()).value();
}

Exprs lower_loop(Graph& g, const OpView& op) {
  Operation& loop = op.operation();
  if (loop.num_results() == 0) return {Expr()};
  check_regions(g, loop);
  ExprBuilder& b = op.builder();
  Operation& yield = *loop.body().last_op();

  // A Loop gives the carried values, and then the scanned ones.
  std::vector<Value*> carried;
  std::vector<Value*> scanned;
  std::ranges::partition_copy(
      loop.results(), std::back_inserter(scanned), std::back_inserter(carried),
      [](const Value* result) { return scanned_element(*result) != nullptr; });
  std::vector<Value*> operands = {nullptr, as_condition(op.input())};
  std::vector<Type> types = types_of(carried);
  for (const Value* result : carried) {
    Expr initial = initial_value(op, result->index());
    if (g.quirks().keeps_initial_sizes)
      initial = with_hidden_sizes(g, initial, *loop.body().argument(result->index()));
    operands.push_back(initial.value());
  }
  for (const Value* result : scanned) {
    types.push_back(result->sole_user()->result()->type());
  }
  Operation& node = b.ops().create("onnx.Loop", operands, types, {}, 1);
  if (g.quirks().wants_negative_sizes)
    node.set_attr(kNegativeSizesAttr, b.context().attribute(true));

  b.set_insertion_before(*loop.body().first_op());
  Block& body = node.body();
  body.add_arguments(
      {b.context().tensor_type(DType::I64, {}), b.context().tensor_type(DType::Bool, {})});
  Exprs results(loop.num_results());
  for (const Value* result : carried) {
    results[result->index()] = b.wrap(node.result(body.arguments().size() - 2));
    Value* argument = loop.body().argument(result->index());
    Value* given = body.add_argument(argument->type());
    given->set_name(argument->name());
    argument->replace_all_uses_with(
        g.quirks().wants_negative_sizes ? without_negative_sizes(g, b.wrap(given)) : given);
  }
  b.set_insertion_before(yield);
  std::vector<Value*> yielded = {as_condition(b.wrap(yield.operand(0)))};
  for (const Value* result : carried) {
    yielded.push_back(yield.operand(result->index() + 1));
  }
  std::vector<Operation*> writes;
  for (const Value* result : scanned) {
    writes.push_back(yield.operand(result->index() + 1)->defining_op());
    Value* rows = node.result(yielded.size() - 1);
    yielded.push_back(squeeze(b.wrap(scanned_element(*result)), {0}).value());
    result->sole_user()->replace_with({rows, nullptr});
  }
  yield.set_operands(yielded);
  for (Operation* write : writes) {
    Operation* length = operand(*write, "i")->defining_op();
    write->erase();
    length->erase();
  }
  for (Operation& inner : loop.body()) {
    body.push_back(inner);
  }
  return results;
}

}  // namespace

HookTable<Lowering> control_flow_lowerings() {
  return {
      {"branch", lower_branch},
      {"loop", lower_loop},
  };
}

}  // namespace pirkit::onnx
