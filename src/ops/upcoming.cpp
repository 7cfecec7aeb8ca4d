#include "ops/upcoming.h"

#include <algorithm>
#include <optional>

#include "ops/record_parser.h"

namespace pirkit {
namespace {

/// The rest of the clause, if it is about `attribute`.
std::optional<Lexer> upcoming_change(const OpDef& def, std::string_view attribute) {
  const Clause* clause = def.find_clause("upcoming");
  if (!clause) return std::nullopt;
  Lexer lexer = lex(*clause);
  if (lexer.word() != attribute) return std::nullopt;
  return lexer;
}

}  // namespace

bool may_be_wider(const OpDef& def, std::string_view attribute) {
  std::optional<Lexer> change = upcoming_change(def, attribute);
  return change && change->accept("wider");
}

bool is_neutral(const OpDef& def, std::string_view attribute, Attribute value) {
  std::optional<Lexer> change = upcoming_change(def, attribute);
  if (!change || !change->accept("=")) return false;
  const std::int64_t neutral = change->integer();
  const auto is_that = [&](Attribute each) {
    return each.is_integral() && each.as_int() == neutral;
  };
  return value.is<ArrayAttr>() ? std::ranges::all_of(value.as_array(), is_that) : is_that(value);
}

}  // namespace pirkit
