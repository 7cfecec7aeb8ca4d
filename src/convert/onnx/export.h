#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/onnx/writer.h"

namespace pirkit::onnx {

struct ExportOptions {
  /// By default, the lowest from `kDefaultOpset` on that can express the model.
  std::optional<int> opset;
  /// Take `opset` as the lowest wanted.
  bool raise_opset = false;
  bool fp16 = false;
};

struct Exported {
  std::unique_ptr<Program> program;  ///< In the `onnx` dialect.
  int opset = 0;
  std::vector<OnnxPort> inputs;
  std::vector<OnnxPort> outputs;
  std::vector<std::string> notes;
};

/// Lowers a program that has been made functional, and may decompose ops in it. Throws one error
/// that lists every obstacle.
Exported export_program(Program& source, const ExportOptions& options);

}  // namespace pirkit::onnx
