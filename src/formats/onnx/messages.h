#pragma once

// The messages of onnx.proto that hold no weights, each encoded as a string.

#include <string>

#include "formats/onnx/writer.h"

namespace pirkit {

/// The number of a TensorProto.DataType. Throws for a dtype that ONNX lacks.
int onnx_data_type(DType dtype);

/// A TensorProto without its data.
std::string encode_tensor_header(std::string_view name, const Tensor& tensor);

/// A GraphProto without its initializers.
std::string encode_graph(std::string_view name, const Block& block, ListRef<OnnxPort> inputs,
                         ListRef<OnnxPort> outputs);

/// A StringStringEntryProto.
std::string encode_entry(std::string_view key, std::string_view value);

}  // namespace pirkit
