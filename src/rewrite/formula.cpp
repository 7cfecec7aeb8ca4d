#include "rewrite/formula.h"

#include <algorithm>

#include "ops/bad_edit.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"

namespace pirkit {
namespace {

Input to_input(const Datum& datum) {
  if (const auto* expr = std::get_if<Expr>(&datum)) return *expr;
  const Attribute literal = std::get<Attribute>(datum);
  if (literal.is_integral()) return literal.as_int();
  if (literal.is_real()) return literal.as_double();
  const auto* list = literal.get_if<ArrayAttr>();
  const bool are_whole = !list || std::ranges::all_of(*list, &Attribute::is_integral);
  return are_whole ? Input(literal.as_ints()) : literal.as_doubles();
}

bool is_text(const Datum& datum) {
  const auto* literal = std::get_if<Attribute>(&datum);
  return literal && literal->is<std::string>();
}

/// One number may stand for a list of it, as for the `axis` of `sum`.
Literal as_setting(Attribute literal, const std::optional<AttrType>& type) {
  const bool wants_list = type && type->kind == AttrKind::IntArray;
  return wants_list && literal.is_integral() ? Literal(Ints{literal.as_int()}) : literal;
}

/// `Result` is Expr for values of the program, and double for numbers.
template <class Result, class Operand>
Result operate(std::string_view symbol, const Operand& a, const Operand& b) {
  if (symbol == "+") return a + b;
  if (symbol == "-") return a - b;
  if (symbol == "*") return a * b;
  if (symbol == "/") return a / b;
  if (symbol == "<") return a < b;
  if (symbol == "<=") return a <= b;
  if (symbol == ">") return a > b;
  if (symbol == ">=") return a >= b;
  return symbol == "==" ? a == b : a != b;
}

class Interpreter {
 public:
  Interpreter(ExprBuilder& builder, FunctionRef<Datum(std::string_view)> given,
              const NodeBuilder& build_node)
      : builder_(builder), given_(given), build_node_(build_node) {}

  std::vector<Datum> run(const Formula& formula) {
    locals_["_"] = Expr();
    for (const Term& local : formula.locals) {
      locals_[local.keyword] = value_of(local);
    }
    std::vector<Datum> results;
    for (const Term& result : formula.results) {
      results.push_back(value_of(result));
    }
    return results;
  }

 private:
  Datum value_of(const Term& term) {
    if (term.kind == Term::Kind::Literal) return term.literal;
    if (term.kind == Term::Kind::Call)
      return is_special_form(term) ? special_form(term) : call(term);
    if (term.kind == Term::Kind::Name) {
      const auto local = locals_.find(term.token.text);
      return local != locals_.end() ? local->second : given_(term.token.text);
    }
    const Datum first = value_of(term.arguments[0]);
    const Datum second = value_of(term.arguments[1]);
    if (is_text(first) && is_text(second) && (term.token.text == "==" || term.token.text == "!=")) {
      const bool are_equal = std::get<Attribute>(first) == std::get<Attribute>(second);
      return builder_.context().attribute(are_equal == (term.token.text == "=="));
    }
    const Input left = to_input(first);
    const Input right = to_input(second);
    if (left.expr() || right.expr()) return operate<Expr>(term.token.text, left, right);
    if (!left.number() || !right.number()) fail_invalid("arithmetic needs tensors or numbers");
    const auto number = operate<double>(term.token.text, *left.number(), *right.number());
    const bool is_comparison = term.token.text.find_first_of("<>=") != std::string_view::npos;
    return is_comparison ? builder_.context().attribute(number != 0)
                         : builder_.context().attribute(number);
  }

  Expr list_of(const Term& term) {
    Exprs tensors;
    for (const Term& argument : term.arguments) {
      const Input tensor = to_input(value_of(argument));
      if (!tensor.expr()) fail_invalid("list takes tensors");
      tensors.push_back(*tensor.expr());
    }
    return builder_.list(tensors);
  }

  Datum special_form(const Term& term) {
    if (term.token.text == "list") return list_of(term);
    const Input first_argument = to_input(value_of(term.arguments.at(0)));
    if (term.token.text == "has") return builder_.context().attribute(first_argument.exists());
    if (term.token.text == "where") return choice(term, first_argument);
    const Input second = to_input(value_of(term.arguments.at(1)));
    if (term.token.text == "cast_like")
      return builder_.constant(first_argument, common_dtype({second}));
    if (!first_argument.expr() || !second.number()) fail_invalid("dim takes a tensor and a number");
    return dim(*first_argument.expr(), static_cast<std::int64_t>(*second.number()));
  }

