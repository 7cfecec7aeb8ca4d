#pragma once

// Checks whether a runtime takes an op as it is.

#include <string>

#include "targets/program_desc/forms.h"

namespace pirkit::legacy {

/// Why `op` cannot be written as it stands; empty if it can.
std::string find_objection(const Operation& op, const Form& form);

/// If the runtime has no kernel for the op's dtype, the op in one that it has and that holds every
/// value.
Exprs in_wider_dtype(const OpView& op, const Form& form);

}  // namespace pirkit::legacy
