#pragma once

#include "import/legacy/raise/legacy_op.h"
#include "ops/hooks.h"

namespace pirkit::legacy {

/// Translates an irregular op: it applies the op's rule, or sets each output itself. It calls
/// `refuse` where it cannot keep the op's meaning.
using Raiser = void(LegacyOp& op);

HookTable<Raiser> condition_hooks();
HookTable<Raiser> detection_hooks();
HookTable<Raiser> layer_hooks();
HookTable<Raiser> loop_hooks();
HookTable<Raiser> math_hooks();
HookTable<Raiser> program_hooks();
HookTable<Raiser> quantization_hooks();
HookTable<Raiser> sequence_hooks();
HookTable<Raiser> slicing_hooks();
HookTable<Raiser> tensor_hooks();

}  // namespace pirkit::legacy
