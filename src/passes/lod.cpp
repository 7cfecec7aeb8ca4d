#include "passes/lod.h"

#include <unordered_set>

#include "ops/record_parser.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/traits.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

bool may_read_lod(const Operation& op) {
  // With scores of rank 2, the boxes of all images are in one list.
  if (op.is("pd_op.multiclass_nms3")) return op.operand(1)->rank() == 2;
  return !definition(op) || has_trait(op, "reads_lod");
}

bool is_image(const Value& value) {
  return value.type().is<TensorType>() && value.rank() == 4;
}

}  // namespace

Value* sequence_operand(const Operation& op) {
  const OpDef* def = definition(op);
  const Clause* clause = def ? def->find_clause("lod") : nullptr;
  if (!clause) return nullptr;
  Lexer lexer = lex(*clause);
  Value* rows = operand(op, lexer.take().text);
  const bool is_padded = lexer.accept("unless") && operand(op, lexer.take().text);
  lexer.expect_end();
  // `row_conv` also takes a padded batch.
  return is_padded || (op.is("pd_op.row_conv") && rows->rank() > 2) ? nullptr : rows;
}

std::vector<std::string> sequence_inputs(const Program& program) {
  std::vector<const Value*> pending;
  walk(program, [&](const Operation& op) {
    if (const Value* rows = sequence_operand(op)) pending.push_back(rows);
  });
  if (pending.empty()) return {};
  std::unordered_set<const Value*> reached;
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    if (!value || !reached.insert(value).second) continue;
    const Operation* op = value->defining_op();
    // An image is dense, and `im2sequence` makes the LoD of its result itself.
    if (!op || (op->num_operands() > 0 && op->operand(0) && is_image(*op->operand(0)))) continue;
    pending.insert(pending.end(), op->operands().begin(), op->operands().end());
  }
  std::vector<std::string> names;
  for (Port& input : inputs_of(program)) {
    if (reached.contains(input.value)) names.push_back(std::move(input.name));
  }
  return names;
}

std::string one_sequence_notice(const Program& program, std::string_view format) {
  const std::vector<std::string> names = sequence_inputs(program);
  if (names.empty()) return {};
  return strformat("{} has no LoD, so the model takes one sequence a call in {}", format,
                   join(names, ", ", quote));
}

void drop_unread_lods(Program& program) {
  std::vector<Operation*> resets;
  walk(program, [&](Operation& op) {
    if (op.is("pd_op.lod_reset")) resets.push_back(&op);
  });
  if (resets.empty() || any_op(program, may_read_lod)) return;
  for (Operation* reset : resets) {
    reset->replace_with({reset->operand(0)});
  }
}

}  // namespace pirkit
