#include "convert/onnx/half_precision.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

#include "convert/onnx/dialect.h"
#include "convert/onnx/node.h"
#include "ir/elements.h"
#include "pirkit/ir/walk.h"
#include "support/format.h"

namespace pirkit::onnx {
namespace {

constexpr float kLargestHalf = 65504;
constexpr float kSmallestNormalHalf = 0x1p-14F;
/// A Gather from a constant of this many elements is an embedding, and not a look-up of sizes.
constexpr std::int64_t kSmallestEmbedding = 1 << 12;

/// Whether it is worth a cast to run this in float16.
bool leads(const Node& node) {
  if (node.is({"Gather"})) {
    const std::optional<Tensor> table = node.input().constant();
    return table && table->size() >= kSmallestEmbedding;
  }
  return node.is({"Conv", "ConvTranspose", "Einsum", "GRU", "Gemm", "LSTM", "MatMul", "RNN"});
}

/// ONNX Runtime 1.32 crashes when it fuses such a Transpose into a float16 MatMul.
bool moves_batch_of_product(const Node& node) {
  if (!node.is({"Transpose"}) || node.ints("perm", {0}).front() == 0) return false;
  const UseRange uses = node.output().value()->uses();
  return std::any_of(uses.begin(), UseRange::end(),
                     [](const Use& use) { return use.user().is("onnx.MatMul"); });
}

/// Whether it is safe in float16. Sums, powers, quotients and what takes coordinates are not.
bool follows(const Node& node) {
  if (moves_batch_of_product(node)) return false;
  return node.is({"Abs",
                  "Add",
                  "ArgMax",
                  "ArgMin",
                  "AveragePool",
                  "BatchNormalization",
                  "Clip",
                  "Concat",
                  "DepthToSpace",
                  "Elu",
                  "Erf",
                  "Expand",
                  "Flatten",
                  "Gather",
                  "GatherElements",
                  "GatherND",
                  "Gelu",
                  "GlobalAveragePool",
                  "GlobalMaxPool",
                  "HardSigmoid",
                  "HardSwish",
                  "InstanceNormalization",
                  "LayerNormalization",
                  "LeakyRelu",
                  "Max",
                  "MaxPool",
                  "Min",
                  "Mul",
                  "Neg",
                  "PRelu",
                  "Pad",
                  "ReduceMax",
                  "ReduceMin",
                  "Relu",
                  "Reshape",
                  "Resize",
                  "Sigmoid",
                  "Slice",
                  "Softmax",
                  "Split",
                  "Squeeze",
                  "Sub",
                  "Tanh",
                  "Tile",
                  "Transpose",
                  "Unsqueeze",
                  "Where"}) ||
         (node.is({"Div"}) && node.input(1).constant());
}

void for_each_float(Bytes bytes, auto visit) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(float)) {
    float value = 0;
    std::memcpy(&value, &bytes[at], sizeof(float));
    visit(value);
  }
}

float largest_finite_magnitude(const Tensor& tensor) {
  float largest = 0;
  tensor.stream([&](Bytes piece) {
    for_each_float(piece, [&](float value) {
      if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    });
  });
  return largest;
}

/// Whether the results are small, or no numbers at all, however large the operands are.
bool bounds_its_results(const Node& node) {
  return node.is({"HardSigmoid", "InstanceNormalization", "LayerNormalization",
                  "GroupNormalization", "RMSNormalization", "Sigmoid", "Softmax", "Tanh"});
}

Tensor to_half(const Tensor& tensor) {
  return Tensor::computed(DType::F16, tensor.dims(), [tensor](FunctionRef<void(Bytes)> consume) {
    std::vector<Float16> halves;
    tensor.stream([&](Bytes piece) {
      halves.clear();
      for_each_float(piece, [&](float value) { halves.push_back(static_cast<Float16>(value)); });
      consume(std::as_bytes(std::span(halves)));
    });
  });
}

Type with_dtype(Context& context, Type type, DType dtype) {
  if (type.is<ElementType>()) return context.type(ElementType{dtype});
  return context.tensor_type(dtype, type.dims());
}

class HalfPrecision {
 public:
  explicit HalfPrecision(Graph& graph) : graph_(graph), context_(graph.program().context()) {}

  void run() {
    find_huge_values(graph_.program().body());
    std::vector<Operation*> ops;
    walk(graph_.program(), [&](Operation& op) { ops.push_back(&op); });
    for (Operation* op : ops) {
      convert(*op);
    }
  }

 private:
  bool is_halved(const Value* value) const { return halved_.contains(value); }

  /// Whether it is a float32 tensor, or was one.
  bool is_single(Value* value) const {
    const Term term(graph_, value);
    return value && !term.is_sequence() && (term.dtype() == DType::F32 || is_halved(value));
  }

  bool may_be_half(const Form& form, const Form::Slots& slots, std::size_t index) const {
    return form.types.at(slots.at(index)).has(DType::F16);
  }

