#include "import/legacy/raise/dispatch.h"

#include <algorithm>
#include <array>

#include "import/legacy/raise/hooks.h"
#include "import/legacy/raise/onednn.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::legacy {
namespace {

Raiser* find_hook(std::string_view name) {
  static const std::array kFamilies = {
      math_hooks(),    tensor_hooks(),    slicing_hooks(),   layer_hooks(), quantization_hooks(),
      program_hooks(), detection_hooks(), condition_hooks(), loop_hooks(),  sequence_hooks()};
  for (const HookTable<Raiser>& family : kFamilies) {
    const auto found = std::ranges::find(family, name, &Hook<Raiser>::name);
    if (found != family.end()) return found->function;
  }
  return nullptr;
}

void run(LegacyOp& op) {
  const std::string_view hook = op.rule().hook;
  if (hook.empty()) {
    op.apply();
  } else if (Raiser* raiser = find_hook(hook)) {
    raiser(op);
  } else {
    refuse("its record names an unknown hook, {}", quote(hook));
  }
  op.finish();
}

/// Prefers a rule whose conditions the op meets, then one that takes its kinds of operands, and
/// then one with a hook, which may handle the op anyway.
const Rule& choose(Translator& translator, const OpDesc& desc, std::span<const Rule> rules) {
  if (rules.size() == 1) return rules.front();
  const Rule* best = nullptr;
  int best_score = -1;
  for (const Rule& rule : rules) {
    LegacyOp op(translator, desc, rule);
    int score = op.meets_conditions() ? 4 : 0;
    if (op.has_operand_kinds()) score += 2;
    if (!rule.hook.empty()) score += 1;
    if (score <= best_score) continue;
    best = &rule;
    best_score = score;
  }
  return *best;
}

/// For an op that Paddle 2.6 does not declare: a prototype with the op's own slots and attributes.
Prototype prototype_from(const OpDesc& desc, const OpDef& def) {
  Prototype proto{desc.type};
  const auto slots_of = [](const std::vector<SlotDesc>& slots, const std::vector<ValueDef>& defs) {
    std::vector<SlotProto> protos;
    for (const SlotDesc& slot : slots) {
      const bool is_list = std::ranges::any_of(defs, [&](const ValueDef& value) {
        return value.is_list && is_same_name(value.name, slot.name);
      });
      protos.push_back({slot.name, is_list, true});
    }
    return protos;
  };
  proto.inputs = slots_of(desc.inputs, def.operands);
  proto.outputs = slots_of(desc.outputs, def.results);
  for (const AttrDesc& attr : desc.attrs) {
    if (!is_annotation(attr.name)) proto.attributes.push_back({attr.name, attr.kind});
  }
  return proto;
}

/// A custom op whose record the user gave, or an op that Paddle 3 added.
const OpDef* undeclared_counterpart(Translator& translator, const OpDesc& desc) {
  OpRegistry& registry = OpRegistry::of(translator.context());
  const OpDef* def = registry.find(strformat("custom_op.{}", desc.type.str()));
  if (!def && translator.desc().release >= release_number(3, 0)) {
    def = registry.find(strformat("pd_op.{}", desc.type.str()));
  }
  return def && def->has_fixed_values ? def : nullptr;
}

/// A reader is a queue of batches, which Python fills. In PIR the batches are the program's inputs.
bool makes_reader(Translator& translator, const OpDesc& desc) {
  if (desc.outputs.size() != 1 || desc.outputs.front().variables.size() != 1) return false;
  const Variable* made = translator.variables().find(desc.outputs.front().variables.front());
  return made && made->desc->kind == VarKind::Reader;
}

}  // namespace

void raise_op(Translator& translator, const OpDesc& desc) {
  if (makes_reader(translator, desc) || raise_onednn_fusion(translator, desc)) return;
  Context& context = translator.context();
  const std::span<const Rule> rules = Rules::of(context).reading(desc.type);
  if (!rules.empty()) {
    LegacyOp op(translator, desc, choose(translator, desc, rules));
    return run(op);
  }
  if (Prototypes::of(context).find(desc.type)) {
    refuse("Paddle 3 has no such op");
  }
  const OpDef* def = undeclared_counterpart(translator, desc);
  if (!def) refuse("Paddle 3 has no such op; if it is a custom op, give its record with --records");
  const Prototype proto = prototype_from(desc, *def);
  const Rule rule = conventional_rule(context, *def, proto);
  LegacyOp op(translator, desc, rule);
  run(op);
}

bool is_hook(std::string_view name) {
  return find_hook(name) != nullptr;
}

}  // namespace pirkit::legacy
