#include "targets/onnx/copies.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "ops/control_flow.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/interface.h"
#include "targets/onnx/clean_up.h"

namespace pirkit::onnx {
namespace {

/// Gives the loop that takes the place of `loop`.
Operation& carry_captured_values(Operation& loop) {
  std::vector<Value*> captured = captured_values(loop);
  std::erase_if(captured, [](const Value* value) { return constant_tensor(value).has_value(); });
  // The trip count and the condition come first, and the scanned values last.
  const std::size_t carried = loop.num_operands() - 2;
  Operation& yield = *loop.body().last_op();
  std::vector<Value*> yielded = yield.operands().to_vector();
  const auto is_in_the_body = [&](const Use& use) {
    return &use.user() != &loop && loop.contains(use.user());
  };
  std::vector<Value*> arguments;
  for (Value* value : captured) {
    Value* argument = arguments.emplace_back(loop.body().add_argument(value->type()));
    value->replace_uses_if(argument, is_in_the_body);
  }
  yielded.insert(yielded.begin() + 1 + carried, arguments.begin(), arguments.end());
  yield.set_operands(yielded);
  append_operands(loop, captured);

  std::vector<Value*> results = loop.results().to_vector();
  std::vector<Type> types = types_of(results);
  const std::vector<Type> added = types_of(captured);
  types.insert(types.begin() + carried, added.begin(), added.end());
  Operation& wider = Builder(loop).insert(
      loop.program().create_op(loop.name(), loop.operands(), types, loop.attrs(), 1));
  wider.region(0).take_blocks(loop.region(0));
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i] = wider.result(i < carried ? i : i + captured.size());
  }
  loop.replace_with(results);
  return wider;
}

/// Runtimes drop an Identity, and merge equal nodes. So a copy is a choice between the value and a
/// number that no other copy has.
class Copier {
 public:
  explicit Copier(Graph& graph) : graph_(graph) {}

  bool has_copied() const { return copies_ > 0; }

  void copy_operand(Operation& user, std::size_t index) {
    if (Value* original = user.operand(index))
      user.set_operand(index, copy_before(user, *original));
  }

  /// A constant needs no copy.
  Value* copy_before(Operation& place, Value& original) {
    if (constant_tensor(&original)) return &original;
    ExprBuilder b(place);
    graph_.use(b);
    const Expr source = b.wrap(&original);
    const DType dtype = source.dtype();
    const DType wide = is_float(dtype) ? DType::F32 : DType::I32;
    const Expr x = converted(source, size_of(dtype) < size_of(wide) ? wide : dtype);
    const Expr chosen = graph_.node("Where", {b.constant(true, DType::Bool), x, ++copies_});
    Value* copy = converted(chosen, dtype).value();
    copy->set_type(original.type());
    return copy;
  }

 private:
  Expr converted(Expr x, DType dtype) {
    return x.dtype() == dtype ? x : graph_.node("Cast", {x}, {{"to", dtype}});
  }

  Graph& graph_;
  std::int64_t copies_ = 0;
};

/// The loop carries every computed value that it reads, and what goes in or comes out is a copy.
void isolate_loop(Operation& original, Copier& copier) {
  Operation& loop = carry_captured_values(original);
  for (Operation* user : {&loop, loop.body().last_op()}) {
    for (std::size_t i = 0; i < user->num_operands(); ++i) {
      copier.copy_operand(*user, i);
    }
  }
  for (const Value* result : loop.results()) {
    for (const Use& use : result->uses()) {
      if (use.user().dialect() != "onnx") copier.copy_operand(use.user(), use.index());
    }
  }
}

/// Each repeat of a tensor that the body gives becomes the maximum of the one before and itself.
/// `Copier` would not do, since this runtime drops a Where with a constant condition.
void separate_equal_results(Operation& loop, Graph& graph) {
  Operation& yield = *loop.body().last_op();
  ExprBuilder b(yield);
  graph.use(b);
  std::unordered_map<const Value*, Value*> last_given;
  for (std::size_t i = 0; i < yield.num_operands(); ++i) {
    Value* given = yield.operand(i);
    if (!given->type().is<TensorType>()) continue;
    const Value* source = given;
    while (const Operation* identity = defined_by(source, "onnx.Identity")) {
      source = identity->operand(0);
    }
    const auto [last, is_first] = last_given.try_emplace(source, given);
    if (is_first) continue;
    const Expr x = b.wrap(last->second);
    last->second = graph.node(x.dtype() == DType::Bool ? "Or" : "Max", {x, x}).value();
    last->second->set_type(given->type());
    yield.set_operand(i, last->second);
  }
}

