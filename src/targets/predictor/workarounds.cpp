#include "targets/predictor/workarounds.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "decompose/forms.h"
#include "decompose/gradients/gradient_ops.h"
#include "import/pir/versions.h"
#include "ops/record_parser.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "pirkit/passes/passes.h"
#include "support/format.h"
#include "targets/predictor/folding.h"
#include "targets/predictor/memory.h"

namespace pirkit::predictor {
namespace {

bool is_optimizer(const Operation& op) {
  const OpDef* def = definition(op);
  return def && def->operand_index("param");
}

bool gives_an_empty_tensor(const Operation& op) {
  const Value* result = op.num_results() > 0 ? op.result(0) : nullptr;
  return result && result->type().is<TensorType>() && result->dtype() == DType::F32 &&
         has_empty_axis(result->dims());
}

}  // namespace

// `HOOK HOOK, from 4 HOOK, before 1 HOOK`
std::vector<Rewrite> workarounds_for(Context& context, const OpDef& def, int reader) {
  const Clause* clause = def.find_clause("predictor");
  if (!clause) return {};
  const std::array families = {common_rewrites(), interpolation_workarounds(), layer_workarounds(),
                               tensor_workarounds(), paddle2_workarounds()};
  std::vector<Rewrite> needed;
  std::vector<Rewrite> others;
  Lexer lexer = lex(*clause);
  for (bool more = true; more; more = lexer.accept(",")) {
    bool is_needed = true;
    if (lexer.accept("from")) {
      is_needed = reader >= lexer.integer();
    } else if (lexer.accept("before")) {
      is_needed = reader < lexer.integer();
    }
    parse_rewrites(context, def, lexer, families, is_needed ? needed : others);
  }
  lexer.expect_end();
  return needed;
}

void spell_out_gradients(Program& program) {
  if (!is_training(program) || any_op(program, is_optimizer)) return;
  make_functional(program);
  adopt_newest_meanings(program);
  decompose_gradient_ops(program, {}, [](const Operation&) { return true; });
  isolate_storage(program);
}

bool runs_in_onednn(const Operation& op) {
  const OpDef* def = definition(op);
  if (!def || op.num_operands() == 0 || !def->find_clause("onednn") || !op.operand(0)) return false;
  const auto* list = op.operand(0)->type().get_if<VectorType>();
  const Type subject = list && !list->elements.empty() ? list->elements[0] : op.operand(0)->type();
  const DType dtype = subject.dense() ? subject.dtype() : DType::Undefined;
  return dtype == DType::F32 || dtype == DType::I8 || dtype == DType::U8;
}

void apply_workarounds(Program& program, int newest_reader, ConversionRules rules,
                       Obstacles& obstacles) {
  std::unordered_map<const OpDef*, std::vector<Rewrite>> by_op;
  rules.rewrites = [&](const Operation& op) -> std::span<const Rewrite> {
    const OpDef* def = definition(op);
    // Other ops may see what an in-place op writes, so it has to stay. In inference, a
    // `batch_norm_` writes nothing.
    if (!def || (op.is_in_place() && !is_pure(op))) return {};
    const auto [known, is_new] = by_op.try_emplace(def);
    if (is_new) known->second = workarounds_for(program.context(), *def, newest_reader);
    return known->second;
  };
  rules.fallback = [](const OpView&) -> Exprs {
    refuse("the predictor gets it wrong, and it has no other form; --no-workarounds keeps it");
  };
  if (obstacles.empty()) legalize(program, rules, obstacles);
  // oneDNN stops at an empty tensor, even at one that the workarounds have left without a reader.
  if (any_op(program, gives_an_empty_tensor)) eliminate_dead_code(program);
  guard_against_folding(program);
  guard_memory(program);
}

void check_clause(Context& context, const OpDef& def) {
  workarounds_for(context, def, kNewestPirVersion);
}

}  // namespace pirkit::predictor
