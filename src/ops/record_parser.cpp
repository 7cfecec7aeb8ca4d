#include "ops/record_parser.h"

#include <algorithm>
#include <array>

#include "pirkit/ops/literal.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

// Each in the order of its enum.
constexpr auto kAttrKinds = std::to_array<std::string_view>(
    {"any", "bool", "i32", "i64", "f32", "f64", "str", "dtype", "place", "intarray", "scalar"});
constexpr auto kValueKinds = std::to_array<std::string_view>(
    {"tensor", "selected_rows", "tensor_array", "sparse_coo", "sparse_csr"});

// docs/reference/op-records.md says what each means.
constexpr auto kTraits = std::to_array<std::string_view>(
    {"core", "elementwise", "reshapes", "rearranges", "scatters", "size_arithmetic",
     "gives_positions", "convolution", "transposed", "needs_exact_rank", "reads_lod", "quantizes",
     "suppresses", "placeholder"});

/// A trait with a dot in its name is one target's own, or the user's.
void parse_trait_names(const Clause& clause, OpDef& def) {
  Lexer lexer = lex(clause);
  for (bool more = true; more; more = lexer.accept(",")) {
    const Token token = lexer.peek();
    const std::string_view trait = def.traits.emplace_back(lexer.word());
    if (trait.find('.') != std::string_view::npos || std::ranges::count(kTraits, trait) > 0) {
      continue;
    }
    lexer.fail_at(token, strformat("there is no trait {}{}", quote(trait),
                                   suggest(trait, {kTraits.begin(), kTraits.end()})));
  }
  lexer.expect_end();
}

template <class Enum>
Enum parse_choice(Lexer& lexer, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, lexer.peek().text);
  if (found == names.end()) lexer.fail_expected("one of " + join(names, ", "));
  lexer.take();
  return static_cast<Enum>(found - names.begin());
}

bool parse_brackets(Lexer& lexer) {
  if (!lexer.accept("[")) return false;
  lexer.expect("]");
  return true;
}

Attribute parse_single_literal(Context& context, Lexer& lexer) {
  const std::string_view text = lexer.peek().text;
  if (lexer.at(Token::Kind::String)) return context.attribute(lexer.string());
  if (lexer.at(Token::Kind::Number) && text.find_first_of(".eE") == std::string_view::npos) {
    return context.attribute(lexer.integer());
  }
  if (lexer.at(Token::Kind::Number) || text == "inf" || text == "-" || text == "nan") {
    return context.attribute(lexer.real());
  }
  if (lexer.accept("true") || lexer.accept("false")) return context.attribute(text == "true");
  if (lexer.accept("cpu")) return context.attribute(Place{Place::Kind::Cpu});
  if (lexer.accept("anywhere")) return context.attribute(Place{});
  const std::optional<DType> dtype = dtype_from_long_name(text);
  if (!dtype) lexer.fail_expected("a value");
  lexer.take();
  return context.attribute(*dtype);
}

/// `(operands; attributes) -> (results)`
class SignatureParser {
 public:
  SignatureParser(Context& context, Lexer& lexer, OpDef& def)
      : context_(context), lexer_(lexer), def_(def) {}

  void parse() {
    lexer_.expect("(");
    def_.has_fixed_values = !lexer_.accept("...");
    if (def_.has_fixed_values) parse_values(def_.operands);
    if (lexer_.accept(";")) parse_attributes();
    lexer_.expect(")");
    if (!def_.has_fixed_values) return;
    lexer_.expect("->");
    lexer_.expect("(");
    parse_values(def_.results);
    lexer_.expect(")");
  }

 private:
  void parse_values(std::vector<ValueDef>& values) {
    if (!lexer_.at(Token::Kind::Word)) return;
    values.push_back(parse_value(values));
    while (lexer_.accept(",")) {
      values.push_back(parse_value(values));
    }
  }