  /// The form of `node` if it is to run in float16.
  const Form* half_form(const Node& node) {
    if (node.operation().dialect() != "onnx" || !(leads(node) || follows(node))) return nullptr;
    const Form* form = form_at(forms_of(context_, node.name()), graph_.opset());
    bool has_half_operand = false;
    for (std::size_t i = 0; i < node.operation().num_operands(); ++i) {
      const Term input = node.input(i);
      if (!input.exists() || !is_single(input.value()) || !may_be_half(*form, form->inputs, i))
        continue;
      if (is_halved(input.value())) {
        has_half_operand = true;
      } else if (!may_narrow(input, node)) {
        return nullptr;
      } else {
        has_half_operand |= leads(node);
      }
    }
    return has_half_operand ? form : nullptr;
  }

  float magnitude_of(Term constant) {
    const auto [known, is_new] = magnitudes_.try_emplace(constant.value());
    if (is_new) known->second = largest_finite_magnitude(constant.constant().value());
    return known->second;
  }

  /// Whether it is a constant beyond float16's range, or is computed from one.
  bool is_huge(Term term) {
    if (!term.exists() || !is_single(term.value())) return false;
    return term.constant() ? magnitude_of(term) > kLargestHalf : huge_.contains(term.value());
  }

  bool gives_huge(const Node& node) {
    if (node.is({"ConstantOfShape"})) {
      const double fill = std::abs(node.operation().attr("value").as_double());
      return std::isfinite(fill) && fill > kLargestHalf;
    }
    if (bounds_its_results(node)) return false;
    // A huge divisor, variance or bound of a Clip makes nothing larger.
    if (node.is({"Clip", "Div"})) return is_huge(node.input());
    Terms inputs = node.inputs();
    if (node.is({"BatchNormalization"})) inputs.pop_back();
    for (const Region* region : node.operation().regions()) {
      for (Value* yielded : region->front().last_op()->operands()) {
        inputs.emplace_back(graph_, yielded);
      }
    }
    return std::ranges::any_of(inputs, [&](Term input) { return is_huge(input); });
  }

  /// Notes which values are computed from constants beyond float16's range.
  void find_huge_values(const Block& block) {
    for (const Operation& op : block) {
      if (op.dialect() != "onnx") continue;
      const Node node(graph_, op);
      for (const Region* region : op.regions()) {
        for (Value* argument : region->front().arguments()) {
          if (is_huge(node.input(argument->index()))) huge_.insert(argument);
        }
        find_huge_values(region->front());
      }
      if (gives_huge(node)) huge_.insert(op.results().begin(), op.results().end());
    }
  }

  bool may_narrow(Term input, const Node& user) {
    if (is_huge(input)) return false;
    if (input.constant()) {
      const float largest = magnitude_of(input);
      return largest == 0 || largest >= kSmallestNormalHalf;  // Or it would lose its digits.
    }
    // A cast there would keep the runtime from seeing a quantised layer.
    return leads(user) && !Node::behind(input, {"DequantizeLinear"});
  }

  void convert(Operation& op) {
    const Node node(graph_, op);
    if (node.is({"Shape", "Size"})) return;
    const Form* form = half_form(node);
    for (std::size_t i = 0; i < op.num_operands(); ++i) {
      if (!is_single(op.operand(i))) continue;
      const bool wants_half = form && may_be_half(*form, form->inputs, i);
      if (wants_half != is_halved(op.operand(i))) op.set_operand(i, counterpart(*op.operand(i)));
    }
    for (Value* result : op.results()) {
      if (!form || !is_single(result) || !may_be_half(*form, form->outputs, result->index()))
        continue;
      result->set_type(with_dtype(context_, result->type(), DType::F16));
      halved_.insert(result);
    }
  }

  /// `value` in the other precision. It is made once, where `value` is, and so outside any loop
  /// that only reads it.
  Value* counterpart(Value& value) {
    Value*& other = counterparts_[&value];
    if (other) return other;
    if (const std::optional<Tensor> tensor = Term(graph_, &value).constant()) {
      other = graph_.constant(to_half(*tensor)).value();
      other->set_name(value.name());
      return other;
    }
    const DType dtype = is_halved(&value) ? DType::F32 : DType::F16;
    Builder builder(*value.block());
    builder.set_insertion_at_start(*value.block());
    if (value.defining_op()) builder.set_insertion_after(*value.defining_op());
    other = builder
                .create("onnx.Cast", {&value}, {with_dtype(context_, value.type(), dtype)},
                        {builder.named("to", context_.attribute(dtype))})
                .result();
    if (!value.name().empty()) {
      other->set_name(
          context_.identifier(strformat("{}/{}", value.name().str(), long_name(dtype))));
    }
    return other;
  }

  Graph& graph_;
  Context& context_;
  std::unordered_set<const Value*> halved_;
  std::unordered_map<const Value*, Value*> counterparts_;
  std::unordered_map<const Value*, float> magnitudes_;
  std::unordered_set<const Value*> huge_;
};

}  // namespace

void use_half_precision(Graph& graph) {
  HalfPrecision(graph).run();
}

}  // namespace pirkit::onnx
