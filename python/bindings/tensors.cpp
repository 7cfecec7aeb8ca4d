#include "tensors.h"

#include "support/format.h"

namespace pirkit::python {

nb::tuple share_tensor(const Tensor& tensor) {
  const nb::capsule keeper(new Tensor(tensor),
                           [](void* kept) noexcept { delete static_cast<Tensor*>(kept); });
  const Bytes bytes = tensor.bytes();
  const nb::ndarray<nb::numpy, const std::uint8_t> view(bytes.data(), {bytes.size()}, keeper);
  return nb::make_tuple(view, long_name(tensor.dtype()), tensor.dims());
}

Tensor copy_tensor(const RawBytes& bytes, std::string_view dtype, Ints dims) {
  const std::optional<DType> known = dtype_from_long_name(dtype);
  if (!known) fail_invalid("Paddle has no {} tensors", dtype);
  const Bytes data = std::as_bytes(std::span(bytes.data(), bytes.size()));
  return Tensor::from_bytes(*known, std::move(dims), {data.begin(), data.end()});
}

}  // namespace pirkit::python
