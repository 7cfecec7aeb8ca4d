#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "import/legacy/raise/translator.h"

namespace pirkit::legacy {

/// One op in translation, with the rule that reads it. A hook may change what the rule will see.
/// Slots and attributes go by their legacy names, and fields by their PIR names. Whatever is read
/// is noted, so that `finish` can tell if something was dropped. That is why hooks sometimes read a
/// slot or an attribute and discard it.
class LegacyOp {
 public:
  LegacyOp(Translator& translator, const OpDesc& desc, const Rule& rule);

  Translator& translator() const { return translator_; }
  OpBuilder& builder() const { return translator_.builder(); }
  Context& context() const { return translator_.context(); }
  const OpDesc& desc() const { return desc_; }
  const Rule& rule() const { return rule_; }
  /// Whether a release before this one wrote the program.
  bool predates(int major, int minor) const;

  // Inputs.
  bool has_input(std::string_view slot) const;
  std::vector<Value*> inputs(std::string_view slot);
  /// Throws unless the slot holds exactly one variable.
  Value* input(std::string_view slot);
  /// The same, for a formula.
  Expr operator[](std::string_view slot) { return wrap(input(slot)); }
  Expr wrap(Value* value) const { return translator_.formulas().wrap(value); }
  /// Null empties the slot.
  void set_input(std::string_view slot, Value* value);
  /// The variables themselves, null for a placeholder.
  std::vector<Variable*> input_variables(std::string_view slot);

  // Attributes. One that the op leaves out has its default.
  Attribute attr(std::string_view name);
  double real(std::string_view name) { return attr(name).as_double(); }
  DType dtype_attr(std::string_view name);
  /// Whether the attribute names variables that hold its value.
  bool is_computed(std::string_view name) const;
  void set_attr(std::string_view name, const Literal& value);

  // Outputs. They take effect in `finish`.
  std::vector<Variable*> output_variables(std::string_view slot) const;
  bool has_output(std::string_view slot) const;
  /// What was set, or made by `apply`; null if nothing was.
  Value* output(std::string_view slot) const;
  /// Null leaves the slot's variables as they are.
  void set_output(std::string_view slot, Value* value);
  void set_output(std::string_view slot, Expr x) { set_output(slot, x.value()); }
  void set_outputs(std::string_view slot, std::vector<Value*> values);

  // The rule.
  bool meets_conditions();
  /// Whether each input is dense, sparse or selected rows as the PIR op wants it.
  bool has_operand_kinds();
  /// What the rule gives the PIR op for this operand.
  Value* operand(std::string_view field);
  /// These two overrule it.
  void give_operand(std::string_view field, Value* value);
  void give_attr(std::string_view field, const Literal& value);
  /// Builds the PIR op, under another name if one is given, and sets the outputs.
  Operation& apply(std::string_view name = {});

  /// Refuses the op if anything that matters was left out, and else writes its outputs.
  void finish();

 private:
  template <class Item>
  using ByName = std::vector<std::pair<std::string_view, Item>>;

  template <class Item>
  static const Item* find_last(const ByName<Item>& items, std::string_view name) {
    for (auto item = items.rbegin(); item != items.rend(); ++item) {
      if (item->first == name) return &item->second;
    }
    return nullptr;
  }

  const AttrDesc* take_attr(std::string_view name);
  Value* value_of(Variable& variable);
  std::vector<Value*> exact_inputs(std::string_view slot);
  void check_nothing_is_dropped();
  void check_unread(const AttrDesc& attr);

  // In apply_rule.cpp.
  std::string unmet_condition();
  Value* build_operand(std::size_t index);
  Value* tensor_operand(const ValueDef& def, const Binding& binding);
  Value* mutable_operand(const ValueDef& def, const Binding& binding);
  Attribute build_attribute(std::size_t index);
  std::string_view result_slot(std::size_t index) const;
  Type declared_result_type(std::size_t index) const;

  Translator& translator_;
  const OpDesc& desc_;
  const Rule& rule_;
  std::vector<bool> input_was_read_;
  std::vector<bool> attr_was_read_;
  ByName<Value*> changed_inputs_;
  ByName<Attribute> changed_attrs_;
  ByName<Value*> given_operands_;
  ByName<Attribute> given_attrs_;
  ByName<std::vector<Value*>> outputs_;
};

/// Whether the attribute says that a pass has folded a neighbouring op into this one.
bool fuses(const AttrDesc& attr);

/// Whether tools put an attribute of this name on any op, to say something about it.
bool is_annotation(std::string_view name);

}  // namespace pirkit::legacy
