#include "targets/onnx/fuse.h"

#include <algorithm>

#include "pirkit/ir/walk.h"
#include "pirkit/rewrite/functions.h"
#include "targets/onnx/export.h"

namespace pirkit::onnx {
namespace {

/// A constant that varies along axis 1 of `x` alone, as a vector with an entry for each place.
Expr per_channel(Expr constant, Expr x) {
  const std::optional<Tensor> tensor = constant.constant();
  if (!tensor || constant.rank() > x.rank() || x.size(1) == kDynamic) return {};
  const std::int64_t axis = 1 - (x.rank() - constant.rank());
  const bool is_along_channels = axis >= 0 && constant.size(axis) == tensor->size();
  if (tensor->size() != 1 && !(is_along_channels && tensor->size() == x.size(1))) return {};
  return expand(flatten(constant), {x.size(1)});
}

/// Whether `op` is a product of matrices for which the runtime has a Gemm.
bool can_become_gemm(const Operation& op, Graph& graph) {
  const auto is_matrix = [](const Value* value) {
    return value->type().is<TensorType>() && value->rank() == 2;
  };
  if (!op.is("onnx.MatMul") || !std::ranges::all_of(op.operands(), is_matrix)) return false;
  const Form* gemm = graph.form(op.context(), "Gemm");
  return gemm && gemm->types.at("T").has(op.result()->dtype());
}

/// Makes the node behind `x` add `other` too, if it can.
bool fuse_bias(Expr x, Expr other, Graph& graph) {
  const Operation* user = x.value()->sole_user();
  Operation* layer = x.value()->defining_op();
  if (!user || !layer || user->block() != layer->block() || !x.has_rank()) return false;
  const bool has_bias = layer->is("onnx.Conv") || layer->is("onnx.ConvTranspose") ||
                        (layer->is("onnx.Gemm") && !layer->has_attr("beta"));
  if (!has_bias && !can_become_gemm(*layer, graph)) return false;

  ExprBuilder& b = x.builder();
  b.set_insertion_before(*layer);
  Expr bias = per_channel(other, x);
  if (bias.exists() && layer->num_operands() > 2) bias = bias + b.wrap(layer->operand(2));
  if (!bias.constant()) return false;
  layer->set_operands({layer->operand(0), layer->operand(1), bias.value()});
  if (!has_bias) layer->set_name("onnx.Gemm");
  return true;
}

}  // namespace

void fuse_nodes(Program& program, Graph& graph) {
  ExprBuilder b(program.body(), capabilities_of(graph.quirks()));
  walk(program, [&](Operation& op) {
    if (!op.is("onnx.Add")) return;
    for (const std::size_t side : {0, 1}) {
      Value* x = op.operand(side);
      if (!fuse_bias(b.wrap(x), b.wrap(op.operand(1 - side)), graph)) continue;
      x->set_name(op.result()->name());
      return op.replace_with({x});
    }
  });
}

}  // namespace pirkit::onnx
