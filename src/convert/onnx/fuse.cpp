#include "convert/onnx/fuse.h"

#include "convert/onnx/node.h"
#include "convert/onnx/vocabulary.h"
#include "pirkit/ir/walk.h"

namespace pirkit::onnx {
namespace {

/// The node that makes `term`, if it is one of `names`, in the same block as its only user.
Operation* sole_feeder(Term term, ListRef<std::string_view> names) {
  const Operation* user = term.value()->sole_user();
  const bool fits = user && Node::behind(term, names) && user->block() == term.value()->block();
  return fits && term.has_rank() ? term.value()->defining_op() : nullptr;
}

/// A constant that varies along axis 1 of `x` alone, as a vector with an entry for each place.
Term per_channel(Term constant, Term x) {
  const std::optional<Tensor> tensor = constant.constant();
  if (!tensor || constant.rank() > x.rank() || x.size(1) == kDynamic) return {};
  const std::int64_t axis = 1 - (x.rank() - constant.rank());
  const bool is_along_channels = axis >= 0 && constant.size(axis) == tensor->size();
  if (tensor->size() != 1 && !(is_along_channels && tensor->size() == x.size(1))) return {};
  return expand(flatten(constant), {x.size(1)});
}

/// Sets the third operand of a Conv or a Gemm to what it was, or 0, plus `more`.
bool add_to_bias(Graph& g, Operation& layer, Term more) {
  const Term bias = Node(g, layer).input(2);
  if (!more.exists() || (bias.exists() && !bias.constant())) return false;
  const Term sum = bias.exists() ? bias + more : more;
  if (!sum.constant()) return false;
  layer.set_operands({layer.operand(0), layer.operand(1), sum.value()});
  return true;
}

/// Each of these makes the node behind `x` do what its user does with `x` and `other`.
using Fusion = bool(Term x, Term other);

bool fuse_bias(Term x, Term other) {
  Graph& g = x.graph();
  if (Operation* layer = sole_feeder(x, {"Conv", "ConvTranspose", "Gemm"})) {
    return !layer->has_attr("beta") && add_to_bias(g, *layer, per_channel(other, x));
  }
  Operation* product = sole_feeder(x, {"MatMul"});
  if (!product || !is_float(x.dtype())) return false;
  const Node node(g, *product);
  const auto is_matrix = [](Term input) { return input.has_rank() && input.rank() == 2; };
  if (!is_matrix(node.input(0)) || !is_matrix(node.input(1))) return false;
  if (!add_to_bias(g, *product, per_channel(other, x))) return false;
  product->set_name("onnx.Gemm");
  return true;
}

void fuse(Graph& g, Operation& op, Fusion* fusion) {
  const Node node(g, op);
  for (const std::size_t side : {0, 1}) {
    const Term x = node.input(side);
    if (!fusion(x, node.input(1 - side))) continue;
    x.value()->set_name(op.result()->name());
    op.replace_with({x.value()});
    return;
  }
}

}  // namespace

void fuse_nodes(Graph& graph) {
  walk(graph.program(), [&](Operation& op) {
    if (op.is("onnx.Add")) fuse(graph, op, fuse_bias);
  });
}

}  // namespace pirkit::onnx
