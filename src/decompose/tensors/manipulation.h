#pragma once

#include "decompose/families.h"

namespace pirkit {

/// The positions in a signal of `length` that overlapping frames cover, as [frames, frame_length].
Expr frame_positions(Expr length, const Input& frame_length, std::int64_t hop_length);

}  // namespace pirkit
