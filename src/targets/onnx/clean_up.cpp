#include "targets/onnx/clean_up.h"

#include <unordered_map>
#include <unordered_set>

#include "formats/onnx/writer.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/interface.h"
#include "pirkit/passes/passes.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::onnx {
namespace {

class UniqueNames {
 public:
  bool is_taken(const std::string& name) const { return repeats_.contains(name); }

  /// `wanted`, with a number after it if it is taken.
  std::string take(const std::string& wanted) {
    std::string name = wanted;
    while (is_taken(name)) {
      name = strformat("{}_{}", wanted, ++repeats_[wanted]);
    }
    repeats_[name] = 0;
    return name;
  }

 private:
  std::unordered_map<std::string, std::size_t> repeats_;
};

/// Makes operand `index` of `user` a copy of what it was.
Value* copy_operand(Operation& user, std::size_t index) {
  Value* original = user.operand(index);
  Value* copy = Builder(user).create("onnx.Identity", {original}, {original->type()}).result();
  user.set_operand(index, copy);
  return copy;
}

void give_own_results(Operation& yield, Graph& g) {
  std::unordered_set<const Value*> given;
  for (std::size_t i = 0; i < yield.num_operands(); ++i) {
    Value* value = yield.operand(i);
    const bool is_computed_here = value->defining_op() && value->block() == yield.block();
    if (is_computed_here && !literal_tensor(value) && given.insert(value).second) continue;
    if (g.opset() >= 14 || !value->type().is<TensorArrayType>()) {
      copy_operand(yield, i);
      continue;
    }
    // Identity does not take a sequence yet.
    ExprBuilder b(yield);
    g.use(b);
    const Expr longer = g.node("SequenceInsert", {b.wrap(value), b.constant(0, value->dtype())});
    yield.set_operand(i, g.node("SequenceErase", {longer}).value());
  }
}

void forget_ranks_that_differ(const Operation& choice) {
  for (Value* result : choice.results()) {
    const Type first = choice.body(0).last_op()->operand(result->index())->type();
    const Type second = choice.body(1).last_op()->operand(result->index())->type();
    const bool agree =
        first.is<TensorType>() && second.is<TensorType>() && first.rank() == second.rank();
    if (agree || !result->type().is<TensorType>()) continue;
    result->set_type(choice.context().type(ElementType{result->dtype()}));
  }
}

/// Empty for a tensor that is too large to be worth a comparison.
std::string identity_of(const Tensor& tensor) {
  constexpr std::size_t kLargestSharedBytes = 4096;
  if (tensor.byte_size() > kLargestSharedBytes) return {};
  const Bytes bytes = tensor.bytes();
  return strformat("{}{}", short_name(tensor.dtype()), shape_to_string(tensor.dims()))
      .append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

class Namer {
 public:
  Namer(Program& program, const Legalizer& legalizer) : legalizer_(legalizer), program_(program) {}

  void run() {
    for (const Port& input : inputs_of(program_)) {
      name_port(*input.value, input.name);
    }
    for (const Port& output : outputs_of(program_)) {
      name_output(output);
    }
    // Names that come from the Paddle model have the first choice.
    for_each_value([&](Value& value) {
      if (!value.name().empty()) name(value, std::string(value.name()));
    });
    for_each_value([&](Value& value) { name(value, invented_name(value)); });
    walk(program_, [&](Operation& op) {
      if (op.dialect() == "onnx") name_node(op);
    });
  }

 private:
  void name(Value& value, const std::string& wanted) {
    if (!named_.insert(&value).second) return;
    value.set_name(program_.context().identifier(value_names_.take(wanted)));
  }

  void name_port(Value& value, const std::string& wanted) {
    if (wanted.empty()) refuse("an input or output has no name");
    if (value_names_.is_taken(wanted)) {
      refuse("two inputs or outputs are called {}; --rename can tell them apart", quote(wanted));
    }
    name(value, wanted);
  }

  void name_output(const Port& output) {
    const auto earlier = fetched_.emplace(output.name, std::pair(output.value, output.value));
    auto& [original, named] = earlier.first->second;
    if (!earlier.second && original == output.value) return output.op->set_operand(0, named);
    const bool is_port = named_.contains(output.value);
    if (is_port && output.value->name() == output.name) return;
    if (is_port || output.value->defining_op()->dialect() != "onnx")
      named = copy_operand(*output.op, 0);
    name_port(*output.op->operand(0), output.name);
  }

  void for_each_value(FunctionRef<void(Value&)> visit) const {
    walk(program_, [&](const Operation& op) {
      if (op.is("pd_op.fetch")) return;
      for (Value* result : op.results()) {
        visit(*result);
      }
      for (const Region* region : op.regions()) {
        for (Value* argument : region->front().arguments()) {
          visit(*argument);
        }
      }
    });
  }

  std::string invented_name(const Value& value) const {
    const Operation* op = value.defining_op();
    if (!op) return "loop_value";
    if (op->is("builtin.parameter")) return "constant";
    const Operation* origin = &legalizer_.origin_of(*op);
    if (origin->num_results() == 0 || origin->result()->name().empty()) {
      return std::string(op->short_name());
    }
    return strformat("{}/{}", origin->result()->name().str(), op->short_name());
  }

  /// After its first result, and the layer if Paddle recorded that: "/ResNet/Conv2D/conv2d_0".
  void name_node(Operation& op) {
    const auto* layer = legalizer_.origin_of(op).find_attr("struct_name").get_if<std::string>();
    const std::string wanted = strformat("{}{}", layer ? *layer : "", op.result()->name().str());
    op.set_attr(kNodeNameAttr, program_.context().attribute(node_names_.take(wanted)));
  }

  const Legalizer& legalizer_;
  Program& program_;
  UniqueNames value_names_;
  UniqueNames node_names_;
  std::unordered_set<const Value*> named_;
  /// By an output's name: the value that was fetched, and the one that has the name.
  std::unordered_map<std::string, std::pair<Value*, Value*>> fetched_;
};

}  // namespace

void give_regions_own_results(Program& program, Graph& graph) {
  const auto visit = [&](Operation& op) {
    if (op.is("cf.yield")) give_own_results(op, graph);
    if (op.is("onnx.If")) forget_ranks_that_differ(op);
  };
  walk(program, visit, WalkOrder::Post);
}

void make_initializers(Program& program) {
  std::unordered_map<std::string, Value*> shared;
  walk(program, [&](Operation& op) {
    if (op.is("builtin.parameter") && op.parent_op()) op.move_before(*program.body().first_op());
    const std::optional<Tensor> tensor =
        op.num_results() == 1 ? literal_tensor(op.result()) : std::nullopt;
    if (!tensor) return;
    const std::string identity = identity_of(*tensor);
    Value*& initializer = shared[identity];
    if (!initializer || identity.empty()) initializer = add_weight(program, *tensor);
    op.replace_with({initializer});
  });
}

void sweep(Program& program) {
  eliminate_dead_code(program);
  eliminate_common_subexpressions(program);
}

void name_everything(Program& program, const Legalizer& legalizer) {
  Namer(program, legalizer).run();
}

}  // namespace pirkit::onnx
