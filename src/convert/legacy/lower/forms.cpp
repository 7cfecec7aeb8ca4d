#include "convert/legacy/lower/forms.h"

#include <algorithm>
#include <array>

#include "ops/record_parser.h"
#include "pirkit/ops/registry.h"

namespace pirkit::legacy {
namespace {

constexpr std::string_view kSettledAttr = "pirkit.settled";

/// What the two kinds of clause have in common: items between commas that name an op's fields.
class ItemParser {
 public:
  ItemParser(Context& context, const OpDef& def, const Clause& clause)
      : context_(context), def_(def), lexer_(lex(clause)) {}

 protected:
  void parse_items(FunctionRef<void()> parse_item) {
    for (bool more = !lexer_.at_end(); more; more = lexer_.accept(",")) {
      parse_item();
    }
    lexer_.expect_end();
  }

  bool at_word() const { return lexer_.at(Token::Kind::Word); }
  std::string_view word() const { return lexer_.peek().text; }

  /// Takes the current token, which named `found`.
  auto take(auto found, std::string_view wanted) {
    if (!found) lexer_.fail_expected(wanted);
    lexer_.take();
    return found;
  }

  std::size_t parse_operand() { return *take(def_.operand_index(word()), "an operand"); }

  void parse_rewrites(std::vector<Rewrite*>& rewrites) {
    const std::array families = {paddle_rewrites(),    array_rewrites(),      arithmetic_rewrites(),
                                 cast_rewrites(),      detection_rewrites(),  fusion_rewrites(),
                                 indexing_rewrites(),  layer_rewrites(),      pooling_rewrites(),
                                 reduction_rewrites(), resampling_rewrites(), shaping_rewrites(),
                                 slicing_rewrites()};
    while (at_word()) {
      rewrites.push_back(parse_hook<Rewrite>(lexer_, families));
    }
  }

  Context& context_;
  const OpDef& def_;
  Lexer lexer_;
};

class SupportParser : public ItemParser {
 public:
  using ItemParser::ItemParser;

  Support parse() {
    parse_items([&] { parse_item(); });
    return std::move(support_);
  }

 private:
  void parse_item() {
    if (lexer_.accept("rewrite")) {
      parse_rewrites(support_.rewrites);
    } else if (lexer_.accept("instead")) {
      support_.is_lacking = true;
      parse_rewrites(support_.rewrites);
    } else if (lexer_.accept("rank")) {
      support_.least_rank = lexer_.integer();
      support_.most_rank = lexer_.accept("to") ? lexer_.integer() : support_.least_rank;
    } else if (lexer_.accept("require")) {
      parse_choice();
    } else if (lexer_.accept("constant")) {
      parse_operands(support_.constant_operands);
    } else if (lexer_.accept("without")) {
      parse_operands(support_.omitted_operands);
    } else if (lexer_.accept("not")) {
      parse_dtypes(support_.missing_dtypes);
    } else if (lexer_.accept("unused")) {
      parse_results();
    } else {
      parse_dtypes(support_.dtypes);
    }
  }

  /// `attribute = value | value`
  void parse_choice() {
    const AttrDef* attribute = take(def_.find_attribute(word()), "an attribute");
    Support::Choice& choice = support_.choices.emplace_back(Support::Choice{attribute->name, {}});
    lexer_.expect("=");
    for (bool more = true; more; more = lexer_.accept("|")) {
      choice.values.push_back(parse_literal(context_, lexer_, attribute->type));
    }
  }

  void parse_operands(std::vector<std::size_t>& operands) {
    while (at_word()) {
      operands.push_back(parse_operand());
    }
  }

  void parse_results() {
    while (at_word()) {
      support_.unused_results.push_back(*take(def_.result_index(word()), "a result"));
    }
  }

  void parse_dtypes(std::vector<DType>& dtypes) {
    for (bool more = true; more; more = at_word()) {
      dtypes.push_back(*take(dtype_from_short_name(word()), "an item or a dtype"));
    }
  }

  Support support_;
};

class LowerParser : SupportParser {
 public:
  using SupportParser::SupportParser;

