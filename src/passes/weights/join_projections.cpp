// The queries, keys and values of attention are projections of one input. Side by side, their
// weights are one matrix, so one product gives them all.

#include <algorithm>
#include <map>
#include <tuple>

#include "ops/storage.h"
#include "passes/fold/constant_maker.h"
#include "passes/weights/linear_layer.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/passes/passes.h"
#include "pirkit/rewrite/functions.h"

namespace pirkit {
namespace {

/// `x @ weight + bias`.
struct Projection {
  Operation* product;
  Tensor weight;
  std::optional<Tensor> bias;
  Value* result;
};

bool is_split_into_heads(const Value& value) {
  const Operation* user = value.sole_user();
  if (user && user->is("pd_op.scale")) user = user->result()->sole_user();
  return user && user->is("pd_op.reshape") && user->result()->type().is<TensorType>() &&
         user->result()->rank() == value.rank() + 1;
}

std::optional<Projection> projection_at(Operation& op, const SharedStorage& storage) {
  if (!op.is("pd_op.matmul") || is_quantised(op) || storage.touches_mutable(op)) return {};
  if (op.attr("transpose_x").as_bool() || op.attr("transpose_y").as_bool()) return {};
  // A weight that another op reads would be stored twice.
  if (!defined_by(op.operand(1), "builtin.parameter") || !op.operand(1)->sole_user()) return {};
  const std::optional<Tensor> weight = constant_tensor(op.operand(1));
  if (!weight || weight->dims().size() != 2 || weight->size() == 0) return {};
  if (weight->dtype() != DType::F32 || !op.result()->type().is<TensorType>()) return {};

  Projection found = {&op, *weight, std::nullopt, op.result()};
  if (const Operation* sum = op.result()->sole_user(); sum && sum->is("pd_op.add")) {
    found.bias = constant_tensor(sum->operand(1));
    found.result = sum->result();
    if (!found.bias || storage.touches_mutable(*sum)) return {};
    if (found.bias->type() != TensorType{DType::F32, {weight->dims()[1]}}) return {};
  }
  if (!is_split_into_heads(*found.result)) return {};
  return found;
}

/// Vectors, or matrices with as many rows, joined along their last axis as they are read.
Tensor side_by_side(const std::vector<Tensor>& parts) {
  Ints dims = parts.front().dims();
  const std::int64_t rows = parts.front().size() / dims.back();
  dims.back() = 0;
  for (const Tensor& part : parts) {
    dims.back() += part.dims().back();
  }
  return Tensor::computed(parts.front().dtype(), dims, [=](FunctionRef<void(Bytes)> consume) {
    for (std::int64_t row = 0; row < rows; ++row) {
      for (const Tensor& part : parts) {
        const std::size_t width = part.byte_size() / rows;
        consume(part.bytes().subspan(row * width, width));
      }
    }
  });
}

void join(const std::vector<Projection>& projections, ConstantMaker& maker) {
  std::vector<Tensor> weights;
  std::vector<Tensor> biases;
  Ints widths;
  for (const Projection& projection : projections) {
    weights.push_back(projection.weight);
    if (projection.bias) biases.push_back(*projection.bias);
    widths.push_back(projection.weight.dims()[1]);
  }
  Operation& first = *projections.front().product;
  const std::string& name = first.operand(1)->defining_op()->attr("parameter_name").as_string();
  ExprBuilder b(first);
  Expr joined = matmul(b.wrap(first.operand(0)), b.wrap(maker.weight(side_by_side(weights), name)));
  if (!biases.empty()) joined = joined + b.wrap(maker.weight(side_by_side(biases), name + ".bias"));
  const Exprs pieces = split(joined, -1, widths);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    Value& replaced = *projections[i].result;
    pieces[i].value()->set_name(replaced.name());
    replaced.replace_all_uses_with(pieces[i].value());
  }
}

}  // namespace

void join_projections(Program& program) {
  if (program.weights().empty()) return;
  const SharedStorage storage(program);
  // Those of one input in one block, with a bias or without, in the order of the program.
  std::vector<std::vector<Projection>> groups;
  std::map<std::tuple<const Value*, const Block*, bool>, std::size_t> places;
  walk(program, [&](Operation& op) {
    const std::optional<Projection> found = projection_at(op, storage);
    if (!found) return;
    const auto [place, is_new] =
        places.try_emplace({op.operand(0), op.block(), found->bias.has_value()}, groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(*found);
  });
  ConstantMaker maker(program);
  for (const std::vector<Projection>& group : groups) {
    if (group.size() > 1) join(group, maker);
  }
}

}  // namespace pirkit
