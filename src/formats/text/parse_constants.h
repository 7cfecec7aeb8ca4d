#pragma once

#include "pirkit/ir/context.h"
#include "pirkit/ops/op_def.h"
#include "support/lexer.h"

namespace pirkit::text {

Type read_type(Context& context, Lexer& lexer);

/// Numbers without a width, and lists, take the kind that is `declared`.
Attribute read_attribute(Context& context, Lexer& lexer, AttrType declared = {});

}  // namespace pirkit::text
