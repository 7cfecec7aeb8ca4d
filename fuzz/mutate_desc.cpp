#include <array>

#include "import/legacy/rule.h"
#include "mutate.h"

namespace pirkit::fuzz {
namespace {

using legacy::AttrDesc;
using legacy::BlockDesc;
using legacy::OpDesc;
using legacy::SlotDesc;

/// Every legacy op that pirkit reads.
struct LegacyOps {
  explicit LegacyOps(Context& context) : rules(legacy::Rules::of(context).all()) {}

  std::vector<const legacy::Rule*> rules;
};

class DescMutator {
 public:
  DescMutator(legacy::ProgramDesc& desc, Chooser& choose)
      : desc_(desc), block_(choose.among(desc.blocks)), choose_(choose) {}

  void run() {
    if (block_.ops.empty() || block_.vars.empty()) return;
    OpDesc& op = chosen_op();
    switch (choose_.below(20)) {
      case 0: return std::swap(op, choose_.among(block_.ops));
      case 1: return block_.ops.push_back(OpDesc(op));
      case 2: return change_header();
      case 3: return change_type(op);
      case 4: return add_input(op);
      case 5:
      case 6: return change_slot(op.outputs);
      case 7:
      case 8: return change_slot(op.inputs);
      case 9:
      case 10:
      case 11:
      case 12: return change_variable(choose_.among(block_.vars));
      default: return change_attribute(op.attrs);
    }
  }

 private:
  /// Seldom a `feed` or a `fetch`, which are most of the ops in a small program.
  OpDesc& chosen_op() {
    OpDesc* op = &choose_.among(block_.ops);
    for (int tries = 0; tries < 3 && (op->type == "feed" || op->type == "fetch"); ++tries) {
      op = &choose_.among(block_.ops);
    }
    return *op;
  }

  Identifier any_variable() { return choose_.among(block_.vars).name; }

  void change_header() {
    using legacy::release_number;
    static constexpr std::array kReleases = {release_number(0, 0), release_number(1, 8),
                                             release_number(2, 0), release_number(2, 4)};
    desc_.release = choose_.among(kReleases);
    if (choose_.one_in(2)) desc_.op_versions.clear();
    if (choose_.one_in(4)) block_.parent = static_cast<std::int32_t>(choose_.integer());
  }

  /// To any op at all, with the slots that it needs.
  void change_type(OpDesc& op) {
    const legacy::Rule& rule = *choose_.among(choose_.context().extension<LegacyOps>().rules);
    op.type = rule.legacy->name;
    fill_slots(op.inputs, rule.legacy->inputs);
    fill_slots(op.outputs, rule.legacy->outputs);
  }

  void fill_slots(std::vector<SlotDesc>& slots, const std::vector<legacy::SlotProto>& protos) {
    slots.resize(protos.size());
    for (std::size_t i = 0; i < slots.size(); ++i) {
      slots[i].name = protos[i].name;
      if (slots[i].variables.empty() && !choose_.one_in(4)) slots[i].variables = {any_variable()};
    }
  }

  /// Files leave out the slots that are empty.
  void add_input(OpDesc& op) {
    const auto rules = legacy::Rules::of(choose_.context()).reading(op.type);
    if (rules.empty() || rules[0].legacy->inputs.empty()) return;
    const Identifier name = choose_.among(rules[0].legacy->inputs).name;
    if (!op.find_input(name)) op.inputs.push_back({name, {any_variable()}});
  }

  void change_slot(std::vector<SlotDesc>& slots) {
    if (slots.empty()) return;
    std::vector<Identifier>& variables = choose_.among(slots).variables;
    if (choose_.one_in(2)) variables.clear();
    if (choose_.one_in(3)) return;
    const Identifier omitted = choose_.context().identifier(legacy::kEmptyVariable);
    variables.push_back(choose_.one_in(8) ? omitted : any_variable());
  }

  void change_variable(legacy::VarDesc& variable) {
    using enum legacy::VarKind;
    static constexpr std::array kKinds = {Tensor, SelectedRows, TensorArray, Raw, StepScopes};
    switch (choose_.below(10)) {
      case 0: variable.kind = choose_.among(kKinds); return;
      case 1: variable.dtype = choose_.dtype(); return;
      case 2: variable.persistable = !variable.persistable; return;
      case 3: variable.lod_level = static_cast<std::int32_t>(choose_.integer()); return;
      default: variable.dims = choose_.changed_dims(variable.dims);
    }
  }

  void change_attribute(std::vector<AttrDesc>& attributes) {
    // Every op has `op_role` and the like, which nothing reads.
    std::erase_if(attributes,
                  [](const AttrDesc& each) { return each.name.str().starts_with("op_"); });
    if (attributes.empty()) return;
    AttrDesc& attribute = choose_.among(attributes);
    switch (choose_.below(12)) {
      case 0: attribute.name = choose_.among(attributes).name; return;
      case 1: return widen(attribute);
      default: attribute.value = choose_.changed(attribute.value);
    }
  }

  /// The reader takes a long where Paddle writes an int.
  void widen(AttrDesc& attribute) {
    Context& context = choose_.context();
    if (attribute.kind == legacy::AttrKind::Int) {
      attribute = {attribute.name, legacy::AttrKind::Long, context.attribute(choose_.integer())};
    } else if (attribute.kind == legacy::AttrKind::Ints) {
      const Attribute longs = context.array_attribute<std::int64_t>(attribute.value.as_ints());
      attribute = {attribute.name, legacy::AttrKind::Longs, choose_.changed(longs)};
    }
  }

  legacy::ProgramDesc& desc_;
  BlockDesc& block_;
  Chooser& choose_;
};

}  // namespace

void mutate(legacy::ProgramDesc& desc, Chooser& choose) {
  if (!desc.blocks.empty()) DescMutator(desc, choose).run();
}

}  // namespace pirkit::fuzz
