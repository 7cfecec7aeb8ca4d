#include "pirkit/rewrite/pattern.h"

#include <algorithm>
#include <memory>

#include "ops/effects.h"
#include "pirkit/ops/constants.h"
#include "rewrite/formula.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

bool are_alike(Attribute a, Attribute b) {
  if (a.is_real() && b.is_real()) {
    // A pattern's 0.1 is an f64, and a model's may have been rounded to an f32.
    const double left = a.as_double();
    const double right = b.as_double();
    return left == right || static_cast<float>(left) == right || left == static_cast<float>(right);
  }
  const auto is_list = [](Attribute each) { return each.is<ArrayAttr>() || each.is<IntArray>(); };
  if (a.is<IntArray>() || b.is<IntArray>())
    return is_list(a) && is_list(b) && a.as_ints() == b.as_ints();
  return is_list(a) && is_list(b) ? std::ranges::equal(a.as_array(), b.as_array(), are_alike)
                                  : a == b;
}

bool holds(const Value* value, Attribute literal) {
  if (!literal.is_real()) return constant_ints(value) == literal.as_ints();
  const std::optional<double> number = constant_double(value);
  return number && are_alike(value->program().context().attribute(*number), literal);
}

template <class Bound>
bool bind(std::map<std::string, Bound, std::less<>>& names, std::string_view name, Bound bound) {
  return name == "_" || names.try_emplace(std::string(name), bound).first->second == bound;
}

class Matcher {
 public:
  explicit Matcher(const Rewriter& rewriter) : rewriter_(rewriter) {}

  const Match& match() const { return match_; }

  bool matches(const Term& call, const Operation& op) {
    const Match before = match_;
    if (matches(call, op, op.operands().to_vector())) return true;
    match_ = before;
    return Effects::of(op.context()).traits(op).is_commutative &&
           matches(call, op, {op.operand(1), op.operand(0)});
  }

 private:
  bool matches(const Term& call, const Operation& op, const std::vector<Value*>& operands) {
    const OpDef& def = *definition(op);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const bool is_positional = i < call.arguments.size() && call.arguments[i].keyword.empty();
      const Term* term = is_positional ? &call.arguments[i] : argument(call, def.operands[i].name);
      const Attribute usual = def.operands[i].default_value;
      if (term) {
        if (!matches(*term, operands[i])) return false;
      } else if (operands[i]) {
        // An operand that the pattern does not mention must hold its default.
        if (!usual || !holds(operands[i], usual)) return false;
      }
    }
    return std::ranges::all_of(def.attributes, [&](const AttrDef& attribute) {
      const Attribute value = op.attr(attribute.name);
      const Term* term = argument(call, attribute.name);
      if (!term) return !attribute.default_value || are_alike(value, attribute.default_value);
      return term->literal ? are_alike(value, term->literal)
                           : bind(match_.attributes, term->token.text, value);
    });
  }

  bool matches(const Term& term, Value* value) {
    if (term.kind == Term::Kind::Name) return bind(match_.values, term.token.text, value);
    if (term.kind == Term::Kind::Literal) return holds(value, term.literal);
    const Operation* op = rewriter_.producer(value, term.token.text);
    return op && value->index() == 0 && is_pure(*op) && matches(term, *op);
  }

  static const Term* argument(const Term& call, std::string_view keyword) {
    const auto found = std::ranges::find(call.arguments, keyword, &Term::keyword);
    return found == call.arguments.end() ? nullptr : &*found;
  }

  const Rewriter& rewriter_;
  Match match_;
};

/// No op computes an attribute, so in a source pattern a call cannot stand for one.
void check_attribute_terms(Context& context, const Lexer& lexer, const Term& call) {
  if (call.kind != Term::Kind::Call) return;
  const OpDef* def = OpRegistry::of(context).find(qualified_name(call.token.text));
  for (const Term& argument : call.arguments) {
    if (def && argument.kind == Term::Kind::Call && def->find_attribute(argument.keyword)) {
      lexer.fail_at(argument.token, "expected a name or a literal for an attribute");
    }
  }
}

/// The two formulas, and the texts that they point into.
struct Formulas {
  Formulas(Context& context, std::string source_given, std::string result_given)
      : source_text(std::move(source_given)), result_text(std::move(result_given)) {
    Lexer lexer(source_text, "the source pattern");
    source = parse_formula(context, lexer);
    if (!source.locals.empty() || source.results.size() != 1 || root().kind != Term::Kind::Call) {
      lexer.fail_at(root().token, "expected one op");
    }
    std::vector<std::string_view> names;
    for_each_term(root(), [&](const Term& term) {
      if (term.kind == Term::Kind::Operator)
        lexer.fail_at(term.token, "expected an op by its name");
      if (term.kind == Term::Kind::Name) names.push_back(term.token.text);
    });
    check_formula(context, lexer, source, [](std::string_view) { return true; });
    for_each_term(root(), [&](const Term& term) { check_attribute_terms(context, lexer, term); });

    lexer = Lexer(result_text, "the result pattern");
    result = parse_formula(context, lexer);
    check_formula(context, lexer, result,
                  [&](std::string_view name) { return std::ranges::count(names, name) > 0; });
  }

  const Term& root() const { return source.results.front(); }

  std::string source_text;
  std::string result_text;
  Formula source;
  Formula result;
};

}  // namespace

RewritePattern pattern(Context& context, std::string source, std::string result,
                       std::function<bool(const Match&)> constraint) {
  const auto formulas =
      std::make_shared<const Formulas>(context, std::move(source), std::move(result));
  auto rewrite = [formulas, constraint = std::move(constraint)](Rewriter& rewriter, Operation& op) {
    Matcher matcher(rewriter);
    const Match& match = matcher.match();
    if (!matcher.matches(formulas->root(), op) || (constraint && !constraint(match)))
      return Replacement();

    ExprBuilder builder(op);
    const auto given = [&](std::string_view name) -> Datum {
      const auto value = match.values.find(name);
      if (value != match.values.end()) return builder.wrap(value->second);
      const auto attribute = match.attributes.find(name);
      if (attribute == match.attributes.end()) {
        fail_invalid("{} stands for nothing in {}", quote(name), quote(formulas->source_text));
      }
      return attribute->second;
    };
    Replacement replacement;
    for (const Datum& datum : evaluate(formulas->result, builder, given)) {
      const Expr* made = std::get_if<Expr>(&datum);
      const Value& old = *op.result(replacement.size());
      if (!made || made->dtype() != old.dtype() || made->rank() != old.rank()) {
        fail_invalid("{} does not give {}", quote(formulas->result_text), to_string(old.type()));
      }
      replacement.push_back(made->value());
    }
    return replacement;
  };
  return {std::string(formulas->root().token.text), std::move(rewrite)};
}

}  // namespace pirkit
