// Formulas as text, for records and patterns. docs/reference/formulas.md describes the language.
#pragma once

#include <map>
#include <variant>

#include "pirkit/rewrite/op_view.h"
#include "support/lexer.h"

namespace pirkit {

/// A node of a formula's syntax tree.
struct Term {
  enum class Kind : std::uint8_t { Literal, Name, Call, Operator };

  Kind kind;
  Token token;  ///< The name, the op or the operator.
  Attribute literal = {};
  std::vector<Term> arguments = {};
  std::string_view keyword = {};  ///< For an argument that is written as `keyword = term`.
};

struct Formula {
  std::vector<Term> locals;  ///< Each with its name as its keyword.
  std::vector<Term> results;
};

/// Reads `name = term; ... term, term` up to the end of `lexer`.
Formula parse_formula(Context& context, Lexer& lexer);

/// Whether a call is one that the language has itself, such as `where`.
bool is_special_form(const Term& call);

/// The op that a call or an operator stands for.
std::string_view op_name_of(const Token& token);

/// Visits `term` and all the terms in it.
void for_each_term(const Term& term, FunctionRef<void(const Term&)> visit);

/// Fails at the first op that has no record or gets the wrong arguments, and at the first name that
/// is neither a local nor `is_given`. Calls that start with a capital are left to `check_node`.
void check_formula(Context& context, const Lexer& lexer, const Formula& formula,
                   FunctionRef<bool(std::string_view)> is_given,
                   const std::function<void(const Term&)>& check_node = {});

/// What a term stands for: a value of the program, or a number, a list or a text.
using Datum = std::variant<Expr, Attribute>;

/// Whether the record has an operand or an attribute of this name.
bool has_field(const OpDef& def, std::string_view name);

/// What the name of an operand or an attribute of `op` stands for.
Datum field_of(const OpView& op, std::string_view name);

/// Builds the op of a target's own dialect that a call with a capital names.
using NodeBuilder = std::function<Expr(std::string_view, ListRef<Input>, ListRef<Setting>)>;

/// Builds the formula's ops. `given` tells what the names that are no locals stand for.
std::vector<Datum> evaluate(const Formula& formula, ExprBuilder& builder,
                            FunctionRef<Datum(std::string_view)> given,
                            const NodeBuilder& build_node = {});

/// The same for a clause of the record of `op`, whose operands and attributes are the given names.
Exprs evaluate(const Formula& formula, const Clause& clause, const OpView& op,
               const NodeBuilder& build_node = {});

/// The same as a rewrite.
Rewrite formula_rewrite(Formula formula, const Clause& clause);

/// Reads and checks the rest of a clause of `def`.
Formula parse_clause_formula(Context& context, const OpDef& def, Lexer& lexer,
                             const std::function<void(const Term&)>& check_node = {});

}  // namespace pirkit
