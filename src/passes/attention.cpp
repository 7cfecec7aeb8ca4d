// Attention is `softmax(Q @ K' * scale + masks) @ V`. A runtime fuses the transposes of the heads
// into it only if no scale stands between them and the product.

#include <cmath>

#include "ops/storage.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/passes/passes.h"

namespace pirkit {
namespace {

bool has_a_row_for_each_query(const Value& mask) {
  return mask.type().is<TensorType>() && mask.rank() >= 2 && mask.dims()[mask.rank() - 2] != 1;
}

class AttentionArranger {
 public:
  explicit AttentionArranger(Program& program) : storage_(program) {}

  void visit(const Operation& softmax) const {
    if (!softmax.is("pd_op.softmax") || softmax.result()->dtype() != DType::F32) return;
    const Value* scores = softmax.operand(0);
    while (const Operation* masked = step_to(scores, "pd_op.add")) {
      // Fused kernels, such as ncnn's, read past the end of a mask that serves all queries.
      if (!has_a_row_for_each_query(*masked->operand(1))) return;
      scores = masked->operand(0);
    }
    const Operation* after = step_to(scores, "pd_op.scale");
    const Operation* product = step_to(after ? after->operand(0) : scores, "pd_op.matmul");
    if (!product) return;
    if (const Operation* before = step_to(product->operand(0), "pd_op.scale")) {
      move_before_heads(*before, before->operand(0));
    } else if (after) {
      move_before_heads(*after, product->operand(0));
    }
  }

 private:
  /// The op that gives `value`, if it has this name and only one op reads `value`.
  Operation* step_to(const Value* value, std::string_view name) const {
    Operation* op = value->defining_op();
    if (!op || !op->is(name) || !value->sole_user()) return nullptr;
    return storage_.touches_mutable(*op) ? nullptr : op;
  }

  /// Moves `scale` to before the reshape and transpose that split `queries` into heads.
  void move_before_heads(const Operation& scale, const Value* queries) const {
    const std::optional<double> factor = constant_double(operand(scale, "scale"));
    // A factor above 1 could overflow when it is applied earlier.
    if (!factor || std::abs(*factor) > 1 || scale.attr("bias").as_double() != 0) return;
    const Operation* moved = step_to(queries, "pd_op.transpose");
    Operation* heads = moved ? step_to(moved->operand(0), "pd_op.reshape") : nullptr;
    if (!heads) return;
    Value* scaled = OpBuilder(*heads).value("scale", {heads->operand(0)}, {{"scale", *factor}});
    heads->set_operand(0, scaled);
    // These two values are now scaled, so their old names would mislead.
    heads->result()->set_name({});
    moved->result()->set_name({});
    scale.operand(0)->set_name(scale.result()->name());
    scale.result()->replace_all_uses_with(scale.operand(0));
  }

  SharedStorage storage_;
};

}  // namespace

void arrange_attention(Program& program) {
  const AttentionArranger arranger(program);
  walk(program, [&](const Operation& op) { arranger.visit(op); });
}

}  // namespace pirkit
