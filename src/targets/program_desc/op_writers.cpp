// Ops whose legacy form has attributes or outputs that no rule can derive.

#include <algorithm>

#include "ops/effects.h"
#include "ops/storage.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "targets/program_desc/emitter.h"

namespace pirkit::legacy {
namespace {

void cast(Emitter& emitter, Operation& op) {
  emitter.append(draft_by_rule(emitter, op).set("in_dtype", op.operand(0)->dtype()));
}

void reshape(Emitter& emitter, Operation& op) {
  Draft draft = draft_by_rule(emitter, op);
  if (op.result()->rank() == 0) draft.set("shape", emitter.held_dims({}));
  emitter.append(std::move(draft));
}

void reduction(Emitter& emitter, Operation& op) {
  Draft draft = draft_by_rule(emitter, op);
  const std::int64_t rank = op.operand(0)->rank();
  const std::optional<Ints> given =
      op.has_attr("axis") ? op.attr("axis").as_ints() : constant_ints(op.operand(1));
  if (!given) return emitter.append(std::move(draft));

  Ints axes = *given;
  for (std::int64_t& axis : axes) {
    axis = normalize_axis(axis, rank);
  }
  std::ranges::sort(axes);
  axes.erase(std::ranges::unique(axes).begin(), axes.end());
  const bool says_all = op.has_attr("reduce_all") && op.attr("reduce_all").as_bool();
  draft.set("reduce_all", says_all || axes.empty() || std::ssize(axes) >= rank);
  // Paddle reads either width, and the runtimes only this one.
  draft.set("dim", AttrKind::Ints, axes);
  if (op.has_attr("dtype") && op.attr("dtype").as_dtype() != DType::Undefined) {
    draft.set("in_dtype", op.operand(0)->dtype());
  }
  emitter.append(std::move(draft));
}

/// `infer_flags` is -1 for each axis whose bounds are known only at run time.
void slice(Emitter& emitter, Operation& op) {
  Ints flags(op.attr("axes").as_ints().size(), 1);
  for (const Value* bounds : op.operands().subspan(1)) {
    if (constant_ints(bounds)) continue;
    const std::optional<ValueRange> list = combined_values(bounds);
    for (std::size_t i = 0; i < flags.size(); ++i) {
      if (!list || i >= list->size() || !constant_int((*list)[i])) flags[i] = -1;
    }
  }
  emitter.append(draft_by_rule(emitter, op).set("infer_flags", flags));
}

void set_value(Emitter& emitter, Operation& op) {
  emitter.append(draft_by_rule(emitter, op).set("dtype", op.operand(0)->dtype()));
}

/// The running statistics must be the same variables going in and coming out.
void batch_norm(Emitter& emitter, Operation& op) {
  const bool is_training = is_in_training_mode(op);
  Draft draft = emitter.draft("batch_norm");
  const auto statistic = [&](std::size_t index, std::string_view input, std::string_view output) {
    const Value* value = op.operand(index);
    Identifier variable = emitter.read(value);
    if (is_training ? !op.is_in_place() : !is_state(*value)) {
      variable = emitter.define(*op.result(index)).at(0);
      emitter.copy(emitter.read(value), variable);
    }
    emitter.bind(*op.result(index), {variable});
    draft.input(input, {variable}).output(output, {variable});
  };
  statistic(1, "Mean", "MeanOut");
  statistic(2, "Variance", "VarianceOut");
  draft.input("X", {emitter.read(op.operand(0))});
  draft.input("Scale", emitter.read_all(operand(op, "scale")));
  draft.input("Bias", emitter.read_all(operand(op, "bias")));
  draft.output("Y", emitter.define(*op.result()));
  draft.output("SavedMean", emitter.define(*result(op, "saved_mean")));
  draft.output("SavedVariance", emitter.define(*result(op, "saved_variance")));
  if (result(op, "reserve_space")->has_uses()) {
    draft.output("ReserveSpace", emitter.define(*result(op, "reserve_space")));
  }
  draft.set("epsilon", op.attr("epsilon")).set("momentum", op.attr("momentum"));
  draft.set("data_layout", op.attr("data_format"));
  draft.set("is_test", !is_training).set("use_global_stats", !is_training);
  emitter.append(std::move(draft));
}

void squeeze(Emitter& emitter, Operation& op) {
  Draft draft = draft_by_rule(emitter, op);
  if (emitter.runtime().quirks.misfuses_padding) draft.remove("XShape");
  emitter.append(std::move(draft));
}

/// The legacy kernel copies its input only in the first run, so the op works on a copy, in place.
void index_put(Emitter& emitter, Operation& op) {
  Draft draft = draft_by_rule(emitter, op);
  const Identifier target = emitter.read(op.result());
  emitter.copy(emitter.read(op.operand(0)), target);
  emitter.append(draft.input("x", {target}));
}

void elementwise(Emitter& emitter, Operation& op) {
  Draft draft = draft_by_rule(emitter, op);
  if (const Attribute axis = op.find_attr(kAlignedAxisAttr)) draft.set("axis", axis);
  emitter.append(std::move(draft));
}

}  // namespace

HookTable<Writer> op_writers() {
  return {
      {"cast", cast},       {"reshape", reshape},         {"reduction", reduction},
      {"slice", slice},     {"elementwise", elementwise}, {"index_put", index_put},
      {"squeeze", squeeze}, {"set_value", set_value},     {"batch_norm", batch_norm},
  };
}

}  // namespace pirkit::legacy
