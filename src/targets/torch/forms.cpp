#include "targets/torch/forms.h"

#include <algorithm>

#include "decompose/forms.h"
#include "decompose/math/complex.h"
#include "ops/record_parser.h"
#include "pirkit/ops/registry.h"
#include "support/text.h"

namespace pirkit::torch {
namespace {

/// A piece of a template: text, and then a field in braces unless it is the last.
struct Piece {
  std::string text;
  std::string field = {};
  bool takes_number = false;
};
using Template = std::vector<Piece>;

using Guard = std::function<bool(Translator&, const OpView&)>;

struct Alternative {
  std::vector<Guard> guards;
  std::function<Form> form;
};

struct Forms {
  std::vector<Rewrite> rewrites;
  std::vector<Alternative> alternatives;
  bool takes_complex = false;
};

/// The operands that are data, and not attributes.
Exprs data_operands(const OpView& op) {
  Exprs operands;
  for (const ValueDef& def : op.def().operands) {
    if (!def.mutable_type && op.has(def.name)) operands.push_back(op[def.name]);
  }
  return operands;
}

/// PyTorch has other rules than Paddle for operands of two dtypes.
Expr in_common_dtype(const OpView& op, std::string_view name) {
  const bool is_pair = op.def().has_trait("elementwise") && op.def().operand_index("x") &&
                       op.def().operand_index("y") && (name == "x" || name == "y");
  return is_pair ? cast(op[name], common_dtype({op["x"], op["y"]})) : op[name];
}

Code field_code(Translator& t, const OpView& op, const Piece& piece) {
  if (piece.field == "result") return t.dtype(op.result_type().dtype());
  const std::optional<std::size_t> index = op.def().operand_index(piece.field);
  if (!index) return attribute_literal(op.attr(piece.field));
  if (!op.has(piece.field)) return "None";
  const std::optional<AttrType>& attribute = op.def().operands[*index].mutable_type;
  if (attribute && attribute->kind == AttrKind::IntArray) return sizes_code(t, op, piece.field);
  if (attribute) return t.number(op[piece.field]);
  const Expr x = in_common_dtype(op, piece.field);
  return piece.takes_number && can_be_number(t, op, x) ? t.number(x) : t.tensor(x);
}

Code filled(const Template& pieces, FunctionRef<Code(const Piece&)> code_of) {
  Code code;
  for (const Piece& piece : pieces) {
    code += piece.text + (piece.field.empty() ? Code() : code_of(piece));
  }
  return code;
}

void write_template(const Template& pieces, Translator& t, const OpView& op) {
  const bool is_one_field = pieces.size() == 2 && pieces[0].text.empty() && pieces[1].text.empty();
  if (is_one_field && op.def().operand_index(pieces[0].field)) {
    t.give_same(op, op[pieces[0].field]);
  } else {
    t.give(op, filled(pieces, [&](const Piece& piece) { return field_code(t, op, piece); }));
  }
}

/// How many numbers the result has, if the operands are held as sizes and it can be.
std::optional<std::size_t> count_of_sizes(Translator& t, const OpView& op) {
  std::size_t count = 1;
  for (const Expr operand : data_operands(op)) {
    if (!t.is_held_as_sizes(operand)) return std::nullopt;
    if (t.held_numbers(operand)->size() != 1) count = t.held_numbers(operand)->size();
  }
  const Type result = op.result_type();
  const bool fits =
      result.is<TensorType>() && !is_float(result.dtype()) && (count == 1 || result.rank() == 1);
  return fits ? std::optional(count) : std::nullopt;
}

void write_for_each_size(const Template& pieces, Translator& t, const OpView& op) {
  std::vector<Code> codes(count_of_sizes(t, op).value());
  for (std::size_t i = 0; i < codes.size(); ++i) {
    codes[i] = filled(pieces, [&](const Piece& piece) {
      if (!op.def().operand_index(piece.field)) return field_code(t, op, piece);
      const std::vector<Code> numbers = t.numbers(op[piece.field]).value();
      return numbers.at(numbers.size() == 1 ? 0 : i);
    });
  }
  t.give_numbers(op, codes);
}

Template parse_template(const OpDef& def, Lexer& lexer) {
  const Token token = lexer.peek();
  std::string source = lexer.string();
  std::ranges::replace(source, '\'', '"');
  if (printable(source) != source) lexer.fail_at(token, "a template is one line of text");
  Template pieces;
  std::size_t start = 0;
  for (std::size_t open = source.find('{'); open != Code::npos; open = source.find('{', start)) {
    const std::size_t close = source.find('}', open);
    if (close == Code::npos) lexer.fail_at(token, "a { is not closed");
    Piece piece = {source.substr(start, open - start), source.substr(open + 1, close - open - 1)};
    piece.takes_number = piece.field.ends_with('?');
    if (piece.takes_number) piece.field.pop_back();
    if (piece.field != "result" && !def.operand_index(piece.field) &&
        !def.find_attribute(piece.field)) {
      lexer.fail_at(token, "the op has no operand or attribute " + quote(piece.field));
    }
    pieces.push_back(std::move(piece));
    start = close + 1;
  }
  pieces.push_back({source.substr(start)});
  if (!python::is_balanced(source)) lexer.fail_at(token, "its brackets or quotes do not match");
  return pieces;
}

Guard parse_guard(Context& context, const OpDef& def, Lexer& lexer) {
  const auto on = [](bool (*holds)(DType)) {
    return [holds](Translator&, const OpView& op) { return holds(op.input().dtype()); };
  };
  if (lexer.accept("sizes")) {
    return [](Translator& t, const OpView& op) { return count_of_sizes(t, op).has_value(); };
  }
  if (lexer.accept("floats")) return on(is_float);
  if (lexer.accept("integers")) return on(is_integer);
  if (lexer.accept("bools")) return on([](DType dtype) { return dtype == DType::Bool; });
  const Token name = lexer.peek();
  const AttrDef* attribute = def.find_attribute(lexer.word());
  if (!attribute) lexer.fail_at(name, "the op has no attribute " + quote(name.text));
  lexer.expect("=");
  return [attribute, value = parse_literal(context, lexer, attribute->type)](
             Translator&, const OpView& op) { return op.attr(attribute->name) == value; };
}

Alternative parse_alternative(Context& context, const OpDef& def, Lexer& lexer) {
  Alternative alternative;
  bool is_for_sizes = false;
  if (lexer.accept("for")) {
    do {
      is_for_sizes = is_for_sizes || lexer.at("sizes");
      alternative.guards.push_back(parse_guard(context, def, lexer));
    } while (lexer.accept(","));
    lexer.expect(":");
  }
  if (lexer.at(Token::Kind::String)) {
    alternative.form = std::bind_front(is_for_sizes ? write_for_each_size : write_template,
                                       parse_template(def, lexer));
  } else {
    const std::array families = {arithmetic_forms(), control_flow_forms(), indexing_forms(),
                                 layer_forms(),      product_forms(),      shaping_forms(),
                                 window_forms()};
    alternative.form = parse_hook<Form>(lexer, families);
  }
  return alternative;
}

Forms parse_forms(Context& context, const OpDef& def) {
  Forms forms;
  for (const Clause& clause : def.clauses) {
    if (clause.keyword != "torch") continue;
    Lexer lexer = lex(clause);
    if (lexer.accept("rewrite")) {
      parse_rewrites(
          context, def, lexer,
          std::array{common_rewrites(), RewriteTable{{"integers_as_floats", integers_as_floats}}},
          forms.rewrites);
    } else if (lexer.accept("takes")) {
      lexer.expect("complex");
      forms.takes_complex = true;
    } else {
      forms.alternatives.push_back(parse_alternative(context, def, lexer));
    }
    lexer.expect_end();
  }
  return forms;
}

const Forms& forms_of(Context& context, const OpDef& def) {
  return parsed_once<Forms>(context, def, parse_forms);
}

}  // namespace

bool can_be_number(Translator& t, const OpView& op, Expr x) {
  const std::vector<Code>* held = t.held_numbers(x);
  return held && held->size() == 1 && std::ranges::any_of(data_operands(op), [&](Expr other) {
           return !t.held_numbers(other) && other.dtype() == x.dtype() && other.rank() >= x.rank();
         });
}

Code sizes_code(Translator& t, const OpView& op, std::string_view name) {
  const std::optional<std::vector<Code>> numbers = t.numbers(op[name]);
  return numbers ? tuple_of(*numbers) : t.tensor(op.int_list(name)) + ".tolist()";
}

void write_form(Translator& t, const OpView& op) {
  const Operation& operation = op.operation();
  if (operation.dialect() == "legacy" && operation.has_attr("reason"))
    refuse(operation.attr("reason").as_string());
  if (!definition(operation)) refuse("pirkit does not know this op");
  const Forms& forms = forms_of(operation.context(), op.def());
  if (forms.alternatives.empty()) refuse("it has no PyTorch form");
  if (!forms.takes_complex && is_on_complex(operation))
    refuse("it has no PyTorch form for complex numbers");
  for (const Alternative& alternative : forms.alternatives) {
    if (std::ranges::all_of(alternative.guards, [&](const Guard& holds) { return holds(t, op); })) {
      alternative.form(t, op);
      return;
    }
  }
  refuse("it has no PyTorch form for these dtypes and attributes");
}

std::span<const Rewrite> rewrites_for(const Operation& op) {
  const OpDef* def = definition(op);
  return def ? forms_of(op.context(), *def).rewrites : std::span<const Rewrite>();
}

bool has_form(Context& context, const OpDef& def) {
  return !forms_of(context, def).alternatives.empty();
}

}  // namespace pirkit::torch
