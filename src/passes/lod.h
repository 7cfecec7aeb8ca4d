#pragma once

#include "pirkit/ir/program.h"

namespace pirkit {

/// For a target whose outputs have no LoD: removes each `lod_reset`, unless some op of the program
/// goes by a LoD.
void drop_unread_lods(Program& program);

}  // namespace pirkit
