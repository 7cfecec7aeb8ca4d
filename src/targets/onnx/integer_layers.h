// The weights of quantised layers under `--int8`, in the form that the integer kernels need.
#pragma once

#include "targets/onnx/graph.h"

namespace pirkit::onnx {

/// Prepares each layer whose input and weights come from DequantizeLinear:
///
/// - A batch norm after the layer would prevent the fusion, so it goes into the steps and the bias.
///   Quantisation-aware training leaves one there.
/// - The runtime turns the bias into an int32 of input steps times weight steps, and lets that
///   overflow. So a channel whose weights are nearly 0 gets a larger step.
/// - On x86 without VNNI, a kernel adds two products of a uint8 and an int8 in 16 bits, and signed
///   inputs become uint8 of 128 or so. Their layers get uint8 weights, with which nothing
///   saturates.
/// - A convolution that cannot be fused gets float weights, with which it is twice as fast.
void prepare_integer_layers(Program& program, Graph& graph);

}  // namespace pirkit::onnx
