#include <algorithm>

#include "import/legacy/rule.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

bool binds(const std::vector<Binding>& bindings, const SlotProto& slot) {
  return std::ranges::any_of(
      bindings, [&](const Binding& binding) { return std::ranges::count(binding.slots, &slot); });
}

bool binds(const Rule& rule, const AttrProto& attribute) {
  return std::ranges::count(rule.operands, &attribute, &Binding::attribute) > 0 ||
         std::ranges::count(rule.attributes, &attribute, &Binding::attribute) > 0 ||
         std::ranges::count(rule.requirements, &attribute, &Requirement::attribute) > 0;
}

/// Whether `rule` turns away every op that `other` takes.
bool excludes(const Rule& rule, const Rule& other) {
  const auto contradicts = [&](const Requirement& mine) {
    return std::ranges::any_of(other.requirements, [&](const Requirement& theirs) {
      return mine.attribute == theirs.attribute && mine.value != theirs.value;
    });
  };
  const auto is_needed = [&](const SlotProto* slot) { return binds(other.operands, *slot); };
  return std::ranges::any_of(rule.requirements, contradicts) ||
         std::ranges::any_of(rule.without, is_needed) ||
         (rule.operands.size() == other.operands.size() &&
          !std::ranges::equal(rule.def->operands, other.def->operands, {}, &ValueDef::kind,
                              &ValueDef::kind));
}

class Linter {
 public:
  explicit Linter(Context& context) : rules_(Rules::of(context)) {}

  std::vector<std::string> run() {
    for (const Rule* rule : rules_.all()) {
      // A hook that nothing runs backwards may do as it likes. The engine checks what it read.
      if (rule->hook.empty() || !rule->is_one_way) {
        check_pir_side(*rule);
        check_legacy_side(*rule);
      }
      check_overlap(*rule);
    }
    return std::move(faults_);
  }

 private:
  void fault(const Rule& rule, std::string_view subject, std::string_view complaint) {
    faults_.push_back(strformat("{}, legacy {}: {} {}", rule.def->name.str(),
                                rule.legacy->name.str(), subject, complaint));
  }

  void check_pir_side(const Rule& rule) {
    const OpDef& def = *rule.def;
    const bool is_left_to_hook = !rule.hook.empty();
    for (std::size_t i = 0; i < def.operands.size(); ++i) {
      if (!rule.operands[i].empty() || def.operands[i].is_optional || is_left_to_hook) continue;
      fault(rule, def.operands[i].name, "has no source");
    }
    for (std::size_t i = 0; i < def.attributes.size(); ++i) {
      if (rule.attributes[i].empty()) fault(rule, def.attributes[i].name, "has no source");
    }
  }

  void check_legacy_side(const Rule& rule) {
    const auto check = [&](Identifier name, bool is_accounted_for) {
      if (is_accounted_for || rule.ignores(name)) return;
      fault(rule, name, "is neither mapped nor ignored");
    };
    for (const SlotProto& slot : rule.legacy->outputs) {
      check(slot.name, binds(rule.results, slot));
    }
    // A gradient op is handed more of the forward op than it needs.
    if (rule.legacy->forward) return;
    for (const SlotProto& slot : rule.legacy->inputs) {
      check(slot.name, binds(rule.operands, slot) || std::ranges::count(rule.without, &slot) > 0);
    }
    for (const AttrProto& attribute : rule.legacy->attributes) {
      check(attribute.name, binds(rule, attribute) || attribute.is_hint);
    }
  }

  void check_overlap(const Rule& rule) {
    for (const Rule& other : rules_.reading(rule.legacy->name)) {
      if (&other <= &rule || excludes(rule, other) || excludes(other, rule)) continue;
      // Rules that share a hook leave the choice to it.
      if (!rule.hook.empty() && rule.hook == other.hook) continue;
      fault(rule, other.def->name, "could read the same op");
    }
    const Rule* writer = rules_.writing(*rule.def);
    if (!rule.is_one_way && writer != &rule) {
      fault(rule, writer->legacy->name, "is written back too");
    }
  }

  Rules& rules_;
  std::vector<std::string> faults_;
};

}  // namespace

std::vector<std::string> lint_rules(Context& context) {
  return Linter(context).run();
}

}  // namespace pirkit::legacy
