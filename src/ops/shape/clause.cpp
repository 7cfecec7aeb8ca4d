#include "ops/shape/clause.h"

#include <algorithm>
#include <array>
#include <map>

#include "ops/record_parser.h"
#include "pirkit/ops/registry.h"
#include "pirkit/support/limits.h"
#include "support/text.h"

namespace pirkit {
namespace {

/// One size in a list such as `[x[0], 4, num_classes, ?kept]`.
struct SizeTerm {
  std::optional<Argument> source;    ///< Nothing for a size that is known only at run time.
  std::optional<std::int64_t> axis;  ///< Of `source`; without one, its value is the size.
  bool is_rest = false;              ///< `x[1:]`: that axis and all after it.
  std::int64_t addend = 0;           ///< `x[1] + 2`
  std::string_view label;            ///< Shared by the run-time sizes that are equal.
};

/// What a clause says of one result.
struct ResultTerm {
  ShapeRule* rule = nullptr;  ///< Null for a list of sizes.
  std::vector<Argument> arguments;
  std::vector<SizeTerm> sizes;
  std::optional<Argument> dtype;
  ElementRule* computing = nullptr;
  int computing_arity = 0;  ///< How many of the arguments `computing` reads.
};

using ResultTerms = std::vector<ResultTerm>;

/// A rule without arguments gets all the operands of an op that has no names for them.
bool takes_all_operands(const OpDef& def, const ResultTerm& term) {
  return !def.has_fixed_values && term.arguments.empty();
}

class ClauseParser {
 public:
  ClauseParser(Context& context, const OpDef& def, const Clause& clause)
      : context_(context), def_(def), lexer_(lex(clause)) {}

  ResultTerms parse() {
    ResultTerms terms;
    do {
      terms.push_back(result_term());
    } while (lexer_.accept(","));
    lexer_.expect_end();
    const std::size_t wanted = def_.has_fixed_values ? def_.results.size() : 1;
    if (terms.size() != wanted) lexer_.fail("expected the shapes of " + count_of(wanted, "result"));
    return terms;
  }

 private:
  ResultTerm result_term() {
    ResultTerm term;
    if (lexer_.at("[")) {
      lexer_.list("[", "]", [&] { term.sizes.push_back(size_term()); });
      if (!lexer_.at("as")) lexer_.fail_expected("as");
    } else {
      const std::array families = {basic_rules(),   creation_rules(), layout_rules(),
                                   joining_rules(), indexing_rules(), reduction_rules(),
                                   matrix_rules(),  window_rules(),   image_rules()};
      term.rule = parse_hook<ShapeRule>(lexer_, families);
      lexer_.list("(", ")", [&] { term.arguments.push_back(argument()); });
    }
    if (lexer_.accept("as")) term.dtype = dtype();
    if (lexer_.accept("computing")) parse_computing(term);
    return term;
  }

  void parse_computing(ResultTerm& term) {
    const Token name = lexer_.peek();
    const auto by_arity = element_rules();
    term.computing = parse_hook<ElementRule>(lexer_, by_arity);
    for (const HookTable<ElementRule>& rules : by_arity) {
      ++term.computing_arity;
      if (std::ranges::count(rules, name.text, &Hook<ElementRule>::name) > 0) break;
    }
    if (takes_all_operands(def_, term)) return;  // Their number differs from op to op.
    if (std::ssize(term.arguments) < term.computing_arity) {
      lexer_.fail_at(name, strformat("{} needs a rule with {}", quote(name.text),
                                     count_of(term.computing_arity, "argument")));
    }
  }

  SizeTerm size_term() {
    SizeTerm size;
    if (lexer_.accept("?")) {
      if (lexer_.at(Token::Kind::Word)) size.label = lexer_.word();
      return size;
    }
    size.source = argument();
    if (lexer_.accept("[")) {
      size.axis = lexer_.integer();
      size.is_rest = lexer_.accept(":");
      lexer_.expect("]");
      if (!size.is_rest && lexer_.accept("+")) size.addend = lexer_.integer();
    }
    return size;
  }

  Argument dtype() {
    const std::optional<DType> named = dtype_from_short_name(lexer_.peek().text);
    if (!named) return argument();
    return {lexer_.word(), std::nullopt, context_.attribute(*named)};
  }

  Argument argument() {
    const Token token = lexer_.peek();
    if (lexer_.at(Token::Kind::Number)) {
      return {token.text, std::nullopt, context_.attribute(lexer_.integer())};
    }
    const std::string_view name = lexer_.word();
    if (name == "true" || name == "false") {
      return {name, std::nullopt, context_.attribute(name == "true")};
    }
    const std::optional<std::size_t> operand = def_.operand_index(name);
    if (!operand && !def_.find_attribute(name)) {
      lexer_.fail_at(token, "there is no operand or attribute " + quote(name));
    }
    return {name, operand};
  }

