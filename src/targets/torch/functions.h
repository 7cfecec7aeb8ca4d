// The statements of one `forward`, made fit to read.
#pragma once

#include <unordered_map>

#include "targets/torch/script.h"

namespace pirkit::torch {

/// A count for each variable.
using Counts = std::unordered_map<Id, std::size_t>;
Counts count_reads(std::span<const Statement> body);

/// Removes the assignments whose variables nothing reads.
void remove_dead_statements(Body& body);

struct FunctionText {
  std::vector<std::string> parameters;
  /// Indented from the body's margin, not yet wrapped, and with the marks of members.
  std::vector<Code> lines;
};

/// Writes a value that is read once where it is read, and gives the other variables short names,
/// each of which is used again once it is free. The first parameters take `names`, if given.
FunctionText write_function(Body body, const std::vector<Id>& parameters,
                            const std::vector<Variable>& variables,
                            const std::vector<std::string>& names = {});

}  // namespace pirkit::torch
