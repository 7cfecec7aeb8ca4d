// A `legacy` clause, run backwards.

#include <algorithm>

#include "ops/effects.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"
#include "targets/program_desc/emitter.h"
#include "targets/program_desc/operands.h"

namespace pirkit::legacy {
namespace {

class RuleWriter {
 public:
  RuleWriter(Emitter& emitter, const Operation& op)
      : emitter_(emitter),
        op_(op),
        form_(*form_of(op, emitter.runtime())),
        rule_(*form_.rule),
        draft_(emitter.draft(rule_.legacy->name)) {}

  Draft write() && {
    for (std::size_t i = 0; i < rule_.operands.size(); ++i) {
      write_operand(form_.def->operands[i], rule_.operands[i], op_.operand(i));
    }
    for (std::size_t i = 0; i < rule_.attributes.size(); ++i) {
      const AttrProto* attribute = rule_.attributes[i].attribute;
      if (attribute) write_attribute(*attribute, op_.attr(form_.def->attributes[i].name));
    }
    for (const auto& [attribute, value] : rule_.requirements) {
      draft_.set(attribute->name, value);
    }
    for (std::size_t i = 0; i < rule_.results.size(); ++i) {
      if (!rule_.results[i].empty()) write_result(*rule_.results[i].slots[0], *op_.result(i));
    }
    supply_outputs();
    return std::move(draft_);
  }

 private:
  void write_attribute(const AttrProto& attribute, Attribute value) {
    if (!attribute.is_hint || value != attribute.default_value) draft_.set(attribute.name, value);
  }

  void write_operand(const ValueDef& def, const Binding& binding, const Value* value) {
    if (!value || binding.empty() || form_.drops(def.name)) return;
    if (!binding.attribute) {
      draft_.input(binding.slots[0]->name, emitter_.read_all(value));
    } else if (const std::optional<Ints> constant = constant_ints(value)) {
      write_constant(def, *binding.attribute, *value, *constant);
    } else {
      write_computed(binding, *value);
    }
  }

  void write_constant(const ValueDef& def, const AttrProto& attribute, const Value& value,
                      Ints ints) {
    if (def.mutable_type->kind == pirkit::AttrKind::IntArray) {
      if (form_.clamps(def.name)) std::ranges::transform(ints, ints.begin(), clamp_to_int32);
      draft_.set(attribute.name, ints);
    } else if (ints.size() != 1) {
      refuse("{} is not a single number", def.name);
    } else if (is_float(value.dtype())) {
      draft_.set(attribute.name, *constant_double(&value));
    } else {
      draft_.set(attribute.name, ints[0]);
    }
  }

  void write_computed(const Binding& binding, const Value& value) {
    const AttrProto& attribute = *binding.attribute;
    const std::optional<ValueRange> list = combined_values(&value);
    const Variables variables = emitter_.read_all(&value);
    const SlotProto* slot = find_slot(binding, list.has_value());
    if (!slot) {
      ArrayAttr names;
      for (const Identifier variable : variables) {
        names.push_back(op_.context().string_attribute(variable));
      }
      draft_.set(attribute.name, list ? AttrKind::Vars : AttrKind::Var,
                 list ? op_.context().attribute(names) : names.at(0));
      return;
    }

    draft_.input(slot->name, variables);
    if (list) {
      // As in Paddle's own export, the attribute has what is known, for shape inference.
      Ints known;
      for (const Value* number : *list) {
        known.push_back(constant_int(number).value_or(-1));
      }
      draft_.set(attribute.name, known);
    } else if (!attribute.default_value) {
      draft_.set(attribute.name, is_list(attribute.kind) ? Literal(Ints{}) : Literal(0));
    }
  }

  /// What an op overwrites, it names among its outputs.
  const Value* overwritten_by(const Value& result) const {
    for (const Alias alias : Effects::of(op_.context()).writes(op_)) {
      if (alias.result == result.index()) return op_.operand(alias.operand);
    }
    return nullptr;
  }

  void write_result(const SlotProto& slot, const Value& result) {
    if (const Value* target = overwritten_by(result)) {
      emitter_.bind(result, emitter_.read_all(target));
      draft_.output(slot.name, emitter_.read_all(target));
    } else if (is_produced(result)) {
      draft_.output(slot.name, emitter_.define(result));
    }
  }

  static bool is_produced(const Value& result) {
    const TensorType* dense = result.type().dense();
    if (result.has_uses()) return true;
    return dense ? dense->dtype != DType::Undefined : result.type().is<VectorType>();
  }

  /// Legacy kernels insist on outputs that only a gradient would read, such as `XShape`.
  void supply_outputs() {
    for (const SlotProto& slot : rule_.legacy->outputs) {
      if (slot.is_optional || draft_.desc().find_output(slot.name)) continue;
      const Value* data = op_.num_operands() > 0 ? op_.operand(0) : nullptr;
      const auto* list = data ? data->type().get_if<VectorType>() : nullptr;
      Variables variables(slot.is_list && list ? list->elements.size() : 1);
      for (Identifier& variable : variables) {
        variable = emitter_.temporary(strformat("{}.{}", op_.short_name(), slot.name.str()),
                                      scratch_type(slot, data));
      }
      draft_.output(slot.name, std::move(variables));
    }
  }

  Type scratch_type(const SlotProto& slot, const Value* data) const {
    if (slot.name != "XShape" || !data || !data->type().dense()) {
      return op_.context().tensor_type(DType::F32, {});
    }
    Ints dims = data->dims();
    dims.insert(dims.begin(), 0);
    return op_.context().tensor_type(data->dtype(), std::move(dims));
  }

  Emitter& emitter_;
  const Operation& op_;
  const Form& form_;
  const Rule& rule_;
  Draft draft_;
};

}  // namespace

Draft draft_by_rule(Emitter& emitter, const Operation& op) {
  return RuleWriter(emitter, op).write();
}

}  // namespace pirkit::legacy
