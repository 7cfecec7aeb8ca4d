#pragma once

// Holding one op against its form.

#include <string>

#include "convert/legacy/lower/forms.h"

namespace pirkit::legacy {

/// Why `op` cannot be written for `runtime` as it stands; empty if it can.
std::string find_objection(const Operation& op, const Form& form, Runtime runtime);

/// If the runtime has no kernel for the op's dtype, one that it has and that holds every value.
std::optional<DType> wider_dtype(const Operation& op, const Support* support);

/// The op again, between casts to `dtype` and back.
std::vector<Value*> computed_in(DType dtype, OpBuilder& b, const Operation& op);

}  // namespace pirkit::legacy