  Context& context_;
  const OpDef& def_;
  Lexer lexer_;
};

/// Empty for an op that has no clause.
ResultTerms parse_terms(Context& context, const OpDef& def) {
  const Clause* clause = def.find_clause("shape");
  return clause ? ClauseParser(context, def, *clause).parse() : ResultTerms();
}

/// Evaluates the terms of one op.
class ClauseEvaluator {
 public:
  ClauseEvaluator(const Operation& op, const OpDef& def, ShapeLookup lookup,
                  FunctionRef<Dim()> symbol)
      : op_(op), def_(def), lookup_(lookup), new_symbol_(symbol) {}

  ValueShape result(const ResultTerm& term, std::size_t index) {
    std::vector<Argument> all;
    if (takes_all_operands(def_, term)) {
      for (std::size_t i = 0; i < op_.num_operands(); ++i) {
        if (op_.operand(i)) all.push_back({"an operand", i});
      }
    }
    const ShapeQuery query(op_, def_, lookup_, index, all.empty() ? term.arguments : all);
    ValueShape shape = term.rule ? term.rule(query) : listed(term.sizes);
    if (term.computing && query.argument_count() >= term.computing_arity) {
      compute(shape, query, term.computing);
    }
    finish(shape, term.dtype ? dtype(*term.dtype) : DType::Undefined);
    return shape;
  }

 private:
  ShapeQuery query_of(const Argument& argument) const {
    return {op_, def_, lookup_, 0, {&argument, 1}};
  }

  DType dtype(const Argument& source) const {
    const ShapeQuery query = query_of(source);
    if (!query.has(0)) return DType::Undefined;
    return source.operand ? query.tensor(0).dtype : query.attribute(0).as_dtype();
  }

  ValueShape listed(const std::vector<SizeTerm>& sizes) {
    Dims dims;
    for (const SizeTerm& size : sizes) {
      if (!size.source) {
        dims.push_back(size.label.empty() ? Dim() : labelled(size.label));
      } else if (!size.axis) {
        dims.push_back(query_of(*size.source).integer(0));
      } else if (const ValueShape& tensor = query_of(*size.source).tensor(0); size.is_rest) {
        // A first axis past the last one gives no sizes, as a slice does in Python.
        const std::size_t first =
            *size.axis < 0 ? axis_index(*size.axis, tensor.rank()) : *size.axis;
        dims = concatenated(std::move(dims), subrange(tensor.dims, first));
      } else {
        dims.push_back(tensor.dims[axis_index(*size.axis, tensor.rank())] + size.addend);
      }
    }
    return ValueShape::tensor(DType::Undefined, std::move(dims));
  }

  const Dim& labelled(std::string_view label) {
    Dim& symbol = labelled_[label];
    if (!symbol.is_known()) symbol = new_symbol_();
    return symbol;
  }

  static void compute(ValueShape& shape, const ShapeQuery& query, ElementRule* rule) {
    std::vector<Element> elements(query.argument_count());
    for (int i = 0; i < query.argument_count(); ++i) {
      if (query.any(i).contents.empty()) return;
    }
    fill_contents(shape, [&](const Ints& index) {
      for (int i = 0; i < query.argument_count(); ++i) {
        elements[i] = element_at(query.tensor(i), index);
      }
      return rule(query, elements);
    });
  }

  /// Sets the dtype unless that is undefined, and rejects a negative size or too high a rank.
  static void finish(ValueShape& shape, DType dtype) {
    for (ValueShape& part : shape.parts) {
      finish(part, dtype);
    }
    if (dtype != DType::Undefined) shape.dtype = dtype;
    if (shape.dims.size() > limits::kRank) {
      fail_invalid("a result has rank {}, past the limit of {}", shape.rank(), limits::kRank);
    }
    for (const Dim& dim : shape.dims) {
      if (dim.constant().value_or(0) < 0) fail_invalid("a result has size {}", to_string(dim));
    }
    for (Element& element : shape.contents) {
      element = cast_element(element, shape.dtype);
    }
    if (std::ranges::none_of(shape.contents, is_known)) shape.contents.clear();
  }

  const Operation& op_;
  const OpDef& def_;
  ShapeLookup lookup_;
  FunctionRef<Dim()> new_symbol_;
  std::map<std::string_view, Dim> labelled_;
};

const ResultTerms& terms_of(Context& context, const OpDef& def) {
  return parsed_once<ResultTerms>(context, def, parse_terms);
}

}  // namespace

bool has_shape_rule(const Operation& op) {
  const OpDef* def = definition(op);
  return def && !terms_of(op.context(), *def).empty();
}

std::vector<ValueShape> apply_shape_rule(const Operation& op, ShapeLookup lookup,
                                         FunctionRef<Dim()> new_symbol) {
  if (!has_shape_rule(op)) refuse("{} has no shape rule", op.name().str());
  const OpDef& def = *definition(op);
  const ResultTerms& terms = terms_of(op.context(), def);
  ClauseEvaluator evaluator(op, def, lookup, new_symbol);
  std::vector<ValueShape> shapes;
  shapes.reserve(op.num_results());
  for (std::size_t i = 0; i < op.num_results(); ++i) {
    shapes.push_back(evaluator.result(terms[std::min(i, terms.size() - 1)], i));
  }
  return shapes;
}

void check_shape_clause(Context& context, const OpDef& def) {
  terms_of(context, def);
}

}  // namespace pirkit
