#pragma once

#include "chooser.h"
#include "formats/program_desc/program_desc.h"
#include "pirkit/ir/program.h"

namespace pirkit::fuzz {

/// Changes an attribute, a type, an operand, an op's name or the outputs, in a way that often still
/// verifies.
void mutate(Program& program, Chooser& choose);

/// Changes an attribute, a variable, a slot, an op's type, the order of the ops or the release.
void mutate(legacy::ProgramDesc& desc, Chooser& choose);

}  // namespace pirkit::fuzz
