#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "pirkit/ir/dtype.h"
#include "pirkit/ir/shape.h"

namespace pirkit {

enum class Layout : std::uint8_t {
  NCHW,  ///< Paddle's default, whatever the rank.
  NHWC,
  NCDHW,
  NDHWC,
  Any,
  OneDnn,
  SparseCoo,
  SparseCsr,
  StringUnion,
  Strided,
};

std::string_view layout_name(Layout layout);
std::optional<Layout> layout_from_name(std::string_view name);

struct TensorType;
struct TypeStorage;

/// A type interned in a Context, so equal types are equal pointers. The null type marks a result
/// that its op does not produce.
class Type {
 public:
  Type() = default;
  explicit Type(const TypeStorage* storage) : storage_(storage) {}

  explicit operator bool() const { return storage_ != nullptr; }
  bool operator==(const Type&) const = default;
  const TypeStorage* storage() const { return storage_; }
  /// Dense within its context, so that a side table is a vector. The null type has 0.
  std::uint32_t index() const;

  /// The description of kind `T`, or null if this is another kind of type.
  template <class T>
  const T* get_if() const;
  template <class T>
  bool is() const {
    return get_if<T>() != nullptr;
  }

  /// The dense description of a tensor, selected rows, a sparse or distributed tensor, or the
  /// elements of a tensor array; null for any other type.
  const TensorType* dense() const;

  /// Of `dense()`. These throw where there is none.
  DType dtype() const;
  const Ints& dims() const;
  std::int64_t rank() const { return std::ssize(dims()); }

 private:
  const TypeStorage* storage_ = nullptr;
};

/// A bare element, such as `f32`.
struct ElementType {
  DType dtype;
  bool operator==(const ElementType&) const = default;
};

struct TensorType {
  DType dtype = DType::Undefined;
  Ints dims;
  Layout layout = Layout::NCHW;
  std::vector<Ints> lod = {};  ///< Offsets of the sequences in the first dimension, by level.
  std::int64_t offset = 0;
  bool operator==(const TensorType&) const = default;
};

/// Some rows of a tensor, as in the gradient of a sparse embedding.
struct SelectedRowsType {
  TensorType tensor;
  bool operator==(const SelectedRowsType&) const = default;
};

/// A list of tensors whose length changes at run time.
struct TensorArrayType {
  TensorType element;
  bool operator==(const TensorArrayType&) const = default;
};

/// A fixed list of values passed as one, such as the tensors of a `concat`.
struct VectorType {
  std::vector<Type> elements;
  bool operator==(const VectorType&) const = default;
};

struct SparseCooType {
  TensorType tensor;
  Ints nonzero_dims;
  Type indices;
  Type values;
  bool operator==(const SparseCooType&) const = default;
};

struct SparseCsrType {
  TensorType tensor;
  Type rows;
  Type columns;
  Type values;
  bool operator==(const SparseCsrType&) const = default;
};

struct ProcessMesh {
  Ints shape;
  Ints process_ids;
  std::vector<std::string> dim_names;
  bool operator==(const ProcessMesh&) const = default;
};

/// How a tensor is spread over a mesh.
struct TensorDist {
  /// A mesh dimension along which each process holds a part that is yet to be reduced.
  struct Partial {
    std::int64_t mesh_dim;
    std::int64_t reduction;
    bool operator==(const Partial&) const = default;
  };

  ProcessMesh mesh;
  Ints dims_mapping;
  std::vector<Partial> partials;
  bool operator==(const TensorDist&) const = default;
};

struct DistTensorType {
  TensorType global;
  TensorDist dist;
  Ints local_dims;
  bool operator==(const DistTensorType&) const = default;
};

/// The stack on which a loop saves values for its gradient, and that stack's two ends.
enum class StackType : std::uint8_t { Stack, Inlet, Outlet };

using TypeData = std::variant<ElementType, TensorType, SelectedRowsType, TensorArrayType,
                              VectorType, SparseCooType, SparseCsrType, DistTensorType, StackType>;

struct TypeStorage {
  TypeData data;
  std::uint32_t index = 0;
};

inline std::uint32_t Type::index() const {
  return storage_ ? storage_->index : 0;
}

template <class T>
const T* Type::get_if() const {
  return storage_ ? std::get_if<T>(&storage_->data) : nullptr;
}

/// As the text form spells it: "f32[?,3]".
std::string to_string(Type type);

}  // namespace pirkit

template <>
struct std::hash<pirkit::Type> {
  std::size_t operator()(pirkit::Type type) const {
    return std::hash<const void*>()(type.storage());
  }
};
