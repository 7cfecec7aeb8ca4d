// The rewrites that clauses name. Each family of them lists its own in a table.
#pragma once

#include "ops/hooks.h"
#include "pirkit/rewrite/op_view.h"
#include "support/format.h"

namespace pirkit {

using RewriteTable = HookTable<RewriteFunction>;

/// Takes the name of a hook if that comes next: one of `families`, or one that was registered.
/// Otherwise the result is empty.
Rewrite accept_rewrite(Context& context, const OpDef& def, Lexer& lexer,
                       std::span<const RewriteTable> families);

/// Reads such names for as long as words follow.
void parse_rewrites(Context& context, const OpDef& def, Lexer& lexer,
                    std::span<const RewriteTable> families, std::vector<Rewrite>& rewrites);

}  // namespace pirkit
