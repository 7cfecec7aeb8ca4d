#include <algorithm>
#include <array>
#include <unordered_set>

#include "decompose/families.h"
#include "decompose/forms.h"
#include "decompose/gradients/gradient_ops.h"
#include "decompose/math/complex.h"
#include "ops/record_parser.h"
#include "pirkit/ops/registry.h"
#include "pirkit/support/limits.h"
#include "rewrite/formula.h"
#include "support/text.h"

namespace pirkit {
namespace {

struct Decompositions {
  Rewrite ordinary;
  /// For an op with a complex operand or result. A hook is for real numbers unless a second clause
  /// says otherwise, and a formula is for both.
  Rewrite for_complex;
  std::vector<Token> formula_ops;
};

Rewrite parse_decomposition(Context& context, const OpDef& def, const Clause& clause, Lexer& lexer,
                            Decompositions& parsed) {
  const std::array families = {activations_decompositions(),    arithmetic_decompositions(),
                               arrays_decompositions(),         boxes_decompositions(),
                               complex_decompositions(),        computed_axes_decompositions(),
                               control_flow_decompositions(),   convolution_decompositions(),
                               counting_decompositions(),       creation_decompositions(),
                               decoding_decompositions(),       deformable_decompositions(),
                               diagonals_decompositions(),      fourier_decompositions(),
                               fusions_decompositions(),        indexing_decompositions(),
                               interpolation_decompositions(),  layers_decompositions(),
                               linear_algebra_decompositions(), losses_decompositions(),
                               manipulation_decompositions(),   normalization_decompositions(),
                               onednn_decompositions(),         polygons_decompositions(),
                               pooling_decompositions(),        proposals_decompositions(),
                               quantization_decompositions(),   random_decompositions(),
                               recurrent_decompositions(),      reductions_decompositions(),
                               regions_decompositions(),        resampling_decompositions(),
                               roundings_decompositions(),      scans_decompositions(),
                               scatter_decompositions(),        score_decay_decompositions(),
                               sequences_decompositions(),      shaping_decompositions(),
                               slicing_decompositions(),        solvers_decompositions(),
                               sorting_decompositions(),        special_functions_decompositions(),
                               spectra_decompositions(),        suppression_decompositions()};
  if (Rewrite gradient = accept_gradient_of(context, def, lexer)) {
    parsed.for_complex = gradient;
    return gradient;
  }
  if (Rewrite hook = accept_rewrite(context, def, lexer, families)) return hook;

  Formula formula = parse_clause_formula(context, def, lexer);
  for (const std::vector<Term>* terms : {&formula.locals, &formula.results}) {
    for (const Term& root : *terms) {
      for_each_term(root, [&](const Term& term) {
        const bool is_op = term.kind == Term::Kind::Call || term.kind == Term::Kind::Operator;
        if (is_op && !is_special_form(term)) parsed.formula_ops.push_back(term.token);
      });
    }
  }
  Rewrite rewrite = formula_rewrite(std::move(formula), clause);
  if (!parsed.for_complex) parsed.for_complex = rewrite;
  return rewrite;
}

Decompositions parse_decompositions(Context& context, const OpDef& def) {
  Decompositions parsed;
  for (const Clause& clause : def.clauses) {
    if (clause.keyword != "decompose") continue;
    Lexer lexer = lex(clause);
    if (!accept_complex_label(lexer)) {
      if (parsed.ordinary) lexer.fail("the op has a decomposition already");
      parsed.ordinary = parse_decomposition(context, def, clause, lexer, parsed);
    } else if (lexer.accept("same")) {
      parsed.for_complex = parsed.ordinary;
    } else {
      // This formula may use its own op on real numbers, so it is left out of the check for cycles.
      Decompositions unchecked;
      parsed.for_complex = parse_decomposition(context, def, clause, lexer, unchecked);
    }
    lexer.expect_end();
  }
  return parsed;
}

const Decompositions& decompositions_of(Context& context, const OpDef& def) {
  return parsed_once<Decompositions>(context, def, parse_decompositions);
}

/// The formula of `path.back()` must not lead to `path.front()`.
void check_no_cycle(Context& context, std::vector<const OpDef*>& path,
                    std::unordered_set<const OpDef*>& seen) {
  const OpDef& def = *path.back();
  for (const Token& token : decompositions_of(context, def).formula_ops) {
    const OpDef* next = OpRegistry::of(context).find(qualified_name(op_name_of(token)));
    path.push_back(next);
    if (next == path.front()) {
      const auto name = [](const OpDef* each) { return each->name.str(); };
      const Token& first = *std::ranges::find_if(
          decompositions_of(context, *next).formula_ops, [&](const Token& each) {
            return qualified_name(op_name_of(each)) == path[1]->name.str();
          });
      lex(*next->find_clause("decompose"))
          .fail_at(first, "the formulas form a cycle: " + join(path, " -> ", name));
    }
    if (seen.insert(next).second && path.size() < limits::kRegionDepth)
      check_no_cycle(context, path, seen);
    path.pop_back();
  }
}

}  // namespace

Exprs decompose(const OpView& op) {
  const OpDef* def = definition(op.operation());
  if (!def) return {};
  if (Exprs on_floats = integers_as_floats(op); !on_floats.empty()) return on_floats;
  const Decompositions& known = decompositions_of(op.builder().context(), *def);
  const Rewrite& rewrite = is_on_complex(op.operation()) ? known.for_complex : known.ordinary;
  return rewrite ? rewrite(op) : Exprs();
}

void register_decomposition(Context& context, std::string_view op_name, Rewrite decomposition) {
  const std::string hook = "decomposition_of_" + qualified_name(op_name);
  register_hook(context, hook, std::move(decomposition));
  OpRegistry::of(context).load(strformat("extend {}\n  decompose {}\n", op_name, hook),
                               "register_decomposition");
}

void check_decomposition(Context& context, const OpDef& def) {
  std::vector<const OpDef*> path = {&def};
  std::unordered_set<const OpDef*> seen;
  check_no_cycle(context, path, seen);
}

}  // namespace pirkit
