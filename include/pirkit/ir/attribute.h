#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "pirkit/ir/identifier.h"
#include "pirkit/ir/type.h"

namespace pirkit {

struct AttributeStorage;

/// A constant interned in a Context, so equal attributes are equal pointers. Floats are equal when
/// their bits are: NaN equals NaN, and 0 differs from -0. May be null.
class Attribute {
 public:
  Attribute() = default;
  explicit Attribute(const AttributeStorage* storage) : storage_(storage) {}

  explicit operator bool() const { return storage_ != nullptr; }
  bool operator==(const Attribute&) const = default;
  const AttributeStorage* storage() const { return storage_; }
  /// Dense within its context, so that a side table is a vector. The null attribute has 0.
  std::uint32_t index() const;

  /// The value of exactly kind `T`, or null if this is another kind of attribute.
  template <class T>
  const T* get_if() const;
  template <class T>
  bool is() const {
    return get_if<T>() != nullptr;
  }

  bool is_integral() const;  ///< A bool or an integer of any width.
  bool is_real() const;      ///< Integral, or a float of any width.

  // These read the value whatever its width, and throw if it is of another kind altogether.
  bool as_bool() const;
  std::int64_t as_int() const;  ///< Takes a float too, if it is whole.
  double as_double() const;
  const std::string& as_string() const;
  DType as_dtype() const;
  const std::vector<Attribute>& as_array() const;
  Ints as_ints() const;  ///< Takes an IntArray too.
  std::vector<double> as_doubles() const;

 private:
  const AttributeStorage* storage_ = nullptr;
};

struct IndexAttr {
  std::int64_t value;
  bool operator==(const IndexAttr&) const = default;
};

template <class Part>
struct Complex {
  Part real;
  Part imaginary;
  bool operator==(const Complex&) const = default;
};

struct TensorName {
  std::string name;
  bool operator==(const TensorName&) const = default;
};

/// A shape or a list of axes. Paddle tells it from an array of i64 attributes.
struct IntArray {
  Ints values;
  bool operator==(const IntArray&) const = default;
};

struct Place {
  /// Numbered as in Paddle's files.
  enum class Kind : std::uint8_t {
    Undefined = 0,
    Cpu = 1,
    Gpu = 2,
    GpuPinned = 3,
    Xpu = 4,
    XpuPinned = 5,
    Ipu = 7,
    Custom = 9,
  };

  Kind kind = Kind::Undefined;
  std::int32_t device = 0;
  std::string custom_name = {};
  bool operator==(const Place&) const = default;
};

/// A number that carries its own dtype.
struct Scalar {
  DType dtype;
  Attribute value;
  bool operator==(const Scalar&) const = default;
};

/// How an op's operands and results are spread over a mesh.
struct OpDist {
  ProcessMesh mesh;
  std::vector<Attribute> operands;
  std::vector<Attribute> results;
  std::int64_t chunk_id = -1;
  bool operator==(const OpDist&) const = default;
};

using ArrayAttr = std::vector<Attribute>;

using AttributeData =
    std::variant<bool, std::int32_t, std::int64_t, IndexAttr, float, double, Complex<float>,
                 Complex<double>, std::string, TensorName, ArrayAttr, IntArray, Type, DType, Layout,
                 Place, Scalar, ProcessMesh, TensorDist, OpDist>;

struct AttributeStorage {
  AttributeData data;
  std::uint32_t index = 0;
};

inline std::uint32_t Attribute::index() const {
  return storage_ ? storage_->index : 0;
}

template <class T>
const T* Attribute::get_if() const {
  return storage_ ? std::get_if<T>(&storage_->data) : nullptr;
}

struct NamedAttribute {
  Identifier name;
  Attribute value;
  bool operator==(const NamedAttribute&) const = default;
};

/// As the text form spells it.
std::string to_string(Attribute attribute);

}  // namespace pirkit

template <>
struct std::hash<pirkit::Attribute> {
  std::size_t operator()(pirkit::Attribute attribute) const {
    return std::hash<const void*>()(attribute.storage());
  }
};
