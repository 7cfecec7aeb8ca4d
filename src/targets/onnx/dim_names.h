#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "formats/onnx/writer.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/shape_analysis.h"

namespace pirkit::onnx {

/// Names the dynamic sizes of inputs and outputs. Sizes that are sure to be equal share a name.
class DimNamer {
 public:
  explicit DimNamer(const ShapeAnalysis& shapes) : shapes_(shapes) {}

  /// The ports of the ONNX graph that stand for those of the Paddle program.
  std::vector<OnnxPort> name(const std::vector<Port>& sources, const std::vector<Port>& lowered);

 private:
  std::string name_of(const Dim& dim, const Port& port, std::size_t axis);

  const ShapeAnalysis& shapes_;
  std::unordered_map<std::string, std::string> names_;  // By a size's expression.
};

}  // namespace pirkit::onnx
