#pragma once

// Tensors cross to Python as bytes, a dtype and a shape; pirkit/_views.py makes arrays of them.

#include <nanobind/ndarray.h>

#include "bindings.h"

namespace pirkit::python {

using RawBytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// A view of the bytes that keeps them alive, the dtype's name, and the shape.
nb::tuple share_tensor(const Tensor& tensor);

Tensor copy_tensor(const RawBytes& bytes, std::string_view dtype, Ints dims);

/// A copy of anything that NumPy takes for an array.
Tensor to_tensor(nb::handle array);

/// From a dict whose values are bytes, a dtype and a shape.
Weights to_weights(const nb::dict& tensors);

/// For `LoadOptions::read_checkpoint`. It may be called without the GIL.
Weights read_checkpoint(std::string_view pickle);

}  // namespace pirkit::python
