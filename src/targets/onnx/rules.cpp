#include "targets/onnx/rules.h"

#include <algorithm>
#include <array>
#include <map>

#include "decompose/forms.h"
#include "decompose/math/complex.h"
#include "ops/record_parser.h"
#include "pirkit/ops/registry.h"
#include "rewrite/formula.h"
#include "support/text.h"
#include "targets/onnx/hooks.h"

namespace pirkit::onnx {
namespace {

using Rule = std::function<Lowering>;

struct Rules {
  std::vector<Rewrite> rewrites;
  std::map<int, Rule> by_lowest_opset;
  Rewrite for_complex;  ///< Empty unless a user's record has one.
};

Lowering* accept_hook(Lexer& lexer) {
  const std::array families = {
      arithmetic_lowerings(),  arrays_lowerings(),        control_flow_lowerings(),
      convolution_lowerings(), creation_lowerings(),      detection_lowerings(),
      indexing_lowerings(),    normalization_lowerings(), quantization_lowerings(),
      recurrent_lowerings(),   reductions_lowerings(),    resampling_lowerings(),
      shaping_lowerings(),     structure_lowerings()};
  Lexer ahead = lexer;
  const std::string_view name = ahead.take().text;
  for (const HookTable<Lowering>& family : families) {
    const auto hook = std::ranges::find(family, name, &Hook<Lowering>::name);
    if (hook == family.end() || !ahead.at_end()) continue;
    lexer = ahead;
    return hook->function;
  }
  return nullptr;
}

/// A user's rule may name a node that the opset or the runtime lacks, if functions.ops spells it
/// out.
Expr node_or_function(Graph& g, ExprBuilder& b, std::string_view name, ListRef<Input> inputs,
                      ListRef<Setting> attributes) {
  const std::string function = strformat("onnx.function.{}", name);
  const OpDef* def = OpRegistry::of(b.context()).find(function);
  if (!def || g.takes(name, inputs, attributes)) return g.node(name, inputs, attributes);
  return b.op(function, inputs, attributes);
}

Rule parse_rule(Context& context, const OpDef& def, const Clause& clause, Lexer& lexer) {
  if (Lowering* hook = accept_hook(lexer)) return hook;
  if (Rewrite shared = accept_rewrite(context, def, lexer, std::array{common_rewrites()})) {
    return [shared](Graph&, const OpView& op) { return shared(op); };
  }
  const auto check_node = [&](const Term& call) {
    if (OpRegistry::of(context).find(strformat("onnx.{}", call.token.text))) return;
    lexer.fail_at(call.token, "ONNX has no op " + quote(call.token.text));
  };
  return [formula = parse_clause_formula(context, def, lexer, check_node), &clause](
             Graph& g, const OpView& op) {
    return evaluate(formula, clause, op,
                    [&](std::string_view name, ListRef<Input> inputs, ListRef<Setting> attributes) {
                      return clause.is_builtin
                                 ? g.node(name, inputs, attributes)
                                 : node_or_function(g, op.builder(), name, inputs, attributes);
                    });
  };
}

void parse_clause(Context& context, const OpDef& def, const Clause& clause, Rules& rules) {
  Lexer lexer = lex(clause);
  if (lexer.accept("rewrite")) {
    parse_rewrites(context, def, lexer, std::array{common_rewrites()}, rules.rewrites);
  } else if (accept_complex_label(lexer)) {
    rules.for_complex = accept_rewrite(context, def, lexer, std::array{complex_decompositions()});
    if (!rules.for_complex) lexer.fail_expected("the name of a hook");
  } else {
    int opset = kLowestOpset;
    Lexer ahead = lexer;
    if (ahead.take().kind == Token::Kind::Number && ahead.at(":")) {
      opset = static_cast<int>(lexer.integer());
      lexer.expect(":");
    }
    if (rules.by_lowest_opset.contains(opset)) lexer.fail("this opset has a rule already");
    rules.by_lowest_opset[opset] = parse_rule(context, def, clause, lexer);
  }
  lexer.expect_end();
}

Rules parse_rules(Context& context, const OpDef& def) {
  Rules rules;
  for (const Clause& clause : def.clauses) {
    if (clause.keyword == "onnx") parse_clause(context, def, clause, rules);
  }
  if (rules.for_complex) {
    rules.rewrites.emplace_back([hook = rules.for_complex](const OpView& op) {
      return is_on_complex(op.operation()) ? hook(op) : Exprs();
    });
  }
  return rules;
}

const Rules& rules_of(Context& context, const OpDef& def) {
  return parsed_once<Rules>(context, def, parse_rules);
}

/// Null for an op that is written as it is.
const Rule* rule_for(Graph& g, const Operation& op) {
  const bool is_node = op.dialect() == "onnx" && !op.short_name().starts_with("function.");
  if (is_node || op.is("cf.yield")) return nullptr;
  const OpDef* def = definition(op);
  if (op.dialect() == "legacy" && op.has_attr("reason")) refuse(op.attr("reason").as_string());
  if (!def) refuse("pirkit does not know this op");
  // A list goes away with the ops around it.
  if (op.dialect() != "builtin" && is_on_complex(op))
    refuse("it has no ONNX form for complex numbers");
  const std::map<int, Rule>& rules = rules_of(op.context(), *def).by_lowest_opset;
  if (rules.empty()) refuse("it has no ONNX form");
  g.require_opset(rules.begin()->first, "it");
  return &std::prev(rules.upper_bound(g.opset()))->second;
}

}  // namespace

std::span<const Rewrite> rewrites_for(const Operation& op) {
  const OpDef* def = definition(op);
  return def ? rules_of(op.context(), *def).rewrites : std::span<const Rewrite>();
}

void require_rule(Graph& g, const Operation& op) {
  rule_for(g, op);
}

Exprs apply_rule(Graph& g, const OpView& op) {
  const Rule* rule = rule_for(g, op.operation());
  g.use(op.builder());
  return rule ? (*rule)(g, op) : Exprs();
}

std::optional<int> lowest_opset(Context& context, const OpDef& def) {
  // It goes with its block, and so needs no rule.
  if (def.name == "cf.yield") return kLowestOpset;
  const std::map<int, Rule>& rules = rules_of(context, def).by_lowest_opset;
  return rules.empty() ? std::nullopt : std::optional(rules.begin()->first);
}

void check_rules(Context& context, const OpDef& def) {
  rules_of(context, def);
}

}  // namespace pirkit::onnx
