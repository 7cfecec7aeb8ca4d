#include "formats/weights/weights.h"

#include <bit>
#include <cstring>

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "pirkit/support/limits.h"
#include "support/format.h"

namespace pirkit {
namespace {

static_assert(std::endian::native == std::endian::little, "weights are used as they lie on disk");

// The fields of a TensorDesc.
constexpr protozero::pbf_tag_type kDataTypeField = 1;
constexpr protozero::pbf_tag_type kDimsField = 2;

/// How much of a mapped file is in memory at a time. A multiple of every element size.
constexpr std::size_t kWindow = std::size_t{2} << 20;

class InputSource final : public TensorSource {
 public:
  InputSource(std::shared_ptr<const InputBytes> input, Bytes bytes)
      : input_(std::move(input)), bytes_(bytes) {}

  Bytes bytes() const override { return bytes_; }

  void stream(FunctionRef<void(Bytes)> consume) const override {
    for (Bytes rest = bytes_; !rest.empty();) {
      const Bytes piece = rest.first(std::min(rest.size(), kWindow));
      input_->prefetch(piece);
      consume(piece);
      input_->release(piece);
      rest = rest.subspan(piece.size());
    }
  }

 private:
  std::shared_ptr<const InputBytes> input_;
  Bytes bytes_;
};

TensorType decode_descriptor(Bytes descriptor) {
  using protozero::pbf_wire_type;
  using protozero::tag_and_type;
  std::int64_t code = -1;
  Ints dims;
  try {
    protozero::pbf_reader reader(reinterpret_cast<const char*>(descriptor.data()),
                                 descriptor.size());
    while (reader.next() && dims.size() <= limits::kRank) {
      if (reader.tag_and_type() == tag_and_type(kDataTypeField, pbf_wire_type::varint)) {
        code = reader.get_int64();
      } else if (reader.tag_and_type() == tag_and_type(kDimsField, pbf_wire_type::varint)) {
        dims.push_back(reader.get_int64());
      } else if (reader.tag_and_type() ==
                 tag_and_type(kDimsField, pbf_wire_type::length_delimited)) {
        for (const std::int64_t dim : reader.get_packed_int64()) {
          if (dims.size() <= limits::kRank) dims.push_back(dim);
        }
      } else {
        reader.skip();
      }
    }
  } catch (const protozero::exception&) {
    fail_format("the tensor's descriptor is damaged");
  }
  const std::optional<DType> dtype = dtype_from_paddle_code(code);
  if (!dtype || size_of(*dtype) == 0) {
    fail_format("the tensor has the unknown element type {}", code);
  }
  if (dims.size() > limits::kRank) fail_format("the rank is past the limit of {}", limits::kRank);
  if (!is_static(dims)) fail_format("the tensor has a negative size: {}", shape_to_string(dims));
  return {*dtype, std::move(dims)};
}

std::string encode_descriptor(const Tensor& tensor) {
  const std::optional<int> code = paddle_code(tensor.dtype());
  if (!code) refuse("a weights file cannot hold {} tensors", long_name(tensor.dtype()));
  std::string descriptor;
  protozero::pbf_writer writer(descriptor);
  writer.add_enum(kDataTypeField, *code);
  for (const std::int64_t dim : tensor.dims()) {
    writer.add_int64(kDimsField, dim);
  }
  return descriptor;
}

template <class Integer>
void write_integer(Integer value, Sink& sink) {
  sink.write(std::as_bytes(std::span(&value, 1)));
}

}  // namespace

WeightsReader::WeightsReader(std::shared_ptr<const InputBytes> input)
    : input_(std::move(input)), rest_(input_->bytes()) {}

Bytes WeightsReader::take(std::uint64_t count, std::string_view what) {
  if (count > rest_.size()) {
    fail_format("the file is cut off: {} takes {} bytes, and {} are left", what, count,
                rest_.size());
  }
  const Bytes taken = rest_.first(count);
  rest_ = rest_.subspan(count);
  return taken;
}

template <class Integer>
Integer WeightsReader::take_integer(std::string_view what) {
  Integer value = 0;
  std::memcpy(&value, take(sizeof(value), what).data(), sizeof(value));
  return value;
}

void WeightsReader::take_version() {
  if (take_integer<std::uint32_t>("a version") != 0) fail_format("this is no Paddle tensor record");
}

std::vector<Ints> WeightsReader::take_lod() {
  const auto levels = take_integer<std::uint64_t>("the number of LoD levels");
  if (levels > limits::kRank) fail_format("this is no dense tensor: it has {} LoD levels", levels);
  std::vector<Ints> lod(levels);
  for (Ints& level : lod) {
    const Bytes offsets = take(take_integer<std::uint64_t>("a LoD size"), "a LoD level");
    if (offsets.size() % sizeof(std::int64_t) != 0) fail_format("a LoD level is damaged");
    level.resize(offsets.size() / sizeof(std::int64_t));
    std::ranges::copy(offsets, std::as_writable_bytes(std::span(level)).begin());
  }
  return lod;
}

// Reading a header brings the pages around it into memory. With many tensors, that would add up to
// the whole file.
void WeightsReader::release_pages_read() {
  if (offset() - released_ < kWindow) return;
  input_->release(input_->bytes().subspan(released_, offset() - released_));
  released_ = offset();
}

Tensor WeightsReader::next() {
  take_version();
  std::vector<Ints> lod = take_lod();
  take_version();
  const auto descriptor_size = take_integer<std::uint32_t>("a descriptor's size");
  TensorType type = decode_descriptor(take(descriptor_size, "the tensor's descriptor"));
  type.lod = std::move(lod);
  const auto count = static_cast<std::uint64_t>(element_count(type.dims).value_or(0));
  const Bytes data = take(count * size_of(type.dtype), "the tensor");
  release_pages_read();
  return {std::move(type), std::make_shared<InputSource>(input_, data)};
}

void write_weight(const Tensor& tensor, Sink& sink) {
  constexpr std::uint32_t kVersion = 0;
  write_integer(kVersion, sink);
  write_integer<std::uint64_t>(tensor.type().lod.size(), sink);
  for (const Ints& level : tensor.type().lod) {
    const Bytes offsets = std::as_bytes(std::span(level));
    write_integer<std::uint64_t>(offsets.size(), sink);
    sink.write(offsets);
  }
  write_integer(kVersion, sink);
  const std::string descriptor = encode_descriptor(tensor);
  write_integer(static_cast<std::uint32_t>(descriptor.size()), sink);
  sink.write(descriptor);
  tensor.stream([&](Bytes piece) { sink.write(piece); });
}

void write_weights(std::span<const Tensor* const> tensors, Sink& sink) {
  for (const Tensor* tensor : tensors) {
    write_weight(*tensor, sink);
  }
}

}  // namespace pirkit
