#pragma once

#include "formats/program_desc/program_desc.h"
#include "pirkit/support/sink.h"

namespace pirkit::legacy {

/// Each attribute's value must be of its kind, as `AttrDesc` describes.
void write_program_desc(const ProgramDesc& program, Sink& sink);

}  // namespace pirkit::legacy
