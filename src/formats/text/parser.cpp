#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "formats/text/parse_constants.h"
#include "formats/text/syntax.h"
#include "ops/list_tally.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/ops/registry.h"
#include "pirkit/support/limits.h"
#include "pirkit/text.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace text {
namespace {

struct ValueName {
  Token token;
  Identifier name;
};

/// An op as it is written, up to its flags.
struct OpText {
  std::vector<ValueName> results;
  Identifier name;
  const OpDef* def = nullptr;
  std::vector<Value*> operands;
  std::vector<NamedAttribute> attrs;
  std::unordered_set<std::uint32_t> attr_names;
  std::vector<Type> types;

  /// Whether it leaves something for the op's record to supply.
  bool is_abridged(Context& context) const {
    if (!def || !def->has_fixed_values) return false;
    const auto is_absent = [&](const AttrDef& attr) {
      return !attr_names.contains(context.identifier(attr.name).index());
    };
    return operands.size() < def->operands.size() || (types.empty() && !def->results.empty()) ||
           std::ranges::any_of(def->attributes, is_absent);
  }
};

Operation& build_from_record(OpBuilder& builder, const OpText& text) {
  std::vector<Setting> settings;
  std::vector<NamedAttribute> others;
  for (const NamedAttribute& attr : text.attrs) {
    const std::optional<std::size_t> index = text.def->operand_index(attr.name);
    const bool is_mutable = index && text.def->operands[*index].mutable_type;
    if (is_mutable && *index < text.operands.size() && text.operands[*index]) {
      fail_invalid("{} is given twice", quote(attr.name));
    }
    if (is_mutable || text.def->find_attribute(attr.name)) {
      settings.push_back({attr.name, attr.value});
    } else {
      others.push_back(attr);
    }
  }
  Operation& op = builder.op(text.name, text.operands, settings, text.types);
  others.insert(others.begin(), op.attrs().begin(), op.attrs().end());
  op.set_attrs(others);
  return op;
}

class Parser {
 public:
  Parser(Program& program, std::string_view text)
      : program_(program), context_(program.context()), lexer_(text) {}

  void parse_program() {
    if (lexer_.accept("pir")) parse_header();
    parse_block(program_.body());
    lexer_.expect_end();
  }

  Operation& parse_single_op(Builder& builder) {
    name_values(program_);
    walk(program_, [this](const Operation& op) { know(op.results()); });
    for (const Block* block = &builder.block(); block;) {
      know(block->arguments());
      know(block->keyword_arguments());
      block = block->parent_op() ? block->parent_op()->block() : nullptr;
    }

    // It is built in a scratch block, so that an error leaves the program as it was.
    Block& scratch = open_scratch_region().add_block();
    try {
      Operation& op = parse_op(scratch);
      lexer_.expect_end();
      for (Operation& made : scratch) {
        builder.insert(made);
      }
      discard_scratch();
      return op;
    } catch (const Error&) {
      discard_scratch();
      throw;
    }
  }

 private:
  void parse_header() {
    const Token version = lexer_.peek();
    if (lexer_.integer() != kFormatVersion) {
      lexer_.fail_at(version, strformat("this is version {} of the text form, and pirkit reads {}",
                                        version.text, kFormatVersion));
    }
    while (lexer_.accept(",")) {
      const Token key = lexer_.take();
      lexer_.expect("=");
      const Attribute value = read_attribute(context_, lexer_);
      const auto* number = value.get_if<std::int32_t>();
      if (key.text == "json_version" && number && *number >= 0 && *number <= kNewestPirVersion) {
        program_.header().version = *number;
      } else if (key.text == "trainable" && value.is<bool>()) {
        program_.header().trainable = value.as_bool();
      } else {
        lexer_.fail_at(key,
                       strformat("expected json_version = 0 to {}, or trainable = true or false",
                                 kNewestPirVersion));
      }
    }
  }

  // Regions and blocks.

  /// An op's regions are fixed in number when it is made, so they are parsed into scratch ops.
  Region& open_scratch_region() {
    scratch_.push_back(&program_.create_op(context_.identifier("pirkit.scratch"), {}, {}, {}, 1));
    return scratch_.back()->region(0);
  }

  void discard_scratch(std::size_t kept = 0) {
    for (; scratch_.size() > kept; scratch_.pop_back()) {
      scratch_.back()->erase();
    }
  }

