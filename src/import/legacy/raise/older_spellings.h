#pragma once

#include "formats/program_desc/program_desc.h"

namespace pirkit::legacy {

/// Gives attributes that other releases spell differently the names and values of Paddle 2.6.
void update_older_spellings(Context& context, ProgramDesc& desc);

}  // namespace pirkit::legacy
