#include "targets/program_desc/forms.h"

#include <algorithm>
#include <array>

#include "decompose/forms.h"
#include "ops/record_parser.h"
#include "pirkit/ops/registry.h"
#include "rewrite/formula.h"

namespace pirkit::legacy {
namespace {

/// What the two kinds of clause have in common: items between commas that name an op's fields.
class ItemParser {
 public:
  ItemParser(Context& context, Form& form, const Clause& clause)
      : context_(context), form_(form), def_(*form.def), clause_(clause), lexer_(lex(clause)) {}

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

  void parse_rewrites(std::vector<Rewrite>& rewrites) {
    std::vector<RewriteTable> families = {
        common_rewrites(), arithmetic_rewrites(), attribute_rewrites(), indexing_rewrites(),
        layer_rewrites(),  loop_rewrites(),       shaping_rewrites(),   slicing_rewrites()};
    families.insert(families.end(), form_.runtime->rewrites.begin(), form_.runtime->rewrites.end());
    pirkit::parse_rewrites(context_, def_, lexer_, families, rewrites);
  }

  Context& context_;
  Form& form_;
  const OpDef& def_;
  const Clause& clause_;
  Lexer lexer_;
};

class SupportParser : public ItemParser {
 public:
  using ItemParser::ItemParser;

  void parse() {
    parse_items([&] { parse_item(); });
    form_.support = std::move(support_);
  }

 private:
  void parse_item() {
    if (lexer_.accept("rewrite")) {
      parse_rewrites(form_.rewrites);
    } else if (lexer_.accept("instead")) {
      parse_rewrites(form_.instead);
    } else if (lexer_.accept("formula")) {
      form_.instead.push_back(
          formula_rewrite(parse_clause_formula(context_, def_, lexer_), clause_));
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

  void parse() {
    parse_items([&] { parse_item(form_); });
  }

 private:
  void parse_item(Form& form) {
    if (lexer_.accept("rewrite")) {
      parse_rewrites(form.rewrites);
    } else if (lexer_.accept("for_paddle")) {
      // The rest is what a `paddle2` clause would say.
      if (form.runtime->is_framework) return SupportParser::parse();
      while (!lexer_.at_end()) {
        lexer_.take();
      }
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

Form parse_form(Context& context, const OpDef& def, const Runtime& runtime) {
  Form form = {.def = &def, .runtime = &runtime};
  if (const Rule* rule = Rules::of(context).writing(def)) form.rule = *rule;
  if (const Clause* clause = def.find_clause("lower")) LowerParser(context, form, *clause).parse();
  if (const Clause* clause = def.find_clause(runtime.keyword))
    SupportParser(context, form, *clause).parse();
  return form;
}

struct Forms {
  explicit Forms(Context& /*context*/) {}
  std::map<std::pair<const OpDef*, const Runtime*>, Form> known;
};

}  // namespace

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

const Form& form_of(Context& context, const OpDef& def, const Runtime& runtime) {
  auto& known = context.extension<Forms>().known;
  const auto found = known.find({&def, &runtime});
  if (found != known.end()) return found->second;
  return known[{&def, &runtime}] = parse_form(context, def, runtime);
}

const Form* form_of(const Operation& op, const Runtime& runtime) {
  const OpDef* def = definition(op);
  return def ? &form_of(op.context(), *def, runtime) : nullptr;
}

}  // namespace pirkit::legacy
