#pragma once

#include "formats/program_desc/program_desc.h"
#include "pirkit/ir/program.h"

namespace pirkit::fuzz {

/// Changes an attribute, a type, an operand or an op's name, in a way that often still verifies.
void mutate(Program& program, unsigned seed);

/// Changes an attribute, a variable, a slot, an op's type or the order of the ops.
void mutate(Context& context, legacy::ProgramDesc& desc, unsigned seed);

/// Gives each small parameter a weight.
void invent_weights(Program& program);

}  // namespace pirkit::fuzz
