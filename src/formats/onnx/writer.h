#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pirkit/ir/program.h"
#include "pirkit/support/sink.h"

namespace pirkit {

/// On an `onnx` op, the name of its node.
inline constexpr std::string_view kNodeNameAttr = "pirkit.node_name";
/// On a Loop, that the dynamic sizes of its body's inputs are to be written as -1.
inline constexpr std::string_view kNegativeSizesAttr = "pirkit.negative_sizes";

/// An input or an output of the graph. It goes by the name of its value.
struct OnnxPort {
  const Value* value;
  std::vector<std::string> dim_names;  ///< Empty, or one for each dimension.
  bool has_negative_sizes = false;     ///< Otherwise a dynamic size without a name is left out.
};

struct OnnxModel {
  /// Its `onnx` ops are the nodes, and its `builtin.parameter` ops the initializers. Each value
  /// has a name of its own.
  const Program* program;
  int opset;
  std::vector<OnnxPort> inputs;
  std::vector<OnnxPort> outputs;
  std::string producer_version;
  std::vector<std::pair<std::string, std::string>> metadata;
  std::string description;  ///< What whoever runs the model must know.
};

/// Where the weights go if they do not fit in the model's own file.
struct ExternalData {
  std::string name;
  FunctionRef<Sink&()> open;
};

/// Writes a ModelProto, streaming the weights. Returns whether it used `external`.
bool write_onnx_model(const OnnxModel& model, Sink& sink, const ExternalData& external);

}  // namespace pirkit
