#include "passes/decompose/decompose.h"

#include <array>

#include "ops/record_parser.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// Far above any real chain: only decompositions that undo each other reach it.
constexpr int kMostRounds = 16;

void check_nobody_sees_the_write(const Operation& op, const OpDef& def) {
  for (const Alias alias : def.overwrites) {
    const Value* target = op.operand(alias.operand);
    if (target && !target->sole_user()) refuse("it overwrites a value that other ops read");
  }
}

void replace_by_parts(Operation& op, const OpDef& def, Decomposition* decomposition) {
  check_nobody_sees_the_write(op, def);
  OpBuilder builder(op);
  std::vector<Value*> replacements = decomposition(builder, op);
  replacements.resize(op.num_results());
  for (const Value* old : op.results()) {
    if (old->has_uses() && !replacements[old->index()]) {
      refuse("its result {} is used, and has no form in other ops", old->index());
    }
  }
  op.replace_with(replacements);
}

}  // namespace

Decomposition* find_decomposition(const OpDef& def) {
  const Clause* clause = def.find_clause("decompose");
  if (!clause) return nullptr;
  const std::array families = {newer_op_decompositions(),  older_op_decompositions(),
                               legacy_op_decompositions(), math_decompositions(),
                               pointwise_decompositions(), reduction_decompositions(),
                               movement_decompositions(),  quantization_decompositions()};
  Lexer lexer = lex(*clause);
  Decomposition* decomposition = parse_hook<Decomposition>(lexer, families);
  lexer.expect_end();
  return decomposition;
}

void decompose(Program& program, FunctionRef<bool(const Operation&)> should_go,
               Obstacles& obstacles) {
  // Ids rise, so each round looks only at the ops that the round before made.
  std::uint32_t first_new_id = 0;
  for (int round = 0; first_new_id < program.op_id_limit(); ++round) {
    if (round == kMostRounds) fail_internal("the decompositions do not come to an end");
    const std::uint32_t limit = program.op_id_limit();
    walk(program, [&](Operation& op) {
      const OpDef* def = op.id() >= first_new_id ? definition(op) : nullptr;
      if (!def || !def->find_clause("decompose") || !should_go(op)) return;
      obstacles.attempt(op, [&] { replace_by_parts(op, *def, find_decomposition(*def)); });
    });
    first_new_id = limit;
  }
}

}  // namespace pirkit
