// What only Paddle 2.6's predictor gets wrong.

#include <algorithm>
#include <vector>

#include "passes/isolate_storage.h"
#include "pirkit/ir/walk.h"
#include "targets/predictor/workarounds.h"

namespace pirkit::predictor {
namespace {

/// oneDNN cannot read a tensor of rank 0 that one of Paddle's own kernels has made.
Exprs scalar_operands_as_vectors(const OpView& op) {
  if (op.result_type().dtype() != DType::F32) return {};
  std::vector<Override> vectors;
  for (const ValueDef& operand : op.def().operands) {
    if (operand.mutable_type || op[operand.name].rank() > 0) continue;
    vectors.emplace_back(operand.name, at_least_1d(op[operand.name]));
  }
  if (vectors.empty()) return {};
  const Expr result = op.remake(vectors).front();
  return {op.result_type().rank() == 0 ? to_scalar(result) : result};
}

/// oneDNN replaces a size of -1 by the operand's size at the same place from the front.
Exprs operand_in_full_rank(const OpView& op) {
  const std::int64_t rank = op.result_type().rank();
  if (op["x"].dtype() == DType::F32 && op["x"].rank() < rank)
    op.set({"x", with_rank(op["x"], rank)});
  return {};
}

/// The predictor fuses an activation into the layer before it, and then the next one in its place.
Exprs apart_from_an_activation(const OpView& op) {
  const std::optional<OpView> before = producer_with(op["x"], "elementwise");
  const bool is_unary = before && !before->def().operand_index("y") && !before->is("scale");
  if (is_unary && runs_in_onednn(before->operation())) copy_operand(op.operation(), 0);
  return {};
}

/// The predictor fuses a reshape into the op before it, and loses a shape that is one tensor.
Exprs unfused_unless_shape_is_kept(const OpView& op) {
  const bool is_kept = op.known_ints("shape") || producer(op["shape"], {"builtin.combine"});
  const Operation* before = op["x"].value()->defining_op();
  if (!is_kept && before && runs_in_onednn(*before)) copy_operand(op.operation(), 0);
  return {};
}

/// The predictor turns a product of equal ranks into an older op, which has kernels only for
/// floats. It crashes as it looks at two vectors.
Exprs factors_of_unequal_rank(const OpView& op) {
  const Expr x = op["x"];
  if (x.rank() != op["y"].rank()) return {};
  if (x.rank() == 1) return op.remake_as("dot");
  if (is_float(x.dtype())) return {};
  return {squeeze(op.remake(unsqueeze(x, {0})).front(), {0})};
}

/// oneDNN's batch norm spoils the running statistics for any other op that reads them.
Exprs statistics_of_its_own(const OpView& op) {
  for (const std::string_view name : {"mean", "variance"}) {
    if (!op[name].value()->sole_user()) op.set({name, apply("assign", op[name])});
  }
  return {};
}

/// The predictor looks for the op that makes the first part, and crashes if there is none.
Exprs first_part_computed(const OpView& op) {
  Exprs parts = op.list("x");
  if (parts.empty() || !producer(parts.front(), {"builtin.parameter"})) return {};
  parts.front() = apply("assign", parts.front());
  op.set({"x", op.builder().list(parts)});
  return {};
}

/// Likewise for the first factor of a product.
Exprs first_factor_computed(const OpView& op) {
  const Expr first = op[op.def().operands.front().name];
  if (producer(first, {"builtin.parameter"})) copy_operand(op.operation(), 0);
  return {};
}

/// The predictor fuses attention that takes its queries, keys and values out of one transpose. The
/// fused kernel ends the process on a processor without AVX-512.
Exprs attention_unfused(const OpView& op) {
  const Ints& dims = op.result_type().dims();
  if (dims.size() != 5 || dims.front() != 3) return {};
  return {apply("assign", op.remake().front())};
}

/// The predictor fuses the op into such a layer, and does not ask whether other ops read that.
Exprs apart_from_a_shared_layer(const OpView& op) {
  if (producer(op["x"], {"matmul", "matmul_with_flatten", "batch_norm"}) &&
      !op["x"].value()->sole_user())
    copy_operand(op.operation(), 0);
  return {};
}

/// The predictor folds a later scale into the weight, whoever else reads it. And oneDNN takes two
/// linear layers with one weight for the same layer, whatever their biases and activations are.
Exprs unfused_if_weight_is_shared(const OpView& op) {
  const Expr weight = op["y"];
  if (!producer(weight, {"builtin.parameter"}) || weight.value()->sole_user()) return {};
  return {apply("assign", op.remake().front())};
}

/// The predictor removes a dropout, and does not tell the loops and branches that read its result.
Exprs kept_for_inner_blocks(const OpView& op) {
  const Operation& dropout = op.operation();
  const auto is_beside = [&](const Use& use) { return use.user().block() == dropout.block(); };
  if (std::ranges::all_of(dropout.result(0)->uses(), is_beside)) return {};
  Exprs results = op.remake();
  results.front() = apply("assign", results.front());
  return results;
}

}  // namespace

void keep_factors_in_one_role(Program& program) {
  std::vector<bool> is_first(program.value_id_limit());
  std::vector<bool> is_second(program.value_id_limit());
  std::vector<Operation*> products;
  walk(program, [&](Operation& op) {
    if (!op.is("pd_op.matmul")) return;
    products.push_back(&op);
    is_first[op.operand(0)->id()] = true;
    is_second[op.operand(1)->id()] = true;
  });
  for (Operation* product : products) {
    if (is_second[product->operand(0)->id()] && is_first[product->operand(1)->id()])
      copy_operand(*product, 1);
  }
}

RewriteTable paddle2_workarounds() {
  return {
      {"scalar_operands_as_vectors", scalar_operands_as_vectors},
      {"operand_in_full_rank", operand_in_full_rank},
      {"apart_from_an_activation", apart_from_an_activation},
      {"unfused_unless_shape_is_kept", unfused_unless_shape_is_kept},
      {"statistics_of_its_own", statistics_of_its_own},
      {"first_part_computed", first_part_computed},
      {"first_factor_computed", first_factor_computed},
      {"attention_unfused", attention_unfused},
      {"apart_from_a_shared_layer", apart_from_a_shared_layer},
      {"unfused_if_weight_is_shared", unfused_if_weight_is_shared},
      {"kept_for_inner_blocks", kept_for_inner_blocks},
      {"factors_of_unequal_rank", factors_of_unequal_rank},
  };
}

}  // namespace pirkit::predictor