  void parse_region(Region& region) {
    if (depth_++ == limits::kRegionDepth) {
      lexer_.fail(strformat("regions are nested past the limit of {}", limits::kRegionDepth));
    }
    lexer_.expect("{");
    Lexer ahead = lexer_;
    if (ahead.accept("^") && ahead.accept("none")) {
      lexer_ = ahead;
    } else {
      do {
        parse_block(region.add_block());
      } while (lexer_.at("^"));
    }
    lexer_.expect("}");
    --depth_;
  }

  void parse_block(Block& block) {
    const std::size_t outer_names = defined_.size();
    if (lexer_.accept("^")) lexer_.list("(", ")", [&] { parse_argument(block); });
    while (!lexer_.at_end() && !lexer_.at("}") && !lexer_.at("^")) {
      parse_op(block);
    }
    for (; defined_.size() > outer_names; defined_.pop_back()) {
      values_.erase(defined_.back());
    }
  }

  void parse_argument(Block& block) {
    std::optional<std::string> key;
    if (!lexer_.at("%")) {
      const Token start = lexer_.peek();
      key = parse_name();
      if (key->empty() || block.find_keyword_argument(*key)) {
        lexer_.fail_at(start, strformat("key {} is empty or taken", quote(*key)));
      }
      lexer_.expect("=");
    }
    const ValueName name = parse_value_name();
    lexer_.expect(":");
    const Type type = read_type(context_, lexer_);
    define(name, key ? block.add_keyword_argument(*key, type) : block.add_argument(type));
  }

  // Ops.

  Operation& parse_op(Block& block) {
    const Token start = lexer_.peek();
    OpText text;
    if (lexer_.at("%")) {
      do {
        text.results.push_back(parse_value_name());
      } while (lexer_.accept(","));
      lexer_.expect("=");
    }
    parse_op_name(text);
    lexer_.list("(", ")", [&] { parse_operand_or_attribute(text); });
    if (lexer_.accept(":")) {
      do {
        text.types.push_back(read_type(context_, lexer_));
      } while (lexer_.accept(","));
    }
    if (lexer_.at("(")) lexer_.list("(", ")", [&] { parse_flag(text); });

    const std::size_t first_region = scratch_.size();
    while (lexer_.at("{")) {
      parse_region(open_scratch_region());
    }
    Operation& op = build(block, text, start, first_region);
    for (std::size_t i = 0; i < text.results.size(); ++i) {
      define(text.results[i], op.result(i));
    }
    return op;
  }

  void parse_op_name(OpText& text) {
    const Token token = lexer_.peek();
    const bool is_verbatim = lexer_.at(Token::Kind::String);
    if (!is_verbatim && !lexer_.at(Token::Kind::Word)) lexer_.fail_expected("an op");
    text.name = context_.identifier(is_verbatim ? lexer_.string() : qualified_name(lexer_.word()));
    if (text.name.empty()) lexer_.fail_at(token, "an op needs a name");
    text.def = OpRegistry::of(context_).find(text.name);
    if (text.def || is_verbatim || text.name == token.text) return;

    std::vector<std::string_view> known;
    for (const OpDef* def : OpRegistry::of(context_).all()) {
      const std::string_view name = def->name;
      known.push_back(name.starts_with("pd_op.") ? name.substr(name.find('.') + 1) : name);
    }
    lexer_.fail_at(token, strformat("unknown op {}{} An op without a record needs its dialect",
                                    quote(token.text), suggest(token.text, known)));
  }

  void parse_operand_or_attribute(OpText& text) {
    if (lexer_.at("%") || lexer_.at("_")) {
      if (!text.attrs.empty()) lexer_.fail("operands come before attributes");
      text.operands.push_back(lexer_.accept("_") ? nullptr : use(parse_value_name()));
      return;
    }
    const Identifier name = parse_attribute_name(text);
    lexer_.expect("=");
    const Attribute value = read_attribute(context_, lexer_, declared_type(text.def, name));
    // Like the other readers, this one drops a traceback, which holds its author's paths.
    if (name.str() != "op_callstack") text.attrs.push_back({name, value});
  }

