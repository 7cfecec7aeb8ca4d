#pragma once

#include "pirkit/ir/context.h"
#include "pirkit/ops/op_def.h"

namespace pirkit {

/// Adds the op records in `text` to the context; `file` names them in errors. Every clause is
/// checked at once. If one is wrong, this throws an error with its line and column, and nothing
/// changes.
void load_records(Context& context, std::string text, std::string file);

/// The same check, on one record.
void check_record(Context& context, const OpDef& def);

}  // namespace pirkit
