#include "targets/onnx/rules.h"

#include <algorithm>
#include <array>
#include <map>

#include "decompose/forms.h"
#include "decompose/math/complex.h"
#include "ops/control_flow.h"
#include "ops/record_parser.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/registry.h"
#include "rewrite/formula.h"
#include "support/text.h"
#include "targets/onnx/barriers.h"
#include "targets/onnx/hooks.h"
#include "targets/onnx/portable_forms.h"

namespace pirkit::onnx {
namespace {

using Rule = std::function<Lowering>;

struct Rules {
  std::vector<Rewrite> rewrites;
  std::map<int, Rule> by_lowest_opset;
  Rewrite for_complex;  ///< Empty unless a user's record has one.
};

bool is_node(std::string_view op_name) {
  return op_name.starts_with("onnx.") && !op_name.starts_with("onnx.function.");
}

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

/// Reads the clauses of one record for one runtime.
class RuleParser {
 public:
  RuleParser(const Profile& profile, Context& context, const OpDef& def)
      : profile_(profile), context_(context), def_(def) {}

  /// The runtime's own rewrites come first, and its own rules take the place of the usual ones.
  Rules parse() && {
    // The profile's clause of a node says what the runtime takes of it.
    if (!is_node(def_.name)) parse_clauses(profile_.keyword);
    std::map<int, Rule> own = std::exchange(rules_.by_lowest_opset, {});
    parse_clauses("onnx");
    if (is_lacking_ || !own.empty()) rules_.by_lowest_opset = std::move(own);
    if (rules_.for_complex) {
      rules_.rewrites.emplace_back([hook = rules_.for_complex](const OpView& op) {
        return is_on_complex(op.operation()) ? hook(op) : Exprs();
      });
    }
    return std::move(rules_);
  }

 private:
  std::vector<RewriteTable> rewrite_families() const {
    std::vector<RewriteTable> families = {portable_forms(), barrier_rewrites(), common_rewrites()};
    families.insert(families.end(), profile_.rewrites.begin(), profile_.rewrites.end());
    return families;
  }

  void parse_clauses(std::string_view keyword) {
    for (const Clause& clause : def_.clauses) {
      if (clause.keyword == keyword) parse_clause(clause);
    }
  }

  void parse_clause(const Clause& clause) {
    Lexer lexer = lex(clause);
    if (lexer.accept("lacks")) {
      is_lacking_ = true;
    } else if (lexer.accept("rewrite")) {
      parse_rewrites(context_, def_, lexer, rewrite_families(), rules_.rewrites);
    } else if (accept_complex_label(lexer)) {
      rules_.for_complex =
          accept_rewrite(context_, def_, lexer, std::array{complex_decompositions()});
      if (!rules_.for_complex) lexer.fail_expected("the name of a hook");
    } else {
      int opset = kLowestOpset;
      Lexer ahead = lexer;
      if (ahead.take().kind == Token::Kind::Number && ahead.at(":")) {
        opset = static_cast<int>(lexer.integer());
        lexer.expect(":");
      }
      if (rules_.by_lowest_opset.contains(opset)) lexer.fail("this opset has a rule already");
      rules_.by_lowest_opset[opset] = parse_rule(clause, lexer);
    }
    lexer.expect_end();
  }

  Rule parse_rule(const Clause& clause, Lexer& lexer) const {
    if (Lowering* hook = accept_hook(lexer)) return hook;
    if (Rewrite shared = accept_rewrite(context_, def_, lexer, rewrite_families())) {
      return [shared](Graph&, const OpView& op) { return shared(op); };
    }
    const auto check_node = [&](const Term& call) {
      if (OpRegistry::of(context_).find(strformat("onnx.{}", call.token.text))) return;
      lexer.fail_at(call.token, "ONNX has no op " + quote(call.token.text));
    };
    return [formula = parse_clause_formula(context_, def_, lexer, check_node), &clause](
               Graph& g, const OpView& op) {
      const auto build_node = [&](std::string_view name, ListRef<Input> inputs,
                                  ListRef<Setting> attributes) {
        return clause.is_builtin ? g.node(name, inputs, attributes)
                                 : node_or_function(g, op.builder(), name, inputs, attributes);
      };
      return evaluate(formula, clause, op, build_node);
    };
  }

  const Profile& profile_;
  Context& context_;
  const OpDef& def_;
  Rules rules_;
  bool is_lacking_ = false;
};

const Rules& rules_of(const Profile& profile, Context& context, const OpDef& def) {
  struct ByProfile {
    mutable std::map<const Profile*, Rules> rules;
  };
  const auto none_yet = [](Context&, const OpDef&) { return ByProfile(); };
  auto& known = parsed_once<ByProfile>(context, def, none_yet).rules;
  if (const auto found = known.find(&profile); found != known.end()) return found->second;
  return known.emplace(&profile, RuleParser(profile, context, def).parse()).first->second;
}

/// Null for an op that is written as it is.
const Rule* rule_for(Graph& g, const Operation& op) {
  if (is_node(op.name()) || op.is("cf.yield")) return nullptr;
  const OpDef* def = definition(op);
  if (op.dialect() == "legacy" && op.has_attr("reason")) refuse(op.attr("reason").as_string());
  if (!def) refuse("pirkit does not know this op");
  // The builtin ops only pack and unpack lists, and are removed with the ops that use those.
  if (op.dialect() != "builtin" && is_on_complex(op))
    refuse("it has no ONNX form for complex numbers");
  const std::map<int, Rule>& rules = rules_of(g.profile(), op.context(), *def).by_lowest_opset;
  if (rules.empty() && def->find_clause("onnx")) refuse("{} has no such op", g.profile().runtime);
  if (rules.empty()) refuse("it has no ONNX form");
  g.require_opset(rules.begin()->first, "it");
  return &std::prev(rules.upper_bound(g.opset()))->second;
}

}  // namespace

bool body_leaves_a_value_out(const Operation& op) {
  bool is_found = false;
  for_each_block(op, [&](const Block& block) {
    if (!block.empty() && leaves_a_value_out(*block.last_op())) is_found = true;
  });
  return is_found;
}

std::span<const Rewrite> rewrites_for(const Profile& profile, const Operation& op) {
  const OpDef* def = definition(op);
  if (!def || body_leaves_a_value_out(op)) return {};
  return rules_of(profile, op.context(), *def).rewrites;
}

void require_rule(Graph& g, const Operation& op) {
  rule_for(g, op);
}

Exprs apply_rule(Graph& g, const OpView& op) {
  const Rule* rule = rule_for(g, op.operation());
  g.use(op.builder());
  return rule ? (*rule)(g, op) : Exprs();
}

std::optional<int> lowest_opset(const Profile& profile, Context& context, const OpDef& def) {
  // A yield is written as the outputs of its graph, and so needs no rule.
  if (def.name == "cf.yield") return kLowestOpset;
  const std::map<int, Rule>& rules = rules_of(profile, context, def).by_lowest_opset;
  if (rules.empty() || rules.begin()->first > profile.highest_opset) return std::nullopt;
  return rules.begin()->first;
}

void check_rules(const Profile& profile, Context& context, const OpDef& def) {
  rules_of(profile, context, def);
  if (is_node(def.name)) form_of(context, def, profile.highest_opset, profile);
}

}  // namespace pirkit::onnx
