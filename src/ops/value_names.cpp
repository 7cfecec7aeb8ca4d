#include <algorithm>

#include "ir/side_table.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/interface.h"
#include "support/format.h"

namespace pirkit {
namespace {

class Namer {
 public:
  explicit Namer(Program& program) : program_(program), settled_(program.value_id_limit()) {}

  /// In order of precedence, since the first value to claim a name keeps it.
  void run() {
    walk(program_, [this](const Operation& op) { name_source(op); });
    for (const Operation& op : program_.body()) {
      if (op.is("pd_op.fetch") && op.num_operands() == 1) {
        name_by_attribute(op.operand(0), op, "name");
      }
    }
    bool all_are_named = true;
    for_each_value([&](Value& value) {
      if (value.name().empty()) {
        all_are_named = false;
      } else {
        claim(value, value.name());
      }
    });
    if (all_are_named) return;
    walk(program_, [this](const Operation& op) { number_values(op); });
    name_arguments(program_.body(), "");
  }

 private:
  /// What is known of an identifier.
  struct Facts {
    std::uint32_t claims = 0;  ///< As the name of a value.
    std::uint32_t ops = 0;     ///< As a kind of op: how many have been numbered.
    Identifier kind;           ///< As the name of an op.
  };

  void name_source(const Operation& op) {
    if (op.num_results() != 1) return;
    if (op.is("builtin.parameter")) name_by_attribute(op.result(), op, "parameter_name");
    if (op.is("pd_op.data") || op.is("pd_op.feed")) name_by_attribute(op.result(), op, "name");
  }

  // Broken programs get names too, so nothing here relies on a signature.
  void name_by_attribute(Value* value, const Operation& op, std::string_view attribute) {
    const auto* name = op.find_attr(attribute).get_if<std::string>();
    if (value && name && !name->empty()) claim(*value, *name);
  }

  void number_values(const Operation& op) {
    const Identifier kind = kind_of(op);
    const std::uint32_t ordinal = facts_[kind].ops++;
    const auto is_settled = [this](const Value* result) -> bool { return settled_[result->id()]; };
    if (op.num_regions() == 0 && std::ranges::all_of(op.results(), is_settled)) return;

    std::string stem(kind);
    stem.append(1, '_').append(std::to_string(ordinal));
    for (Value* result : op.results()) {
      claim(*result, result->index() == 0 ? stem : stem + '.' + std::to_string(result->index()));
    }
    for (const Region* region : op.regions()) {
      for (const Block* block : region->blocks()) {
        name_arguments(*block, stem + '.');
      }
    }
  }

  /// "relu" for "pd_op.relu_".
  Identifier kind_of(const Operation& op) {
    Identifier& kind = facts_[op.name()].kind;
    if (!kind.empty()) return kind;
    std::string_view text = op.short_name();
    if (op.is_in_place()) text.remove_suffix(1);
    return kind = program_.context().identifier(text);
  }

  void name_arguments(const Block& block, const std::string& prefix) {
    for (Value* argument : block.arguments()) {
      claim(*argument, strformat("{}arg{}", prefix, argument->index()));
    }
    for (Value* argument : block.keyword_arguments()) {
      claim(*argument, prefix + std::string(argument->keyword()));
    }
  }

  template <class Visit>
  void for_each_value(Visit visit) const {
    const auto visit_all = [&](ValueRange values) {
      for (Value* value : values) {
        visit(*value);
      }
    };
    const auto visit_arguments = [&](const Region& region) {
      for (const Block* block : region.blocks()) {
        visit_all(block->arguments());
        visit_all(block->keyword_arguments());
      }
    };
    visit_arguments(program_.region());
    walk(program_, [&](const Operation& op) {
      visit_all(op.results());
      for (const Region* region : op.regions()) {
        visit_arguments(*region);
      }
    });
  }

  void claim(Value& value, std::string_view wanted) {
    if (settled_[value.id()]) return;
    claim(value, value.name() == wanted ? value.name() : program_.context().identifier(wanted));
  }

  /// Names `value` after `wanted`, unless it is settled. A name that is taken gets a suffix.
  void claim(Value& value, Identifier wanted) {
    if (settled_[value.id()]) return;
    settled_[value.id()] = true;
    Identifier name = wanted;
    while (facts_[name].claims > 0) {
      name =
          program_.context().identifier(strformat("{}@{}", wanted.str(), facts_[wanted].claims++));
    }
    facts_[name].claims = 1;
    value.set_name(name);
  }

  Program& program_;
  std::vector<bool> settled_;
  SideTable<Facts> facts_;
};

}  // namespace

void name_values(Program& program) {
  Namer(program).run();
}

}  // namespace pirkit