/// What a branch gives is a copy. So is an image that it reads, since a copy has the plain layout.
void isolate_branches(Operation& choice, Copier& copier) {
  const auto is_image = [](const Value* value) {
    const TensorType* tensor = value ? value->type().get_if<TensorType>() : nullptr;
    return tensor && is_float(tensor->dtype) && tensor->dims.size() >= 3;
  };
  for (Value* outer : captured_values(choice)) {
    if (!is_image(outer)) continue;
    outer->replace_uses_if(copier.copy_before(choice, *outer),
                           [&](const Use& use) { return choice.contains(use.user()); });
  }
  for_each_block(choice, [&](Block& branch) {
    Operation& yield = *branch.last_op();
    for (std::size_t i = 0; i < yield.num_operands(); ++i) {
      copier.copy_operand(yield, i);
    }
  });
}

bool is_read_by_a_node(const Value& value) {
  return std::ranges::any_of(value.uses(),
                             [](const Use& use) { return !use.user().is("pd_op.fetch"); });
}

/// Whether `value` comes from a Squeeze through one or more rectifiers or sums.
bool follows_a_squeeze(const Value& value) {
  constexpr std::array kPassed = {"onnx.Relu", "onnx.LeakyRelu", "onnx.PRelu", "onnx.Clip",
                                  "onnx.Add"};
  const auto is_passed = [&](const Operation* op) {
    return op && std::ranges::count(kPassed, op->name().str()) > 0;
  };
  for (const Operation* op = value.defining_op(); is_passed(op);
       op = op->operand(0)->defining_op()) {
    if (defined_by(op->operand(0), "onnx.Squeeze")) return true;
  }
  return false;
}

void copy_outputs(const Program& program, Copier& copier, bool (*needs_copy)(const Value&)) {
  // A value that is fetched twice under one name must stay one value.
  std::unordered_map<const Value*, Value*> copies;
  for (const Port& output : outputs_of(program)) {
    if (!needs_copy(*output.value)) continue;
    if (!copies.contains(output.value)) copier.copy_operand(*output.op, 0);
    output.op->set_operand(0, copies.emplace(output.value, output.op->operand(0)).first->second);
  }
}

/// An empty constant has no elements to copy, so a node makes a tensor of its sizes.
void compute_empty_outputs(Program& program, Graph& graph) {
  std::unordered_map<const Value*, Value*> computed;
  for (const Port& output : outputs_of(program)) {
    const std::optional<Tensor> tensor = constant_tensor(output.value);
    if (!tensor || tensor->byte_size() > 0) continue;
    Value*& empty = computed[output.value];
    if (!empty) {
      ExprBuilder b(*output.op);
      graph.use(b);
      const Expr zeros = graph.node("ConstantOfShape", {b.int_array(output.value->dims())});
      empty = graph.node("Cast", {zeros}, {{"to", tensor->dtype()}}).value();
      empty->set_type(output.value->type());
    }
    output.op->set_operand(0, empty);
  }
  if (!computed.empty()) make_initializers(program);
}

/// A large constant is a layer's weight, which may be shared, unless it is joined.
void unshare_constants(Operation& node) {
  constexpr std::size_t kLargestCopiedBytes = 4096;
  for (std::size_t i = 0; i < node.num_operands(); ++i) {
    const Value* operand = node.operand(i);
    const std::optional<Tensor> tensor = operand ? constant_tensor(operand) : std::nullopt;
    if (!tensor || std::next(operand->uses().begin()) == UseRange::end()) continue;
    if (tensor->byte_size() <= kLargestCopiedBytes || node.is("onnx.Concat"))
      node.set_operand(i, add_weight(node.program(), *tensor));
  }
}

}  // namespace

void add_protective_copies(Program& program, Graph& graph) {
  const Quirks& quirks = graph.quirks();
  Copier copier(graph);
  const auto protect_regions = [&](Operation& op) {
    if (quirks.loops_share_memory && op.is("onnx.Loop")) {
      isolate_loop(op, copier);
    } else if (quirks.confuses_equal_loop_results && op.is("onnx.Loop")) {
      separate_equal_results(op, graph);
    } else if (quirks.branches_share_memory && op.is("onnx.If")) {
      isolate_branches(op, copier);
    }
  };
  walk(program, protect_regions, WalkOrder::Post);
  if (quirks.loses_shared_outputs) copy_outputs(program, copier, is_read_by_a_node);
  if (quirks.moves_squeezes) copy_outputs(program, copier, follows_a_squeeze);
  if (copier.has_copied()) make_initializers(program);
  if (quirks.loses_sizes_of_empty_constants) compute_empty_outputs(program, graph);
  if (quirks.reads_a_constant_once) {
    walk(program, [](Operation& op) {
      if (op.dialect() == "onnx") unshare_constants(op);
    });
  }
}

}  // namespace pirkit::onnx
