// The two files of a PyTorch model.
#pragma once

#include "pirkit/ir/program.h"
#include "pirkit/support/sink.h"
#include "targets/torch/script.h"

namespace pirkit::torch {

/// `script` is that of `program`.
void write_files(Script script, const Program& program, Sink& source, Sink& weights);

/// The text of helpers.py.
std::string_view helpers_source();

}  // namespace pirkit::torch
