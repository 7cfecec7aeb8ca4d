#include "convert/onnx/hooks/extremes.h"

#include "convert/onnx/node.h"

namespace pirkit::onnx {
namespace {

/// How many nodes may lie between a layer and an op that looks at its channels.
constexpr int kMostNodesAfterLayer = 8;

/// Whether each result along `axis` is computed from the same elements of the first operand.
bool mixes_along(const Node& node, std::int64_t axis) {
  if (node.is({"Softmax", "LogSoftmax"})) return node.integer("axis", -1) == axis;
  if (!node.is({"Conv", "ConvTranspose", "Gemm", "MatMul"}) || !node.input(1).constant()) {
    return false;
  }
  if (node.is({"Gemm", "MatMul"})) {
    return node.input(1).rank() == 2 && axis == node.output().rank() - 1;
  }
  return axis == 1 && node.integer("group", 1) == 1;
}

/// Whether `node` treats all elements of its first operand along `axis` alike.
bool keeps_nan_in_place(const Node& node, std::int64_t axis) {
  const Term x = node.input();
  if (!x.exists() || !x.has_rank() || x.rank() != node.output().rank()) return false;
  if (node.is({"Add", "Div", "Mul", "Sub"})) return node.input(1).constant().has_value();
  return node.is({"Cast", "Sigmoid", "Tanh", "Transpose"}) || (node.is({"Resize"}) && axis < 2);
}

/// Whether a line along `axis` holds only NaN or none, as the scores that a layer gives do. Every
/// runtime agrees with Paddle on such a line, so the heads of most networks need no more nodes.
bool has_no_lone_nan(Term x, std::int64_t axis) {
  for (int i = 0; i < kMostNodesAfterLayer; ++i) {
    if (!is_float(x.dtype()) || x.size(axis) == 1) return true;
    const std::optional<Node> node = Node::behind(x);
    if (!node) return false;
    if (mixes_along(*node, axis)) return true;
    if (!keeps_nan_in_place(*node, axis)) return false;
    if (node->is({"Transpose"})) axis = node->ints("perm").at(axis);
    x = node->input();
  }
  return false;
}

Term extreme_or_nan(std::string_view name, Term x, const Ints& axes, bool keep_dims) {
  const Term extreme = reduce(name, x, axes, keep_dims);
  if (!is_float(x.dtype()) || axes.empty()) return extreme;
  if (axes.size() == 1 && has_no_lone_nan(x, x.axis(axes[0]))) return extreme;
  // The sum of the magnitudes is NaN if an element is, and otherwise below none of them.
  return minimum(extreme, reduce("ReduceL1", x, axes, keep_dims));
}

}  // namespace

double largest_finite(DType dtype) {
  if (dtype == DType::F16) return 0x1.FFCp15;
  if (dtype == DType::BF16) return 0x1.FEp127;
  if (dtype == DType::F32) return std::numeric_limits<float>::max();
  return std::numeric_limits<double>::max();
}

Term max_or_nan(Term x, const Ints& axes, bool keep_dims) {
  return extreme_or_nan("ReduceMax", x, axes, keep_dims);
}

Term min_or_nan(Term x, const Ints& axes, bool keep_dims) {
  return extreme_or_nan("ReduceMin", x, axes, keep_dims);
}

Term place_of_extreme(Term x, std::int64_t axis, bool largest, bool keep_dims) {
  axis = x.axis(axis);
  if (!has_no_lone_nan(x, axis)) {
    // Paddle's search starts from the worst finite value, and moves on only for a better one.
    const double limit = largest_finite(x.dtype());
    x = largest ? where(x > -limit, x, -limit) : where(x < limit, x, limit);
  }
  return apply(largest ? "ArgMax" : "ArgMin", x, {{"axis", axis}, {"keepdims", keep_dims}});
}

}  // namespace pirkit::onnx