  void parse(Form& form) {
    parse_items([&] { parse_item(form); });
  }

 private:
  void parse_item(Form& form) {
    if (lexer_.accept("rewrite")) {
      parse_rewrites(form.rewrites);
    } else if (lexer_.accept("for_paddle")) {
      form.paddle = SupportParser::parse();
    } else if (lexer_.accept("write")) {
      const std::array families = {structure_writers(), control_flow_writers(), literal_writers(),
                                   op_writers()};
      form.writer = parse_hook<Writer>(lexer_, families);
    } else if (lexer_.accept("as")) {
      const Prototype* legacy = take(Prototypes::of(context_).find(word()), "a legacy op");
      form.rule = conventional_rule(context_, def_, *legacy);
    } else if (lexer_.accept("drop")) {
      parse_fields(form.dropped);
    } else if (lexer_.accept("clamp")) {
      parse_fields(form.clamped);
    } else if (form.rule) {
      parse_slots(*form.rule);
    } else {
      lexer_.fail_expected("an item of a lower clause");
    }
  }

  void parse_fields(std::vector<std::string_view>& fields) {
    while (at_word()) {
      fields.push_back(word());
      take(def_.operand_index(word()) || def_.find_attribute(word()), "an operand or an attribute");
    }
  }

  /// `operand = Slot | Slot`
  void parse_slots(Rule& rule) {
    Binding& binding = rule.operands[parse_operand()];
    lexer_.expect("=");
    binding.slots.clear();
    for (bool more = true; more; more = lexer_.accept("|")) {
      binding.slots.push_back(take(rule.legacy->find_input(word()), "an input"));
    }
  }
};

std::optional<Support> parse_support(Context& context, const OpDef& def, std::string_view keyword) {
  const Clause* clause = def.find_clause(keyword);
  if (!clause) return std::nullopt;
  return SupportParser(context, def, *clause).parse();
}

}  // namespace

std::vector<Value*> settled(std::vector<Value*> results) {
  Operation& op = *results.front()->defining_op();
  op.set_attr(kSettledAttr, op.context().attribute(true));
  return results;
}

bool is_settled(const Operation& op) {
  return op.has_attr(kSettledAttr);
}

bool Form::drops(std::string_view field) const {
  return std::ranges::count(dropped, field) > 0;
}

bool Form::clamps(std::string_view field) const {
  return std::ranges::count(clamped, field) > 0;
}

bool Support::has_kernel_for(DType dtype) const {
  if (std::ranges::count(missing_dtypes, dtype) > 0) return false;
  return dtypes.empty() || std::ranges::count(dtypes, dtype) > 0;
}

const Support* Form::support(Runtime runtime) const {
  if (runtime == Runtime::Paddle) return paddle ? &*paddle : nullptr;
  const std::optional<Support>& clause = runtime == Runtime::Lite ? lite : openvino;
  return clause ? &*clause : nullptr;
}

const Form& Forms::find(const OpDef& def) {
  if (const auto found = forms_.find(&def); found != forms_.end()) return found->second;
  Form form;
  form.def = &def;
  if (const Rule* rule = Rules::of(context_).writing(def)) form.rule = *rule;
  if (const Clause* clause = def.find_clause("lower"))
    LowerParser(context_, def, *clause).parse(form);
  form.openvino = parse_support(context_, def, "openvino");
  form.lite = parse_support(context_, def, "lite");
  return forms_[&def] = std::move(form);
}

const Form* form_of(const Operation& op) {
  const OpDef* def = definition(op);
  return def ? &Forms::of(op.context()).find(*def) : nullptr;
}

bool has_form(Context& context, const OpDef& def, Runtime runtime) {
  const Form& form = Forms::of(context).find(def);
  const bool is_always_replaced = !form.is_writable() && !form.rewrites.empty();
  if (is_always_replaced || def.find_clause("decompose")) return true;
  return runtime == Runtime::Paddle ? form.is_writable() : form.support(runtime) != nullptr;
}

void lint_forms(Context& context) {
  for (const OpDef* def : OpRegistry::of(context).all()) {
    Forms::of(context).find(*def);
  }
}

}  // namespace pirkit::legacy
