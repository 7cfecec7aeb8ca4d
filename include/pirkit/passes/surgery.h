#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

/// Changes to what a program takes and gives. Names are those of `name_values`.
struct Surgery {
  struct InputShape {
    std::string input;
    std::vector<std::string> dims;  ///< Each a size, "-1", or a name for a dynamic size.
  };

  std::vector<std::string> inputs;  ///< If any are given, these are all the inputs.
  std::vector<std::string> outputs;
  std::vector<InputShape> shapes;
  std::vector<std::pair<std::string, std::string>> renames;  ///< Old name, new name.

  bool empty() const {
    return inputs.empty() && outputs.empty() && shapes.empty() && renames.empty();
  }
};

/// Cuts, then sets shapes, then renames.
void apply_surgery(Program& program, const Surgery& surgery);

/// A non-maximum suppression, and the tensors that it reads: where most detectors are cut.
struct NmsInputs {
  Operation* op;
  std::vector<Value*> values;
};

std::vector<NmsInputs> nms_inputs(const Program& program);

/// The outputs of the largest part of the program that needs none of `ops`, as `Surgery::outputs`
/// takes them. Only a value with a name can be one. Nothing if no such part computes anything from
/// the inputs.
std::optional<std::vector<std::string>> cut_avoiding(const Program& program,
                                                     ListRef<const Operation*> ops);

}  // namespace pirkit
