#include "convert/onnx/dialect.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "ops/record_parser.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"

namespace pirkit::onnx {
namespace {

using enum DType;

/// From narrow to wide.
constexpr std::array kDTypes = {Bool, U8, I8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64};

bool is_unsigned(DType dtype) {
  return dtype >= U8 && dtype <= U64;
}

void parse_slots(Lexer& lexer, Form& form, Form::Slots& slots) {
  while (lexer.at(Token::Kind::Word)) {
    const std::string_view variable = slots.variables.emplace_back(lexer.word());
    if (const std::optional<DType> fixed = dtype_from_short_name(variable)) {
      form.types[variable].add(*fixed);
    }
    lexer.accept("?");
    slots.last_repeats = lexer.accept("...");
    lexer.accept(",");
  }
}

void parse_type(Lexer& lexer, TypeSet& types) {
  if (lexer.accept("sequence")) return types.add_sequences();
  const bool all = lexer.at("all");
  const bool most = lexer.at("most");
  for (const DType dtype : kDTypes) {
    if (all || (most && dtype != BF16) || lexer.at(short_name(dtype))) types.add(dtype);
  }
  lexer.word();
}

Form parse_form(Lexer& lexer) {
  Form form;
  lexer.expect("(");
  parse_slots(lexer, form, form.inputs);
  for (bool more = lexer.accept(";"); more; more = lexer.accept(",")) {
    const std::string_view name = lexer.word();
    lexer.expect(":");
    form.attributes[name] = parse_attr_type(lexer);
  }
  for (const std::string_view symbol : {")", "->", "("}) {
    lexer.expect(symbol);
  }
  parse_slots(lexer, form, form.outputs);
  lexer.expect(")");
  while (!lexer.at_end()) {
    TypeSet& types = form.types[lexer.word()];
    lexer.expect("=");
    while (!lexer.at_end() && !lexer.accept(",")) {
      parse_type(lexer, types);
    }
  }
  return form;
}

Forms parse_forms(const OpDef& def) {
  Forms forms;
  for (const Clause& clause : def.clauses) {
    if (clause.keyword != "since") continue;
    Lexer lexer = lex(clause);
    std::optional<Form>& form = forms[static_cast<int>(lexer.integer())];
    if (!lexer.accept("gone")) form = parse_form(lexer);
  }
  return forms;
}

struct FormCache {
  explicit FormCache(Context& /*context*/) {}
  std::unordered_map<const OpDef*, Forms> by_op;
};

}  // namespace

std::optional<DType> TypeSet::fit(DType dtype) const {
  const auto* found = std::ranges::find_if(kDTypes, [&](DType wide) {
    return has(wide) && is_float(wide) == is_float(dtype) && holds_all_of(wide, dtype);
  });
  return found == kDTypes.end() ? std::nullopt : std::optional(*found);
}

DType TypeSet::choose(DType preferred) const {
  for (const DType dtype : {preferred, F32, I64, I32, U8, Bool}) {
    if (has(dtype)) return dtype;
  }
  return preferred;
}

std::string_view Form::Slots::at(std::size_t index) const {
  return variables.at(std::min(index, variables.size() - 1));
}

const Forms& forms_of(Context& context, std::string_view name) {
  const OpDef* def = OpRegistry::of(context).find(std::string("onnx.").append(name));
  if (!def) refuse("ONNX Runtime has no op {}", name);
  auto& cache = context.extension<FormCache>().by_op;
  const auto found = cache.find(def);
  return found != cache.end() ? found->second : cache[def] = parse_forms(*def);
}

const Form* form_at(const Forms& forms, int opset) {
  const auto after = forms.upper_bound(opset);
  if (after == forms.begin()) return nullptr;
  const std::optional<Form>& form = std::prev(after)->second;
  return form ? &*form : nullptr;
}

bool holds_all_of(DType wide, DType narrow) {
  if (wide == narrow || narrow == Bool) return true;
  if (size_of(wide) <= size_of(narrow)) return false;
  if (is_float(narrow)) return is_float(wide);
  return is_integer(narrow) && (is_unsigned(narrow) || !is_unsigned(wide));
}

DType promote(DType a, DType b) {
  if (is_float(a) != is_float(b)) return is_float(a) ? a : b;
  if (a == b) return a;
  const auto* found = std::ranges::find_if(kDTypes, [&](DType wide) {
    return is_float(wide) == is_float(a) && holds_all_of(wide, a) && holds_all_of(wide, b);
  });
  if (found == kDTypes.end()) refuse("no dtype holds both {} and {}", long_name(a), long_name(b));
  return *found;
}

}  // namespace pirkit::onnx