  void parse_flag(OpText& text) {
    const bool bit = !lexer_.accept("!");
    const Identifier name = parse_attribute_name(text);
    if (bit && lexer_.accept("=")) {
      text.attrs.push_back({name, read_attribute(context_, lexer_)});
      return;
    }
    const bool has_record_results = text.types.empty() && text.def && text.def->has_fixed_values;
    const std::size_t count = has_record_results ? text.def->results.size()
                                                 : std::max(text.types.size(), text.results.size());
    text.attrs.push_back({name, context_.attribute(ArrayAttr(count, context_.attribute(bit)))});
  }

  Identifier parse_attribute_name(OpText& text) {
    const Token token = lexer_.peek();
    const Identifier name = context_.identifier(parse_name());
    if (!text.attr_names.insert(name.index()).second) {
      lexer_.fail_at(token, strformat("attribute {} is given twice", quote(name)));
    }
    return name;
  }

  Operation& build(Block& block, const OpText& text, const Token& start, std::size_t first_region) {
    OpBuilder builder(block);
    builder.set_location(Location::in_text(start.line, start.column));
    try {
      const bool is_abridged = first_region == scratch_.size() && text.is_abridged(context_);
      Operation& op = is_abridged ? build_from_record(builder, text)
                                  : build_as_written(builder, text, first_region);
      if (text.results.size() > op.num_results()) {
        fail_invalid("{} for {}", count_of(text.results.size(), "name"),
                     count_of(op.num_results(), "result"));
      }
      // The limit on lists is checked here, since type inference reads them before the verifier.
      lists_.add(op);
      return op;
    } catch (const Error& error) {
      lexer_.fail_at(start, error.cause());
    }
  }

  Operation& build_as_written(Builder& builder, const OpText& text, std::size_t first_region) {
    const bool lacks_types = text.types.empty() && !text.results.empty();
    // The type of a vector of vectors could double in size at each op, so it must be written out.
    const auto is_vector = [](const Value* value) {
      return value && value->type().is<VectorType>();
    };
    if (lacks_types &&
        (text.name != "builtin.combine" || std::ranges::any_of(text.operands, is_vector))) {
      fail_invalid("the result types are missing");
    }
    const std::vector<Type> types =
        lacks_types ? std::vector{context_.type(VectorType{types_of(text.operands)})} : text.types;

    Operation& op = program_.create_op(text.name, text.operands, types, text.attrs,
                                       scratch_.size() - first_region);
    op.set_location(builder.location());
    for (std::size_t i = 0; i < op.num_regions(); ++i) {
      op.region(i).take_blocks(scratch_[first_region + i]->region(0));
    }
    discard_scratch(first_region);
    return builder.insert(op);
  }

  // Names.

  std::string parse_name() {
    return lexer_.at(Token::Kind::String) ? lexer_.string() : std::string(lexer_.word());
  }

  ValueName parse_value_name() {
    const Token start = lexer_.peek();
    lexer_.expect("%");
    const bool is_number = lexer_.at(Token::Kind::Number);
    return {start, context_.identifier(is_number ? lexer_.take().text : parse_name())};
  }

  void know(ValueRange values) {
    for (Value* value : values) {
      values_.emplace(value->name().index(), value);
    }
  }

  void define(const ValueName& name, Value* value) {
    if (!values_.emplace(name.name.index(), value).second) {
      lexer_.fail_at(name.token, strformat("value %{} is defined twice", printable(name.name)));
    }
    defined_.push_back(name.name.index());
    value->set_name(name.name);
  }

  Value* use(const ValueName& name) const {
    const auto found = values_.find(name.name.index());
    if (found != values_.end()) return found->second;
    lexer_.fail_at(name.token, strformat("undefined value %{}", printable(name.name)));
  }

  Program& program_;
  Context& context_;
  Lexer lexer_;
  std::unordered_map<std::uint32_t, Value*> values_;  // Those in scope, by their identifiers.
  std::vector<std::uint32_t> defined_;                // The same identifiers, in order.
  std::vector<Operation*> scratch_;
  ListTally lists_;
  std::size_t depth_ = 0;
};

}  // namespace
}  // namespace text

std::unique_ptr<Program> parse_program(Context& context, std::string_view text) {
  auto program = std::make_unique<Program>(context);
  text::Parser(*program, without_bom(text)).parse_program();
  return program;
}

Operation& parse_op(Builder& builder, std::string_view text) {
  return text::Parser(builder.program(), text).parse_single_op(builder);
}

}  // namespace pirkit
