#pragma once

#include <string>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

/// The tensors of the top block that have these names. Otherwise it throws "cannot `purpose` ...".
std::vector<Value*> find_values(const Program& program, const std::vector<std::string>& names,
                                std::string_view purpose);

/// The name for an input or an output at `value`, which the user has called `given`. The `%` of the
/// text form is not part of it.
std::string port_name(const std::string& given, const Value& value);

/// Makes the named values the inputs and the outputs, and removes what lies outside them. An empty
/// list leaves that end of the program where it is. The forward pass that is cut from a training
/// program works as in inference.
void cut(Program& program, const std::vector<std::string>& inputs,
         const std::vector<std::string>& outputs);

}  // namespace pirkit
