#include <algorithm>
#include <array>

#include "import/pir/versions.h"
#include "ops/obstacles.h"
#include "ops/upcoming.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/literal.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

/// What Paddle notes on any op, for training, for debugging or to pick a kernel.
constexpr auto kRemarks = std::to_array<std::string_view>(
    {"persistable", "stop_gradient", "struct_name", "op_callstack", "op_role", "op_dist_attr",
     "op_device", "op_namescope", "chunk_id", "origin_id", "trainable", "is_distributed",
     "is_parameter", "is_persistable", "need_clip", "sym_shape_str", "use_cudnn", "use_mkldnn",
     "use_onednn"});

bool is_remark(std::string_view name) {
  return std::ranges::count(kRemarks, name) > 0 || name.starts_with("pirkit.");
}

void fit_to_record(Operation& op, const OpDef& def, Obstacles& obstacles) {
  std::vector<Identifier> neutral;
  for (const auto& [name, value] : op.attrs()) {
    if (const AttrDef* declared = def.find_attribute(name)) {
      if (!declared->type.admits(value))
        op.set_attr(name, coerce(op.context(), value, declared->type));
    } else if (is_neutral(def, name, value)) {
      neutral.push_back(name);
    } else if (!is_remark(name)) {
      obstacles.add(op, strformat("pirkit does not know what its attribute {} does", quote(name)));
    }
  }
  for (const Identifier name : neutral) {
    op.remove_attr(name);
  }
}

}  // namespace

void fit_attributes_to_records(Program& program) {
  Obstacles obstacles;
  walk(program, [&](Operation& op) {
    const OpDef* def = definition(op);
    const bool has_signature = def && def->has_fixed_values && op.dialect() != "builtin";
    if (has_signature) fit_to_record(op, *def, obstacles);
  });
  obstacles.throw_if_any(
      "convert the model",
      "If an attribute changes nothing, remove it in the text form or in Python.");
}

}  // namespace pirkit
