#include "convert/onnx/rules.h"

#include <cctype>
#include <unordered_map>

#include "convert/onnx/dialect.h"
#include "convert/onnx/lowerer.h"
#include "ops/record_parser.h"
#include "pirkit/ops/registry.h"
#include "pirkit/support/limits.h"
#include "support/format.h"

namespace pirkit::onnx {
namespace {

using Expression = std::function<Input(Graph&, const SourceOp&)>;
using AttributeExpression = std::function<Literal(const SourceOp&)>;

Input as_input(Attribute attribute) {
  if (attribute.is_integral()) return attribute.as_int();
  if (attribute.is_real()) return attribute.as_double();
  return attribute.as_ints();
}

class ExpressionParser {
 public:
  ExpressionParser(Context& context, const OpDef& def, Lexer& lexer)
      : context_(context), def_(def), lexer_(lexer) {}

  Expression parse() {
    if (lexer_.at(Token::Kind::Word)) return parse_after(lexer_.take());
    Input literal = as_input(parse_literal(context_, lexer_));
    return [=](Graph&, const SourceOp&) { return literal; };
  }

 private:
  Expression parse_after(const Token& word) {
    const std::string_view name = word.text;
    if (std::isupper(name.front()) != 0) return parse_node(name);
    if (const std::optional<std::size_t> index = def_.operand_index(name)) {
      return operand(def_.operands[*index]);
    }
    if (!def_.find_attribute(name))
      lexer_.fail_at(word, "no hook, operand or attribute has this name");
    return [=](Graph&, const SourceOp& op) { return as_input(op.operation().attr(name)); };
  }

  Expression operand(const ValueDef& value) const {
    const std::string_view name = value.name;
    if (!value.mutable_type) return [=](Graph&, const SourceOp& op) -> Input { return op[name]; };
    if (value.mutable_type->kind == AttrKind::IntArray) {
      return [=](Graph&, const SourceOp& op) -> Input { return op.int_list(name); };
    }
    return [name, first = def_.operands.front().name](Graph&, const SourceOp& op) -> Input {
      return op.scalar(name, op[first].dtype());
    };
  }

  AttributeExpression parse_attribute_value() {
    const std::string_view name = lexer_.peek().text;
    if (def_.find_attribute(name)) {
      lexer_.take();
      return [=](const SourceOp& op) -> Literal { return op.operation().attr(name); };
    }
    if (const std::optional<std::size_t> index = def_.operand_index(name)) {
      lexer_.take();
      const AttrType type = def_.operands[*index].mutable_type.value_or(AttrType());
      if (type.kind == AttrKind::IntArray)
        return [=](const SourceOp& op) -> Literal { return op.ints(name); };
      return [=](const SourceOp& op) -> Literal { return op.real(name); };
    }
    const Attribute literal = parse_literal(context_, lexer_);
    return [=](const SourceOp&) -> Literal { return literal; };
  }

  Expression parse_node(std::string_view name) {
    forms_of(context_, name);
    if (depth_++ == limits::kTypeDepth) {
      lexer_.fail(strformat("nodes are nested past the limit of {}", limits::kTypeDepth));
    }
    std::vector<Expression> operands;
    std::vector<std::pair<std::string_view, AttributeExpression>> attributes;
    lexer_.list("(", ")", [&] {
      if (!lexer_.at(Token::Kind::Word)) return operands.push_back(parse());
      const Token word = lexer_.take();
      if (!lexer_.accept("=")) return operands.push_back(parse_after(word));
      attributes.emplace_back(word.text, parse_attribute_value());
    });
    --depth_;
    return [=](Graph& g, const SourceOp& op) -> Input {
      std::vector<Input> inputs;
      for (const Expression& operand : operands) {
        inputs.push_back(operand(g, op));
      }
      std::vector<Setting> settings;
      for (const auto& [attribute, value] : attributes) {
        settings.push_back({attribute, value(op)});
      }
      return g.op(name, inputs, settings);
    };
  }

  Context& context_;
  const OpDef& def_;
  Lexer& lexer_;
  std::size_t depth_ = 0;
};

Rule parse_rule(Context& context, const OpDef& def, Lexer& lexer) {
  if (Lowering* hook = accept_hook(lexer)) return hook;
  return [expression = ExpressionParser(context, def, lexer).parse()](Graph& g,
                                                                      const SourceOp& op) {
    const Input result = expression(g, op);
    return Results{result.term() ? *result.term() : g.constant(result, op.result_type().dtype())};
  };
}

void parse_clause(Context& context, const OpDef& def, const Clause& clause, Rules& rules) {
  Lexer lexer = lex(clause);
  if (clause.text.find("complex:") != std::string_view::npos) {
    lexer.expect("complex");
    lexer.expect(":");
    rules.by_parts = lexer.accept("by_parts");
    if (!rules.by_parts) rules.for_complex = parse_rule(context, def, lexer);
  } else {
    int opset = kLowestOpset;
    if (lexer.at(Token::Kind::Number)) {
      opset = static_cast<int>(lexer.integer());
      lexer.expect(":");
    }
    if (rules.by_lowest_opset.contains(opset)) lexer.fail("this opset has a rule already");
    rules.by_lowest_opset[opset] = parse_rule(context, def, lexer);
  }
  lexer.expect_end();
}

struct RuleCache {
  explicit RuleCache(Context& /*context*/) {}
  std::unordered_map<const OpDef*, Rules> by_op;
};

}  // namespace

const Rule* Rules::at(int opset) const {
  const auto after = by_lowest_opset.upper_bound(opset);
  return after == by_lowest_opset.begin() ? nullptr : &std::prev(after)->second;
}

const Rules& rules_of(Context& context, const OpDef& def) {
  auto& cache = context.extension<RuleCache>().by_op;
  if (const auto found = cache.find(&def); found != cache.end()) return found->second;
  Rules rules;
  for (const Clause& clause : def.clauses) {
    if (clause.keyword == "onnx") parse_clause(context, def, clause, rules);
  }
  return cache[&def] = std::move(rules);
}

void check_records(Context& context) {
  constexpr std::string_view kPrefix = "onnx.";
  for (const OpDef* def : OpRegistry::of(context).all()) {
    rules_of(context, *def);
    if (def->name.str().starts_with(kPrefix))
      forms_of(context, def->name.str().substr(kPrefix.size()));
  }
}

}  // namespace pirkit::onnx
