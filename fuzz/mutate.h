#pragma once

#include "pirkit/ir/program.h"

namespace pirkit::fuzz {

/// Changes an attribute, a type, an operand or an op's name, in a way that often still verifies.
void mutate(Program& program, unsigned seed);

/// Gives each small parameter a weight.
void invent_weights(Program& program);

}  // namespace pirkit::fuzz