  /// Unlike Paddle's own `where`, this broadcasts. If the condition is known, only one side is
  /// built.
  Datum choice(const Term& term, const Input& condition) {
    if (condition.number()) return value_of(term.arguments.at(*condition.number() != 0 ? 1 : 2));
    const Input first = to_input(value_of(term.arguments.at(1)));
    return where(builder_.constant(condition, DType::Bool), first,
                 to_input(value_of(term.arguments.at(2))));
  }

  Expr call(const Term& term) {
    const std::string_view name = term.token.text;
    const bool is_node = build_node_ && std::isupper(name.front()) != 0;
    const OpDef* def =
        is_node ? nullptr : OpRegistry::of(builder_.context()).find(qualified_name(name));
    std::vector<Input> inputs;
    std::vector<Setting> settings;
    std::size_t position = 0;
    for (const Term& argument : term.arguments) {
      const Datum datum = value_of(argument);
      std::optional<std::size_t> index = position;
      if (argument.keyword.empty()) {
        ++position;
      } else {
        index = def ? def->operand_index(argument.keyword) : std::nullopt;
      }
      const bool is_mutable = def && index && def->operands[*index].mutable_type;
      const auto* literal = std::get_if<Attribute>(&datum);
      if (literal && is_mutable) {
        const ValueDef& operand = def->operands[*index];
        settings.push_back({operand.name, as_setting(*literal, operand.mutable_type)});
      } else if (literal && !index) {
        settings.push_back({argument.keyword, *literal});
      } else if (index) {
        inputs.resize(std::max(inputs.size(), *index + 1));
        inputs[*index] = to_input(datum);
      } else {
        refuse("its {} is computed at run time", argument.token.text);
      }
    }
    return is_node ? build_node_(name, inputs, settings) : builder_.op(name, inputs, settings);
  }

  ExprBuilder& builder_;
  FunctionRef<Datum(std::string_view)> given_;
  const NodeBuilder& build_node_;
  std::map<std::string_view, Datum> locals_;
};

}  // namespace

bool has_field(const OpDef& def, std::string_view name) {
  return def.operand_index(name) || def.find_attribute(name);
}

Datum field_of(const OpView& op, std::string_view name) {
  const std::optional<std::size_t> index = op.def().operand_index(name);
  if (!index) return op.attr(name);
  const std::optional<AttrType>& type = op.def().operands[*index].mutable_type;
  const Expr operand = op[name];
  if (!type || !operand.exists()) return operand;

  Context& context = op.builder().context();
  if (type->kind == AttrKind::IntArray) {
    const std::optional<Ints> known = operand.ints();
    return known ? Datum(context.array_attribute<std::int64_t>(*known)) : op.int_list(name);
  }
  if (operand.real()) {
    return is_float(operand.dtype()) ? context.attribute(*operand.real())
                                     : context.attribute(*operand.integer());
  }
  const bool is_index = type->usual_scalar == AttrKind::I32 || type->usual_scalar == AttrKind::I64;
  return is_index ? op.index(name) : op.scalar(name, op.input().dtype());
}

std::vector<Datum> evaluate(const Formula& formula, ExprBuilder& builder,
                            FunctionRef<Datum(std::string_view)> given,
                            const NodeBuilder& build_node) {
  return Interpreter(builder, given, build_node).run(formula);
}

Exprs evaluate(const Formula& formula, const Clause& clause, const OpView& op,
               const NodeBuilder& build_node) {
  try {
    Exprs results;
    const auto field = [&](std::string_view name) { return field_of(op, name); };
    for (const Datum& datum : evaluate(formula, op.builder(), field, build_node)) {
      const Input result = to_input(datum);
      const Type type = op.result_type(results.size());
      results.push_back(result.expr() ? *result.expr()
                                      : op.builder().constant(result, type.dtype()));
      if (clause.is_builtin || !results.back().exists() || !type.is<TensorType>()) continue;
      // A user's formula must give what the model declares, or the ops after it would go wrong.
      const Expr given = results.back();
      const bool are_indices = is_integer(given.dtype()) && is_integer(type.dtype());
      if ((given.dtype() != type.dtype() && !are_indices) ||
          (given.has_rank() && given.rank() != type.rank())) {
        fail_invalid("it gives {}, where the model has {}", to_string(given.type()),
                     to_string(type));
      }
    }
    return results;
  } catch (const Error& error) {
    if (clause.is_builtin || error.kind() != ErrorKind::Invalid) throw;
    throw Error(ErrorKind::Invalid,
                strformat("the formula fails for {}: {}", describe(op.operation()), error.cause()),
                strformat("line {}, column {}", clause.line, clause.column),
                std::string(clause.file));
  }
}

Rewrite formula_rewrite(Formula formula, const Clause& clause) {
  return [formula = std::move(formula), &clause](const OpView& op) {
    return evaluate(formula, clause, op);
  };
}

}  // namespace pirkit
