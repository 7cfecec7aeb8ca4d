#pragma once

#include "import/legacy/raise/translator.h"

namespace pirkit::legacy {

/// Translates the op if passes for oneDNN have fused others into it, and says whether they have.
bool raise_onednn_fusion(Translator& translator, const OpDesc& desc);

}  // namespace pirkit::legacy
