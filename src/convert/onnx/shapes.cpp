#include "convert/onnx/shapes.h"

#include <algorithm>
#include <unordered_set>

#include "convert/onnx/shape_rules.h"

namespace pirkit::onnx {
namespace {

bool is_elementwise(const Node& node) {
  static const std::unordered_set<std::string_view> kNames = {"Abs",
                                                              "Acos",
                                                              "Acosh",
                                                              "Add",
                                                              "And",
                                                              "Asin",
                                                              "Asinh",
                                                              "Atan",
                                                              "Atanh",
                                                              "BitShift",
                                                              "BitwiseAnd",
                                                              "BitwiseNot",
                                                              "BitwiseOr",
                                                              "BitwiseXor",
                                                              "Cast",
                                                              "Ceil",
                                                              "Celu",
                                                              "Clip",
                                                              "Cos",
                                                              "Cosh",
                                                              "Div",
                                                              "Elu",
                                                              "Equal",
                                                              "Erf",
                                                              "Exp",
                                                              "Floor",
                                                              "Gelu",
                                                              "Greater",
                                                              "GreaterOrEqual",
                                                              "HardSigmoid",
                                                              "HardSwish",
                                                              "Identity",
                                                              "IsInf",
                                                              "IsNaN",
                                                              "LeakyRelu",
                                                              "Less",
                                                              "LessOrEqual",
                                                              "Log",
                                                              "Max",
                                                              "Mean",
                                                              "Min",
                                                              "Mish",
                                                              "Mod",
                                                              "Mul",
                                                              "Neg",
                                                              "Not",
                                                              "Or",
                                                              "PRelu",
                                                              "Pow",
                                                              "Reciprocal",
                                                              "Relu",
                                                              "Round",
                                                              "Selu",
                                                              "Shrink",
                                                              "Sigmoid",
                                                              "Sign",
                                                              "Sin",
                                                              "Sinh",
                                                              "Softplus",
                                                              "Softsign",
                                                              "Sqrt",
                                                              "Sub",
                                                              "Sum",
                                                              "Tan",
                                                              "Tanh",
                                                              "ThresholdedRelu",
                                                              "Where",
                                                              "Xor"};
  return kNames.contains(node.name());
}

bool keeps_shape(const Node& node) {
  return node.name().ends_with("Normalization") || node.name().ends_with("Like") ||
         node.is({"CumSum", "DequantizeLinear", "Hardmax", "LRN", "LogSoftmax", "QuantizeLinear",
                  "ReverseSequence", "ScatterElements", "ScatterND", "Softmax", "Trilu"});
}

Shape elementwise(const Node& node) {
  Ints dims;
  for (const Term input : node.inputs()) {
    if (input.exists()) dims = broadcast(std::move(dims), input.dims());
  }
  return dims;
}

Shape first_result(const Node& node) {
  if (is_elementwise(node)) return elementwise(node);
  if (keeps_shape(node)) return node.input().dims();
  ShapeRule* rule = find_shape_rule(node);
  return rule ? rule(node) : std::nullopt;
}

void infer_split(const Node& node) {
  const std::size_t count = node.operation().num_results();
  Ints dims = node.input().dims();
  const std::int64_t axis = node.input().axis(node.integer("axis", 0));
  Ints sizes =
      node.input(1).exists() ? sizes_in(node.input(1)).value_or(Ints{}) : node.ints("split");
  if (sizes.size() != count) {
    const bool is_even = !node.input(1).exists() && dims[axis] >= 0 && dims[axis] % count == 0;
    sizes.assign(count, is_even ? dims[axis] / static_cast<std::int64_t>(count) : kDynamic);
  }
  for (std::size_t i = 0; i < count; ++i) {
    dims[axis] = sizes[i];
    assume(node.output(i), dims);
  }
}

Shape later_result(const Node& node, const Ints& first) {
  if (node.is({"TopK", "MaxPool"})) return first;
  if (node.is({"LSTM", "GRU", "RNN"})) return Ints(first.begin() + 1, first.end());
  return node.is({"Unique"}) ? Shape(Ints{kDynamic}) : std::nullopt;
}

}  // namespace

void infer_shapes(const Node& node) {
  const auto lacks_rank = [](Term input) { return input.exists() && !input.has_rank(); };
  if (std::ranges::any_of(node.inputs(), lacks_rank)) {
    if (node.is({"Shape"})) assume(node.output(), {kDynamic});
    if (!node.is({"Reshape", "SequenceLength", "Size"})) return;
  }
  if (node.is({"Split"})) return infer_split(node);
  const Shape first = first_result(node);
  if (!first) return;
  for (std::size_t i = 0; i < node.operation().num_results(); ++i) {
    if (const Shape dims = i == 0 ? first : later_result(node, *first))
      assume(node.output(i), *dims);
  }
}

}  // namespace pirkit::onnx
