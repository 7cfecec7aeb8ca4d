// OpenCV 5's dnn module. table.ops has the rest.

#include "targets/onnx/target.h"

#include "targets/builtin.h"

namespace pirkit {

Target opencv_target() {
  static const onnx::Profile kProfile = {.runtime = "OpenCV",
                                         .keyword = "opencv",
                                         .highest_opset = 21,
                                         .quirks = {.mishandles_loops = true,
                                                    .computes_integers_in_double = true,
                                                    .grid_coordinates_overflow = true}};
  return onnx::make_target("opencv", kProfile);
}

}  // namespace pirkit
