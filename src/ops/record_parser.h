#pragma once

// The record language: signatures, and the pieces that other layers need for their own clauses.

#include <unordered_map>

#include "ops/record_text.h"
#include "pirkit/ir/context.h"
#include "support/lexer.h"

namespace pirkit {

/// Gives `def` the signature, the traits and the clauses of `record`. The clauses of an extension
/// take the place of earlier ones with the same keywords.
void parse_record(Context& context, const RecordText& record, OpDef& def);

/// The aliases, `out = x, ...`, in the clause with this keyword; none if `def` has no such clause.
std::vector<Alias> parse_aliases(const OpDef& def, std::string_view keyword);

Lexer lex(const Clause& clause);

/// What `parse(context, def)` makes of a record. It is called once for each record and each `T`.
template <class T, class Parse>
const T& parsed_once(Context& context, const OpDef& def, Parse parse) {
  struct Cache {
    explicit Cache(Context& /*context*/) {}
    std::unordered_map<const OpDef*, T> by_op;
  };
  auto& by_op = context.extension<Cache>().by_op;
  if (const auto found = by_op.find(&def); found != by_op.end()) return found->second;
  T parsed = parse(context, def);
  return by_op.emplace(&def, std::move(parsed)).first->second;
}

/// `i32`, `f32[]`, `scalar<f32>` and the like.
AttrType parse_attr_type(Lexer& lexer);

/// `1`, `0.5`, `true`, `"NCHW"`, `float32`, `cpu`, `anywhere` or a list of them, as `type`.
Attribute parse_literal(Context& context, Lexer& lexer, AttrType type = {});

std::string_view attr_kind_name(AttrKind kind);

}  // namespace pirkit
