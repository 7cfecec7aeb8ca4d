#pragma once

// An input of `pipeline` says in its first line, a comment, how it is to be converted:
//
//     # --target onnx --opset 11 --fp16 --shape x=1,n
//
// These are the command's flags. Without a target, the text form is written.

#include <string>
#include <string_view>

#include "chooser.h"
#include "pirkit/ir/program.h"
#include "pirkit/model/options.h"

namespace pirkit::fuzz {

/// With its line end. Empty if the first line of `text` is no comment.
std::string_view flags_line(std::string_view text);

std::string random_flags_line(const Program& program, Chooser& choose);

SaveOptions parse_flags(std::string_view line);

}  // namespace pirkit::fuzz
