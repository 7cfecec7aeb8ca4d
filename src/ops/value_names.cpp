#include <unordered_map>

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
      if (op.is("pd_op.fetch") && op.num_operands() == 1)
        name_by_attribute(op.operand(0), op, "name");
    }
    for_each_value([this](Value& value) {
      if (!value.name().empty()) claim(value, value.name());
    });
    walk(program_, [this](const Operation& op) { number_values(op); });
    name_arguments(program_.body(), "");
  }

 private:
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
    std::string_view kind = op.short_name();
    if (op.is_in_place()) kind.remove_suffix(1);
    const std::string stem = strformat("{}_{}", kind, ordinals_[kind]++);
    for (Value* result : op.results()) {
      claim(*result, result->index() == 0 ? stem : strformat("{}.{}", stem, result->index()));
    }
    for (const Region* region : op.regions()) {
      for (const Block* block : region->blocks()) {
        name_arguments(*block, stem + '.');
      }
    }
  }

  void name_arguments(const Block& block, const std::string& prefix) {
    for (Value* argument : block.arguments()) {
      claim(*argument, strformat("{}arg{}", prefix, argument->index()));
    }
    for (Value* argument : block.keyword_arguments()) {
      claim(*argument, prefix + std::string(argument->keyword()));
    }
  }

  void for_each_value(FunctionRef<void(Value&)> visit) const {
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

  /// Names `value` after `wanted`, unless it is settled. A name that is taken gets a suffix.
  void claim(Value& value, std::string_view wanted) {
    if (settled_[value.id()]) return;
    settled_[value.id()] = true;
    const Identifier plain = program_.context().identifier(wanted);
    Identifier name = plain;
    while (claims_of(name) > 0) {
      name = program_.context().identifier(strformat("{}@{}", wanted, claims_of(plain)++));
    }
    claims_of(name) = 1;
    value.set_name(name);
  }

  std::uint32_t& claims_of(Identifier name) {
    if (name.index() >= claims_.size()) claims_.resize(2 * name.index() + 1);
    return claims_[name.index()];
  }

  Program& program_;
  std::vector<bool> settled_;
  std::vector<std::uint32_t> claims_;
  std::unordered_map<std::string_view, std::size_t> ordinals_;
};

}  // namespace

void name_values(Program& program) {
  Namer(program).run();
}

}  // namespace pirkit
