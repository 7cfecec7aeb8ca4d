#pragma once

// Telling what a file is from its first bytes.

#include <optional>
#include <string_view>

#include "pirkit/model/options.h"

namespace pirkit {

/// Nothing if `bytes` are no program that pirkit reads.
std::optional<Format> sniff_program(std::string_view bytes);

/// The same, but throws what the file is instead.
Format require_program(std::string_view bytes);

bool is_pickle(std::string_view bytes);

/// Throws if `bytes` are one of the things that people mistake for a model file: an empty file, a
/// Git LFS pointer, an archive, a pickle or a web page.
void reject_lookalikes(std::string_view bytes);

}  // namespace pirkit
