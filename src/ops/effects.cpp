#include "ops/effects.h"

#include "ops/record_parser.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/registry.h"

namespace pirkit {
namespace {

void parse_effects(const Clause& clause, OpTraits& traits) {
  Lexer lexer = lex(clause);
  if (lexer.accept("random")) {
    traits.effect = Effect::Random;
  } else if (lexer.accept("stateful")) {
    traits.effect = Effect::Stateful;
  } else {
    lexer.fail_expected("random or stateful");
  }
  if (lexer.accept("in")) {
    lexer.expect("training");
    traits.only_in_training = true;
  }
  lexer.expect_end();
}

Safety parse_safety(const Clause& clause) {
  Lexer lexer = lex(clause);
  if (lexer.at_end()) return Safety::Always;
  lexer.expect("with");
  lexer.expect("static");
  lexer.expect("shapes");
  lexer.expect_end();
  return Safety::WithStaticShapes;
}

bool is_set(const Operation& op, std::string_view flag) {
  const Attribute attribute = op.find_attr(flag);
  return attribute.is_integral() && attribute.as_bool();
}

}  // namespace

OpTraits parse_traits(const OpDef& def) {
  OpTraits traits{.def = &def, .writes = def.overwrites, .shares = parse_aliases(def, "shares")};
  if (const Clause* clause = def.find_clause("effects")) parse_effects(*clause, traits);
  if (const Clause* clause = def.find_clause("infallible")) traits.safety = parse_safety(*clause);
  if (const Clause* clause = def.find_clause("commutative")) {
    lex(*clause).expect_end();
    traits.is_commutative = true;
  }
  // Only the in-place form of an op honours its views: `reshape` copies, and `batch_norm_` keeps
  // its running statistics in its operands.
  if (def.functional && traits.writes.empty()) traits.writes = def.views;
  return traits;
}

const OpTraits& Effects::traits(const Operation& op) {
  static const OpTraits kUnknown{.effect = Effect::Stateful};
  const OpDef* def = registry_.find(op.name());
  if (!def) return kUnknown;
  std::unique_ptr<OpTraits>& known = by_name_[op.name()];
  // A record that has been extended since it was parsed has a new definition.
  if (!known || known->def != def) known = std::make_unique<OpTraits>(parse_traits(*def));
  return *known;
}

Effect Effects::effect(const Operation& op) {
  const OpTraits& known = traits(op);
  if (known.effect == Effect::None) {
    const bool exists_for_its_effect = op.num_results() == 0 && op.num_regions() == 0;
    return exists_for_its_effect && !op.is("cf.yield") ? Effect::Stateful : Effect::None;
  }
  if (known.only_in_training && !is_in_training_mode(op)) return Effect::None;
  const bool is_weight = op.is("pd_op.data") && is_persistable(*op.result());
  return is_weight ? Effect::None : known.effect;
}

std::span<const Alias> Effects::writes(const Operation& op) {
  const OpTraits& known = traits(op);
  if (known.writes.empty() || (known.only_in_training && !is_in_training_mode(op))) return {};
  return known.writes;
}

bool Effects::is_pure(const Operation& op) {
  return op.num_results() > 0 && op.num_regions() == 0 && effect(op) == Effect::None &&
         writes(op).empty();
}

bool has_trait(const Operation& op, std::string_view trait) {
  const OpDef* def = definition(op);
  return def && def->has_trait(trait);
}

Effect effect_of(const Operation& op) {
  return Effects::of(op.context()).effect(op);
}

bool is_pure(const Operation& op) {
  return Effects::of(op.context()).is_pure(op);
}

bool is_in_training_mode(const Operation& op) {
  if (is_set(op, "use_global_stats")) return false;
  return !is_set(op, "is_test") || is_set(op, "trainable_statistics");
}

}  // namespace pirkit
