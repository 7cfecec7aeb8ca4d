#include <algorithm>

#include "ops/record_parser.h"
#include "pirkit/ops/registry.h"
#include "pirkit/support/limits.h"
#include "rewrite/formula.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

/// Bounds the depth of recursion: a chain of operators makes a deep tree even without brackets.
constexpr std::size_t kMostTerms = 1024;

bool is_literal_word(std::string_view word) {
  constexpr std::array kWords = {"true", "false", "inf", "nan", "cpu", "anywhere"};
  // Many ops have an operand called "index", and no tensor has that dtype.
  return std::ranges::count(kWords, word) > 0 || (dtype_from_long_name(word) && word != "index");
}

class FormulaParser {
 public:
  FormulaParser(Context& context, Lexer& lexer) : context_(context), lexer_(lexer) {}

  Formula parse() {
    Formula formula;
    Term term = argument();
    for (; !term.keyword.empty(); term = argument()) {
      formula.locals.push_back(std::move(term));
      lexer_.expect(";");
    }
    formula.results.push_back(std::move(term));
    while (lexer_.accept(",")) {
      formula.results.push_back(comparison());
    }
    lexer_.expect_end();
    return formula;
  }

 private:
  Term argument() {
    Lexer ahead = lexer_;
    const Token name = ahead.take();
    if (name.kind != Token::Kind::Word || !ahead.accept("=") || ahead.at("=")) return comparison();
    lexer_ = ahead;
    Term term = comparison();
    term.keyword = name.text;
    return term;
  }

  Term binary(const Token& token, Term left, Term right) {
    if (++terms_ > kMostTerms)
      lexer_.fail(strformat("the formula is past the limit of {} operators", kMostTerms));
    return {Term::Kind::Operator, token, {}, {std::move(left), std::move(right)}};
  }

  Term comparison() {
    Term left = sum();
    if (!lexer_.at("<") && !lexer_.at(">") && !lexer_.at("=") && !lexer_.at("!")) return left;
    Token token = lexer_.take();
    const bool has_two = lexer_.peek().text.data() == token.text.data() + 1 && lexer_.accept("=");
    if (has_two) token.text = {token.text.data(), 2};
    if (token.text == "=" || token.text == "!") lexer_.fail_at(token, "expected an operator");
    return binary(token, std::move(left), sum());
  }

  Term sum() {
    Term left = product();
    while (lexer_.at("+") || lexer_.peek().text.starts_with('-')) {
      // The lexer takes the sign in `x -1` for part of the number, which is then added.
      Token token = lexer_.peek();
      token.text = lexer_.at(Token::Kind::Number) ? "+" : lexer_.take().text;
      left = binary(token, std::move(left), product());
    }
    return left;
  }

  Term product() {
    Term left = factor();
    while (lexer_.at("*") || lexer_.at("/")) {
      const Token token = lexer_.take();
      left = binary(token, std::move(left), factor());
    }
    return left;
  }

  Term factor() {
    if (depth_++ > limits::kTypeDepth) {
      lexer_.fail(strformat("the formula is nested past the limit of {}", limits::kTypeDepth));
    }
    Term term = nested_factor();
    --depth_;
    return term;
  }

  Term nested_factor() {
    Token token = lexer_.peek();
    if (lexer_.accept("-")) {
      token.text = "*";
      return binary(token, factor(),
                    {Term::Kind::Literal, token, context_.attribute(std::int64_t{-1})});
    }
    if (lexer_.accept("(")) {
      Term inner = comparison();
      lexer_.expect(")");
      return inner;
    }
    if (token.kind != Token::Kind::Word || is_literal_word(token.text)) {
      return {Term::Kind::Literal, token, parse_literal(context_, lexer_)};
    }
    lexer_.take();
    if (!lexer_.at("(")) return {Term::Kind::Name, token};
    Term call = {Term::Kind::Call, token};
    lexer_.list("(", ")", [&] { call.arguments.push_back(argument()); });
    return call;
  }

  Context& context_;
  Lexer& lexer_;
  std::size_t depth_ = 0;
  std::size_t terms_ = 0;
};

/// The calls that the language has itself, each with its number of arguments.
constexpr auto kSpecialForms = std::to_array<std::pair<std::string_view, std::size_t>>(
    {{"has", 1}, {"dim", 2}, {"cast_like", 2}, {"where", 3}});

