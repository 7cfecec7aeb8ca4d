#include "tensors.h"

#include "support/format.h"

namespace pirkit::python {
namespace {

Tensor from_parts(nb::handle parts) {
  return copy_tensor(nb::cast<RawBytes>(parts[0]), nb::cast<std::string>(parts[1]),
                     nb::cast<Ints>(parts[2]));
}

}  // namespace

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

Tensor to_tensor(nb::handle array) {
  return from_parts(nb::module_::import_("pirkit._views").attr("tensor_parts")(array));
}

Weights to_weights(const nb::dict& tensors) {
  Weights weights;
  for (const auto [name, parts] : tensors) {
    weights.emplace(nb::cast<std::string>(name), from_parts(parts));
  }
  return weights;
}

Weights read_checkpoint(std::string_view pickle) {
  const nb::gil_scoped_acquire acquire;
  const nb::object read = nb::module_::import_("pirkit._checkpoint").attr("read_tensors");
  try {
    return to_weights(nb::cast<nb::dict>(read(nb::bytes(pickle.data(), pickle.size()))));
  } catch (const nb::python_error& error) {
    if (!error.matches(nb::module_::import_("pirkit.errors").attr("FormatError"))) throw;
    fail_format("{}", nb::str(error.value()).c_str());
  }
}

}  // namespace pirkit::python
