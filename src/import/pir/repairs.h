#pragma once

// Sound programs that a release fails on for reasons of its own. Each function rewrites one kind,
// and adds a note if it finds it.

#include <string>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit::versions {

/// A file that is not trainable has no flags to say which parameters have weights. Unless
/// `may_change` is set, this only adds the note.
void mend_trainable(Program& program, bool may_change, std::vector<std::string>& notes);

/// From Paddle 3.1, the predictor fails on a `data` op with the name of an output, but not on a
/// `feed` op.
void mend_inputs_named_as_outputs(Program& program, std::vector<std::string>& notes);

}  // namespace pirkit::versions
