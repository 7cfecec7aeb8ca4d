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

/// The items of a clause, with commas between them.
void parse_items(Context& context, Lexer& lexer, Form& form) {
  const auto item_goes_on = [&] { return !lexer.at_end() && !lexer.accept(","); };
  while (!lexer.at_end()) {
    if (lexer.accept("without")) {
      while (item_goes_on()) {
        form.attributes.erase(lexer.word());
      }
    } else if (lexer.accept("require")) {
      const std::string_view name = lexer.word();
      lexer.expect("=");
      while (item_goes_on()) {
        form.choices.emplace(name, parse_literal(context, lexer, form.attributes[name]));
      }
    } else if (lexer.accept("constant")) {
      while (item_goes_on()) {
        form.constant_operands.push_back(lexer.integer());
      }
    } else if (lexer.accept("sizes")) {
      while (item_goes_on()) {
        form.size_operands.push_back(lexer.integer());
      }
    } else if (lexer.accept("rank")) {
      form.least_rank = lexer.integer();
      form.most_rank = lexer.accept("to") ? lexer.integer() : form.least_rank;
      lexer.accept(",");
    } else {
      TypeSet& types = form.types[lexer.word()] = {};
      lexer.expect("=");
      while (item_goes_on()) {
        parse_type(lexer, types);
      }
    }
  }
}

Form parse_form(Context& context, Lexer& lexer) {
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
  parse_items(context, lexer, form);
  return form;
}

/// The rest of the last clause with this keyword that holds from `opset` or an earlier one on.
std::optional<Lexer> clause_at(const OpDef& def, std::string_view keyword, int opset) {
  std::optional<Lexer> found;
  for (const Clause& clause : def.clauses) {
    if (clause.keyword != keyword) continue;
    Lexer lexer = lex(clause);
    if (!lexer.at(Token::Kind::Number) || lexer.integer() <= opset) found = lexer;
  }
  return found;
}

}  // namespace

void TypeSet::keep_only(const std::vector<DType>& dtypes) {
  TypeSet wanted;
  for (const DType dtype : dtypes) {
    wanted.add(dtype);
  }
  if ((dtypes_ & wanted.dtypes_).any()) dtypes_ &= wanted.dtypes_;
}

std::optional<DType> TypeSet::fit(DType dtype) const {
  const auto found = std::ranges::find_if(kDTypes, [&](DType wide) {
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

std::optional<Form> form_of(Context& context, const OpDef& def, int opset, const Profile& profile) {
  std::optional<Lexer> specified = clause_at(def, "since", opset);
  std::optional<Lexer> kernels = clause_at(def, kReferenceKernels, opset);
  std::optional<Lexer> own = clause_at(def, profile.keyword, opset);
  const auto is_gone = [](const std::optional<Lexer>& clause) {
    return clause && clause->at("gone");
  };
  if (!specified || is_gone(specified) || is_gone(kernels) || is_gone(own)) return std::nullopt;
  Form form = parse_form(context, *specified);
  if (kernels) parse_items(context, *kernels, form);
  for (auto& [variable, types] : form.types) {
    types.keep_only(profile.dtypes);
  }
  if (own) parse_items(context, *own, form);
  return form;
}

}  // namespace pirkit::onnx
