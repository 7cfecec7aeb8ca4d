// Compares the types that a program declares with the inferred ones, and updates them.

#include <algorithm>
#include <unordered_set>

#include "ops/record_parser.h"
#include "ops/shape/clause.h"
#include "ops/shape/local_shapes.h"
#include "ops/shape/shared_memory.h"
#include "ops/shape/types.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/shape_analysis.h"

namespace pirkit {
namespace {

/// Paddle loads a loop only if each variable's first value is declared with the result's rank.
void match_first_ranks(const Operation& loop) {
  for (const Value* result : loop.results()) {
    Value* first = loop.operand(result->index() + 1);
    const bool are_tensors = first && first->type().is<TensorType>() && result->type().dense();
    if (are_tensors && first->rank() != result->rank()) first->set_type(result->type());
  }
}

void set_types(Program& program, const ShapeAnalysis& analysis) {
  adopt_types(program, analysis);
  walk(program, [](const Operation& op) {
    if (op.is("pd_op.while")) match_first_ranks(op);
  });
}

bool is_misdeclared(const ShapeAnalysis& analysis, const Value* value) {
  return value && contradicts(analysis.of(*value), value->type());
}

/// The part of the declared type that must be right. The `misdeclared` clause excuses what Paddle
/// itself gets wrong:
/// - `misdeclared`: the whole type;
/// - `misdeclared integers`: the whole type, unless the first operand is a float;
/// - `misdeclared N`: each size that is declared as N.
Type accountable_type(const Value& result) {
  const Operation& op = *result.defining_op();
  const Clause* clause = definition(op)->find_clause("misdeclared");
  if (!clause) return result.type();
  Lexer lexer = lex(*clause);
  if (lexer.accept("integers")) return is_float(op.operand(0)->dtype()) ? result.type() : Type();
  if (lexer.at_end() || !result.type().is<TensorType>()) return {};
  Ints dims = result.dims();
  std::ranges::replace(dims, lexer.integer(), kDynamic);
  return result.program().context().tensor_type(result.dtype(), std::move(dims));
}

/// Paddle derives a type from the declared types of the operands, which may be less exact than
/// ours. So a type is a fault only if those alone show that it is wrong.
bool is_locally_evident(const Value& result) {
  const Operation& op = *result.defining_op();
  if (!has_shape_rule(op)) return false;
  try {
    return contradicts(local_result_shapes(op)[result.index()], accountable_type(result));
  } catch (const Error& error) {
    rethrow_if_internal(error);
    return false;
  }
}

/// Whether an op other than a gradient op reads `value`. Splitting and combining lists does not
/// count, since Paddle splits every list, even if nothing reads its parts.
bool is_read(const Value& value) {
  std::vector<const Value*> pending = {&value};
  std::unordered_set<const Operation*> visited;
  while (!pending.empty()) {
    const Value* current = pending.back();
    pending.pop_back();
    for (const Use& use : current->uses()) {
      const Operation& user = use.user();
      const bool regroups = user.is("builtin.split") || user.is("builtin.combine");
      if (!regroups && !computes_gradient(user)) return true;
      if (regroups && visited.insert(&user).second) {
        pending.insert(pending.end(), user.results().begin(), user.results().end());
      }
    }
  }
  return false;
}

void find_misdeclared_results(const ShapeAnalysis& analysis, const Operation& op,
                              std::vector<Fault>& faults) {
  const auto is_wrong = [&](const Value* value) { return is_misdeclared(analysis, value); };
  if (std::ranges::none_of(op.results(), is_wrong)) return;
  if (std::ranges::any_of(op.operands(), is_wrong)) return;  // It is reported where it starts.
  for (const Value* result : op.results()) {
    // Paddle declares arbitrary types for the scratch results that only gradients read.
    const bool is_scratch = result->index() > 0 && !is_read(*result);
    if (is_scratch || !is_wrong(result) || is_placeholder(result)) continue;
    if (!is_locally_evident(*result)) continue;
    faults.push_back(
        {&op, strformat("result {} is declared {}, but it is {}", result->index(),
                        to_string(result->type()), to_string(analysis.type_of(*result)))});
  }
}

}  // namespace

void adopt_types(Program& program, const ShapeAnalysis& analysis) {
  const auto adopt = [&](ValueRange values) {
    for (Value* value : values) {
      value->set_type(analysis.type_of(*value));
    }
  };
  walk(program, [&](const Operation& op) {
    adopt(op.results());
    if (op.is("pd_op.while")) adopt(op.body().arguments());
  });
}

void refine_types(Program& program) {
  set_types(program, ShapeAnalysis(program, ShapeBasis::Declared));
}

void recompute_types(Program& program) {
  const ShapeAnalysis analysis(program);
  if (!analysis.faults().empty()) throw_if_any({analysis.faults().front()});
  set_types(program, analysis);
}

std::vector<Fault> find_shape_faults(const Program& program) {
  const ShapeAnalysis analysis(program);
  std::vector<Fault> faults = analysis.faults();
  walk(program, [&](const Operation& op) { find_misdeclared_results(analysis, op, faults); });
  return faults;
}

}  // namespace pirkit
