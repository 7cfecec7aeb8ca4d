#pragma once

// The record language: signatures, and the pieces that other layers need for their own clauses.

#include "ops/record_text.h"
#include "pirkit/ir/context.h"
#include "support/lexer.h"

namespace pirkit {

/// Gives `def` the signature and the clauses of `record`.
void parse_record(Context& context, const RecordText& record, OpDef& def);

/// The aliases, `out = x, ...`, in the clause with this keyword; none if `def` has no such clause.
std::vector<Alias> parse_aliases(const OpDef& def, std::string_view keyword);

Lexer lex(const Clause& clause);

/// `i32`, `f32[]`, `scalar<f32>` and the like.
AttrType parse_attr_type(Lexer& lexer);

/// `1`, `0.5`, `true`, `"NCHW"`, `float32`, `cpu`, `anywhere` or a list of them, as `type`.
Attribute parse_literal(Context& context, Lexer& lexer, AttrType type = {});

std::string_view attr_kind_name(AttrKind kind);

}  // namespace pirkit
