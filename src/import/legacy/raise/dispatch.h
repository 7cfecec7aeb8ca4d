#pragma once

#include "import/legacy/raise/translator.h"

namespace pirkit::legacy {

/// Finds the rule for `desc`, builds its translation and writes its outputs. An error of any kind
/// but Format means that the op cannot be translated.
void raise_op(Translator& translator, const OpDesc& desc);

/// Whether a rule may name this hook.
bool is_hook(std::string_view name);

}  // namespace pirkit::legacy
