#pragma once

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

/// `axes` are counted from the front.
Term flip(Term x, const Ints& axes);

/// The positions in a signal of `length` that overlapping frames cover, as [frames, frame_length].
Term frame_positions(Term length, const Input& frame_length, std::int64_t hop_length);

}  // namespace pirkit::onnx
