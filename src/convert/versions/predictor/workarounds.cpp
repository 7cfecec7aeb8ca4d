#include "convert/versions/predictor/workarounds.h"

#include <array>
#include <ranges>
#include <unordered_map>

#include "convert/versions/predictor/folding.h"
#include "convert/versions/predictor/memory.h"
#include "ops/record_parser.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"

namespace pirkit::versions {
namespace {

/// Far above any real chain: only workarounds that undo each other reach it.
constexpr int kMostRounds = 16;

/// `HOOK HOOK, from 4 HOOK`: those that serve a reader of this version.
std::vector<Workaround*> parse_workarounds(const OpDef& def, int reader) {
  const Clause* clause = def.find_clause("predictor");
  if (!clause) return {};
  const std::array families = {interpolation_workarounds(), layer_workarounds(),
                               tensor_workarounds()};
  std::vector<Workaround*> workarounds;
  Lexer lexer = lex(*clause);
  for (bool more = true; more; more = lexer.accept(",")) {
    const bool is_needed = !lexer.accept("from") || lexer.integer() <= reader;
    while (lexer.at(Token::Kind::Word)) {
      Workaround* workaround = parse_hook<Workaround>(lexer, families);
      if (is_needed) workarounds.push_back(workaround);
    }
  }
  lexer.expect_end();
  return workarounds;
}

void erase_unread_constants(const std::vector<Value*>& operands) {
  for (const Value* operand : operands) {
    Operation* op = operand && !operand->is_erased() ? operand->defining_op() : nullptr;
    const bool is_constant = op && (op->is("pd_op.full") || op->is("pd_op.full_int_array"));
    if (is_constant && !op->has_uses()) op->erase();
  }
}

/// A formula may make a size or a constant that it then finds no use for.
void erase_unused_ops(Program& program, std::uint32_t first_id) {
  std::vector<Operation*> made;
  walk(program, [&](Operation& op) {
    if (op.id() >= first_id && op.num_results() > 0) made.push_back(&op);
  });
  for (Operation* op : std::views::reverse(made)) {
    if (!op->has_uses()) op->erase();
  }
}

void apply_first(const std::vector<Workaround*>& workarounds, Operation& op) {
  OpBuilder builder(op);
  const std::uint32_t first_new_value = op.program().value_id_limit();
  const std::vector<Value*> operands = op.operands().to_vector();
  for (Workaround* workaround : workarounds) {
    std::vector<Value*> replacements = workaround(builder, op);
    if (replacements.empty()) continue;
    replacements.resize(op.num_results());
    for (const Value* old : op.results()) {
      Value* replacement = replacements[old->index()];
      if (!replacement && old->has_uses()) {
        refuse(
            "the predictor gets it wrong, and no other form gives its result {}; "
            "--no-workarounds keeps it",
            old->index());
      }
      // Paddle checks that the types in lists, loops and outputs stay as they are declared.
      if (replacement && replacement->id() >= first_new_value) {
        replacement->set_type(old->type());
      }
    }
    op.replace_with(replacements);
    return erase_unread_constants(operands);
  }
}

}  // namespace

bool runs_in_onednn(const Operation& op) {
  const OpDef* def = definition(op);
  if (!def || !def->find_clause("onednn") || !op.operand(0)) return false;
  const auto* list = op.operand(0)->type().get_if<VectorType>();
  const Type subject = list && !list->elements.empty() ? list->elements[0] : op.operand(0)->type();
  const DType dtype = subject.dense() ? subject.dtype() : DType::Undefined;
  return dtype == DType::F32 || dtype == DType::I8 || dtype == DType::U8;
}

void work_around_predictor(Program& program, int newest_reader, Obstacles& obstacles) {
  std::unordered_map<const OpDef*, std::vector<Workaround*>> by_op;
  const std::uint32_t first_made = program.op_id_limit();
  // Ids rise, so each round looks only at the ops that the round before made.
  std::uint32_t first_new_id = 0;
  for (int round = 0; first_new_id < program.op_id_limit(); ++round) {
    if (round == kMostRounds) fail_internal("the workarounds do not come to an end");
    const std::uint32_t limit = program.op_id_limit();
    walk(program, [&](Operation& op) {
      const OpDef* def = op.id() >= first_new_id && op.id() < limit ? definition(op) : nullptr;
      // Other ops may see what an in-place op writes, so it has to stay.
      if (!def || op.is_in_place()) return;
      const auto [known, is_new] = by_op.try_emplace(def);
      if (is_new) known->second = parse_workarounds(*def, newest_reader);
      if (!known->second.empty()) obstacles.attempt(op, [&] { apply_first(known->second, op); });
    });
    first_new_id = limit;
  }
  erase_unused_ops(program, first_made);
  guard_against_folding(program);
  guard_memory(program);
}

void check_predictor_clause(const OpDef& def) {
  parse_workarounds(def, kNewestPirVersion);
}

}  // namespace pirkit::versions
