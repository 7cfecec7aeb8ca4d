// Each is defined in its folder's target.cpp.
#pragma once

#include "pirkit/targets/target.h"

namespace pirkit {

/// Without a PIR version, a program keeps its own, or gets the form that most releases load.
Target paddle3_target(std::string name, std::optional<int> version);
Target paddle2_target();
Target openvino_target();
Target lite_target();
Target onnxruntime_target();
Target onnx_openvino_target();
Target opencv_target();
Target opencv4_target();
Target mnn_target();
Target ncnn_target();
Target tract_target();
Target litert_target();
Target rknn_target();
Target torch_target();

}  // namespace pirkit
