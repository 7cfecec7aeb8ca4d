#pragma once

#include "formats/program_desc/program_desc.h"
#include "pirkit/ir/program.h"

namespace pirkit::legacy {

/// Fills the empty `program` with the translation of `desc`. An op that has no PIR form becomes
/// `legacy.NAME`; a malformed program throws.
void raise(ProgramDesc desc, Program& program);

/// The type that `var` declares; null if it is of a kind that PIR lacks.
Type declared_type(Context& context, const VarDesc& var);

/// Whether the variable has a record in the program's weights.
bool is_stored(const VarDesc& var);

}  // namespace pirkit::legacy
