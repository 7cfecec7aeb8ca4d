#include "pirkit/ir/tensor.h"

#include <cstring>

#include "ir/elements.h"
#include "support/format.h"

namespace pirkit {
namespace {

class OwnedSource final : public TensorSource {
 public:
  explicit OwnedSource(std::vector<std::byte> bytes) : bytes_(std::move(bytes)) {}
  Bytes bytes() const override { return bytes_; }

 private:
  std::vector<std::byte> bytes_;
};

class ComputedSource final : public TensorSource {
 public:
  explicit ComputedSource(Tensor::Producer produce) : produce_(std::move(produce)) {}

  Bytes bytes() const override {
    if (!kept_) {
      std::vector<std::byte> all;
      produce_([&](Bytes piece) { all.insert(all.end(), piece.begin(), piece.end()); });
      kept_ = std::move(all);
    }
    return *kept_;
  }

  void stream(FunctionRef<void(Bytes)> consume) const override {
    if (kept_) {
      consume(*kept_);
    } else {
      produce_(consume);
    }
  }

  bool is_deferred() const override { return !kept_; }

 private:
  Tensor::Producer produce_;
  mutable std::optional<std::vector<std::byte>> kept_;
};

std::int64_t static_size(const Ints& dims) {
  const std::optional<std::int64_t> count = element_count(dims);
  if (!count) fail_invalid("a constant cannot have the dynamic shape {}", shape_to_string(dims));
  return *count;
}

template <class Number>
Tensor encode(DType dtype, Ints dims, ListRef<Number> values) {
  const auto count = static_cast<std::size_t>(static_size(dims));
  if (values.size() != count && values.size() != 1) {
    fail_invalid("{} values do not fill shape {}", values.size(), shape_to_string(dims));
  }
  std::vector<std::byte> bytes(count * size_of(dtype));
  with_element_type(dtype, [&]<class Element>(Element) {
    for (std::size_t i = 0; i < count; ++i) {
      Number value = values[values.size() == 1 ? 0 : i];
      if (dtype == DType::Bool) value = value != 0 ? 1 : 0;
      const auto element = cast_element<Element>(value);
      std::memcpy(&bytes[i * sizeof(Element)], &element, sizeof(Element));
    }
  });
  return Tensor::from_bytes(dtype, std::move(dims), std::move(bytes));
}

template <class Number>
std::vector<Number> decode(const Tensor& tensor) {
  std::vector<Number> values(tensor.size());
  std::span<Number> rest = values;
  with_element_type(tensor.dtype(), [&]<class Element>(Element) {
    tensor.stream([&](Bytes piece) {
      const std::span<Number> part = rest.first(piece.size() / sizeof(Element));
      rest = rest.subspan(part.size());
      for (std::size_t i = 0; i < part.size(); ++i) {
        Element element;
        std::memcpy(static_cast<void*>(&element), &piece[i * sizeof(Element)], sizeof(Element));
        part[i] = cast_element<Number>(element);
      }
    });
  });
  return values;
}

}  // namespace

Tensor::Tensor(TensorType type, std::shared_ptr<const TensorSource> source)
    : type_(std::move(type)), size_(static_size(type_.dims)), source_(std::move(source)) {}

Tensor Tensor::from_bytes(DType dtype, Ints dims, std::vector<std::byte> bytes) {
  const std::size_t given = bytes.size();
  Tensor tensor({dtype, std::move(dims)}, std::make_shared<OwnedSource>(std::move(bytes)));
  if (tensor.byte_size() != given) {
    fail_invalid("{}{} takes {} bytes, not {}", short_name(dtype), shape_to_string(tensor.dims()),
                 tensor.byte_size(), given);
  }
  return tensor;
}

Tensor Tensor::from_ints(DType dtype, Ints dims, ListRef<std::int64_t> values) {
  return encode(dtype, std::move(dims), values);
}

Tensor Tensor::from_doubles(DType dtype, Ints dims, ListRef<double> values) {
  return encode(dtype, std::move(dims), values);
}

Tensor Tensor::computed(DType dtype, Ints dims, Producer produce) {
  return {{dtype, std::move(dims)}, std::make_shared<ComputedSource>(std::move(produce))};
}

Ints Tensor::to_ints() const {
  return decode<std::int64_t>(*this);
}

std::vector<double> Tensor::to_doubles() const {
  return decode<double>(*this);
}

Tensor Tensor::reshaped(Ints dims) const {
  if (static_size(dims) != size_) {
    fail_invalid("cannot reshape {} to {}", shape_to_string(type_.dims), shape_to_string(dims));
  }
  return {{dtype(), std::move(dims)}, source_};
}

bool Tensor::operator==(const Tensor& other) const {
  if (dtype() != other.dtype() || dims() != other.dims()) return false;
  if (source_ == other.source_ || size_ == 0) return true;
  return std::memcmp(bytes().data(), other.bytes().data(), byte_size()) == 0;
}

}  // namespace pirkit
