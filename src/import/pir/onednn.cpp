// The `onednn_op` dialect, which `save_optimized_model` writes on x86. Most of its ops are those of
// `pd_op` with hints for their kernels.

#include "decompose/layers/onednn.h"

#include <algorithm>
#include <array>

#include "import/pir/versions.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/verify.h"
#include "rewrite/once.h"

namespace pirkit {
namespace {

/// The scales count only for operands that are integers, which `onednn_op.quantize` would make.
bool is_kernel_hint(std::string_view name) {
  constexpr std::array kHints = {"mkldnn_data_type", "onednn_data_type", "use_quantizer",
                                 "is_test",          "data_format",      "force_fp32_output"};
  return std::ranges::count(kHints, name) > 0 || name.starts_with("scale_");
}

bool is_onednn_op(const Operation& op) {
  return op.dialect() == "onednn_op";
}

/// Renames the op, and puts what was fused into it after it.
void move_to_plain_dialect(Operation& op, const OpDef& def) {
  op.set_name(def.name);
  const auto find = [&](std::string_view name) {
    return def.find_attribute(name) ? Attribute() : op.find_attr(name);
  };
  if (find("fuse_activation")) {
    ExprBuilder b(op);
    b.set_insertion_after(op);
    // The copy takes over the uses, before the epilogue adds its own.
    Operation& copy = b.ops().op("assign", {op.result()}, {}, {op.result()->type()});
    op.result()->replace_all_uses_with(copy.result());
    b.set_insertion_before(copy);
    copy.set_operand(0, with_epilogue(b.wrap(op.result()), find).value());
  }
  for (const auto& [name, value] : op.attrs().to_vector()) {
    const bool is_off = name == "fuse_with_relu" && !value.as_bool();
    if (find(name) && (is_kernel_hint(name) || is_known_fusion(name) || is_off))
      op.remove_attr(name);
  }
}

Exprs replace_onednn_op(const OpView& view) {
  Operation& op = view.operation();
  if (!is_onednn_op(op)) return {};
  if (const std::size_t count = onednn_operands(op.short_name()).size(); count > 0) {
    Exprs operands = view.builder().wrap(op.operands());
    operands.resize(count);
    return {unfuse(op.short_name(), operands, std::bind_front(&Operation::find_attr, &op))};
  }
  const OpDef* def = OpRegistry::of(op.context()).find(qualified_name(op.short_name()));
  if (def) move_to_plain_dialect(op, *def);
  return {};
}

}  // namespace

void replace_onednn_ops(Program& program) {
  if (!any_op(program, is_onednn_op)) return;
  Obstacles obstacles;
  legalize(program, {.lower = replace_onednn_op, .keeps_declared_types = true}, obstacles);
  obstacles.throw_if_any("convert the model");
  upgrade(program);
  verify(program);
}

}  // namespace pirkit