  ValueDef parse_value(const std::vector<ValueDef>& earlier) {
    ValueDef value;
    value.name = parse_new_name(earlier);
    value.is_optional = lexer_.accept("?");
    if (!lexer_.accept(":")) return value;
    if (lexer_.at("scalar") || lexer_.at("intarray")) {
      value.mutable_type = parse_attr_type(lexer_);
      value.default_value = parse_default(*value.mutable_type);
    } else {
      value.kind = parse_choice<ValueKind>(lexer_, kValueKinds);
      value.is_list = parse_brackets(lexer_);
    }
    return value;
  }

  void parse_attributes() {
    for (bool more = true; more; more = lexer_.accept(",")) {
      // Interned, so that comparing it with the name of an op's attribute compares only pointers.
      const std::string_view name = context_.identifier(parse_new_name(def_.attributes));
      lexer_.expect(":");
      const AttrType type = parse_attr_type(lexer_);
      def_.attributes.push_back({name, type, parse_default(type)});
    }
  }

  template <class Def>
  std::string_view parse_new_name(const std::vector<Def>& earlier) {
    if (std::ranges::find(earlier, lexer_.peek().text, &Def::name) != earlier.end()) {
      lexer_.fail(quote(lexer_.peek().text) + " is declared twice");
    }
    return lexer_.word();
  }

  Attribute parse_default(AttrType type) {
    return lexer_.accept("=") ? parse_literal(context_, lexer_, type) : Attribute();
  }

  Context& context_;
  Lexer& lexer_;
  OpDef& def_;
};

}  // namespace

std::string_view attr_kind_name(AttrKind kind) {
  return kAttrKinds.at(static_cast<std::size_t>(kind));
}

Lexer lex(const Clause& clause) {
  return Lexer(clause.text, clause.file, clause.line, clause.column);
}

AttrType parse_attr_type(Lexer& lexer) {
  AttrType type;
  type.kind = parse_choice<AttrKind>(lexer, kAttrKinds);
  if (type.kind == AttrKind::Scalar && lexer.accept("<")) {
    type.usual_scalar = parse_choice<AttrKind>(lexer, kAttrKinds);
    lexer.expect(">");
  }
  type.is_array = parse_brackets(lexer);
  return type;
}

Attribute parse_literal(Context& context, Lexer& lexer, AttrType type) {
  const Token start = lexer.peek();
  Attribute value;
  if (lexer.at("[")) {
    ArrayAttr elements;
    lexer.list("[", "]", [&] { elements.push_back(parse_single_literal(context, lexer)); });
    value = context.attribute(std::move(elements));
  } else {
    value = parse_single_literal(context, lexer);
  }
  try {
    return coerce(context, value, type);
  } catch (const Error& error) {
    lexer.fail_at(start, error.cause());
  }
}

std::vector<Alias> parse_aliases(const OpDef& def, std::string_view keyword) {
  const Clause* clause = def.find_clause(keyword);
  if (!clause) return {};
  std::vector<Alias> aliases;
  for (Lexer lexer = lex(*clause); !lexer.at_end(); lexer.accept(",")) {
    const std::optional<std::size_t> result = def.result_index(lexer.peek().text);
    if (!result) lexer.fail_expected("the name of a result");
    lexer.take();
    lexer.expect("=");
    const std::optional<std::size_t> operand = def.operand_index(lexer.peek().text);
    if (!operand) lexer.fail_expected("the name of an operand");
    lexer.take();
    aliases.push_back({*result, *operand});
  }
  return aliases;
}

void parse_record(Context& context, const RecordText& record, OpDef& def) {
  const std::vector<Clause> all = split_clauses(record);
  Lexer lexer = lex(all.front());
  lexer.word();
  if (!record.is_extension) SignatureParser(context, lexer, def).parse();
  lexer.expect_end();

  const std::span clauses = std::span(all).subspan(1);
  std::erase_if(def.clauses, [&](const Clause& earlier) {
    return std::ranges::count(clauses, earlier.keyword, &Clause::keyword) > 0;
  });
  for (const Clause& clause : clauses) {
    if (clause.keyword == "traits") {
      parse_trait_names(clause, def);
    } else {
      def.clauses.push_back(clause);
    }
  }
}

}  // namespace pirkit
