// Detection ops that Paddle 3 has only in later forms.

#include <algorithm>
#include <array>

#include "convert/legacy/raise/hooks.h"
#include "convert/legacy/raise/pieces.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// Where nothing is detected, the first version gives [[-1]].
Value* mark_if_empty(OpBuilder& b, Value* detections) {
  const DType dtype = detections->dtype();
  Value* is_empty = b.value("equal", {b.value("numel", {detections}), b.scalar(DType::I64, 0)});
  const Type type = b.context().tensor_type(dtype, {kDynamic, kDynamic});
  Operation& choice = b.create("pd_op.if", {is_empty}, {type}, {}, 2);
  OpBuilder branch = b;
  branch.set_insertion_at_end(choice.body(0));
  branch.yield({branch.full(dtype, {1, 1}, -1)});
  branch.set_insertion_at_end(choice.body(1));
  branch.yield({branch.value("assign", {detections})});
  return choice.result();
}

void multiclass_nms(LegacyOp& op) {
  OpBuilder& b = op.builder();
  if (op.input("Scores")->rank() != 3) refuse("it tells the images apart by a LoD");
  std::vector<Setting> settings;
  for (const AttrDef& attr : op.rule().def->attributes) {
    settings.push_back({attr.name, op.attr(attr.name)});
  }
  const Operation& nms =
      b.op("multiclass_nms3", {op.input("BBoxes"), op.input("Scores")}, settings);
  op.set_output("Index", nms.result(1));
  op.set_output("Out", op.has_output("Index") ? nms.result(0) : mark_if_empty(b, nms.result(0)));
}

constexpr auto kHooks = std::to_array<Hook<Raiser>>({
    {"multiclass_nms", multiclass_nms},
});

}  // namespace

HookTable<Raiser> detection_hooks() {
  return kHooks;
}

}  // namespace pirkit::legacy
