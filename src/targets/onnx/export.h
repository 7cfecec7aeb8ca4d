#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/onnx/writer.h"
#include "targets/onnx/profile.h"

namespace pirkit::onnx {

struct ExportOptions {
  /// By default, the lowest from `kDefaultOpset` on that can express the model.
  std::optional<int> opset;
  /// Take `opset` as the lowest wanted.
  bool raise_opset = false;
  bool fp16 = false;
  bool int8 = false;
  /// The names that `--outputs` takes. Passes give other values a name, or move them out of a loop.
  std::vector<Identifier> cut_points = {};
};

struct Exported {
  std::unique_ptr<Program> program;  ///< In the `onnx` dialect.
  int opset = 0;
  std::vector<OnnxPort> inputs;
  std::vector<OnnxPort> outputs;
  std::vector<std::string> notes;
};

/// For "cannot ...".
std::string goal_of(const Profile& profile);

/// Lowers a copy of a program that has been made functional. Throws one error that lists every
/// obstacle.
Exported export_program(Program& source, const Profile& profile, const ExportOptions& options);

Capabilities capabilities_of(const Quirks& quirks);

}  // namespace pirkit::onnx
