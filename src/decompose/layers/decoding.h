#pragma once

#include "decompose/families.h"

namespace pirkit {

/// What a `ctc_align` without lengths gives, if its input holds `count` sequences of one length.
Expr align_sequences(const OpView& op, const Input& count);

}  // namespace pirkit
