#include "targets/onnx/dialect.h"

#include <algorithm>
#include <array>

#include "ops/record_parser.h"

namespace pirkit::onnx {
namespace {

using enum DType;

/// From narrow to wide.
constexpr std::array kDTypes = {Bool, U8, I8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64};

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

void parse_variables(Lexer& lexer, Form& form) {
  while (!lexer.at_end()) {
    TypeSet& types = form.types[lexer.word()] = {};
    lexer.expect("=");
    while (!lexer.at_end() && !lexer.accept(",")) {
      parse_type(lexer, types);
    }
  }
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
  parse_variables(lexer, form);
  return form;
}

/// The rest of the last clause with this keyword that holds from `opset` or an earlier one on.
std::optional<Lexer> clause_at(const OpDef& def, std::string_view keyword, int opset) {
  std::optional<Lexer> found;
  for (const Clause& clause : def.clauses) {
    if (clause.keyword != keyword) continue;
    Lexer lexer = lex(clause);
    if (lexer.integer() <= opset) found = lexer;
  }
  return found;
}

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

std::optional<Form> form_of(const OpDef& def, int opset, const Profile& profile) {
  std::optional<Lexer> specified = clause_at(def, "since", opset);
  std::optional<Lexer> kernels = clause_at(def, profile.kernels, opset);
  if (!specified || specified->at("gone") || (kernels && kernels->at("gone"))) return std::nullopt;
  Form form = parse_form(*specified);
  if (kernels) parse_variables(*kernels, form);
  return form;
}

}  // namespace pirkit::onnx