bool has_keyword(const Term& call, std::string_view keyword) {
  return std::ranges::count(call.arguments, keyword, &Term::keyword) > 0;
}

void check_call(Context& context, const Lexer& lexer, const Term& call) {
  const std::string_view name = call.token.text;
  const OpDef* def = OpRegistry::of(context).find(qualified_name(name));
  if (!def) lexer.fail_at(call.token, "there is no op " + quote(name));
  if (!def->has_fixed_values || def->results.empty() || !def->overwrites.empty()) {
    lexer.fail_at(call.token, strformat("op {} cannot stand in a formula", quote(name)));
  }
  const auto positional =
      static_cast<std::size_t>(std::ranges::count(call.arguments, "", &Term::keyword));
  for (const Term& argument : call.arguments) {
    const std::string_view field = argument.keyword;
    if (field.empty() || has_field(*def, field)) continue;
    lexer.fail_at(argument.token,
                  strformat("{} has no operand or attribute {}", name, quote(field)));
  }
  if (positional > def->operands.size()) {
    lexer.fail_at(call.token, strformat("{} takes {}, and gets {}", name,
                                        count_of(def->operands.size(), "operand"), positional));
  }
  for (const ValueDef& operand : std::span(def->operands).subspan(positional)) {
    if (operand.is_optional || operand.default_value || has_keyword(call, operand.name)) continue;
    lexer.fail_at(call.token, strformat("{} needs operand {}", name, quote(operand.name)));
  }
}

}  // namespace

Formula parse_formula(Context& context, Lexer& lexer) {
  return FormulaParser(context, lexer).parse();
}

bool is_special_form(const Term& call) {
  if (call.token.text == "list") return !call.arguments.empty();
  return std::ranges::count(kSpecialForms, std::pair(call.token.text, call.arguments.size())) > 0;
}

std::string_view op_name_of(const Token& token) {
  static constexpr auto kOperators =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"+", "add"},
                                                                    {"-", "subtract"},
                                                                    {"*", "multiply"},
                                                                    {"/", "divide"},
                                                                    {"==", "equal"},
                                                                    {"!=", "not_equal"},
                                                                    {"<", "less_than"},
                                                                    {"<=", "less_equal"},
                                                                    {">", "greater_than"},
                                                                    {">=", "greater_equal"}});
  const auto found =
      std::ranges::find(kOperators, token.text, [](const auto& row) { return row.first; });
  return found == kOperators.end() ? token.text : found->second;
}

void for_each_term(const Term& term, FunctionRef<void(const Term&)> visit) {
  visit(term);
  for (const Term& argument : term.arguments) {
    for_each_term(argument, visit);
  }
}

void check_formula(Context& context, const Lexer& lexer, const Formula& formula,
                   FunctionRef<bool(std::string_view)> is_given,
                   const std::function<void(const Term&)>& check_node) {
  std::vector<std::string_view> known = {"_"};
  const auto check = [&](const Term& term) {
    const std::string_view name = term.token.text;
    if (term.kind == Term::Kind::Name && !is_given(name) && std::ranges::count(known, name) == 0) {
      lexer.fail_at(term.token, "no hook, operand or attribute is called " + quote(name));
    }
    if (term.kind != Term::Kind::Call || is_special_form(term)) return;
    if (check_node && std::isupper(name.front()) != 0) return check_node(term);
    check_call(context, lexer, term);
    const OpDef& def = *OpRegistry::of(context).find(qualified_name(name));
    for (const AttrDef& attribute : def.attributes) {
      if (attribute.default_value || has_keyword(term, attribute.name)) continue;
      lexer.fail_at(term.token, strformat("{} needs attribute {}", name, quote(attribute.name)));
    }
  };
  for (const Term& local : formula.locals) {
    for_each_term(local, check);
    known.push_back(local.keyword);
  }
  for (const Term& result : formula.results) {
    for_each_term(result, check);
  }
}

Formula parse_clause_formula(Context& context, const OpDef& def, Lexer& lexer,
                             const std::function<void(const Term&)>& check_node) {
  Formula formula = parse_formula(context, lexer);
  const auto is_field = [&](std::string_view name) { return has_field(def, name); };
  check_formula(context, lexer, formula, is_field, check_node);
  if (formula.results.size() > def.results.size()) {
    lexer.fail_at(formula.results.back().token,
                  "the op has " + count_of(def.results.size(), "result"));
  }
  return formula;
}

}  // namespace pirkit
