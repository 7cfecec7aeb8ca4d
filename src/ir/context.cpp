#include "pirkit/ir/context.h"

#include <bit>
#include <cstring>
#include <memory_resource>
#include <unordered_map>
#include <unordered_set>

#include "pirkit/support/limits.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// Folds the fields of a type or an attribute into one hash.
class Hasher {
 public:
  std::size_t result() const { return state_; }

  template <class... Fields>
  void add_all(const Fields&... fields) {
    (add(fields), ...);
  }

 private:
  void mix(std::uint64_t bits) { state_ = (std::rotl(state_, 23) ^ bits) * 0x9e3779b97f4a7c15; }

  template <class T>
    requires(std::is_integral_v<T> || std::is_enum_v<T>)
  void add(T value) {
    mix(static_cast<std::uint64_t>(value));
  }
  template <class T>
  void add(const std::vector<T>& items) {
    mix(items.size());
    for (const T& item : items) {
      add(item);
    }
  }
  template <class... Alternatives>
  void add(const std::variant<Alternatives...>& data) {
    mix(data.index());
    std::visit([this](const auto& alternative) { this->add(alternative); }, data);
  }
  template <class Part>
  void add(Complex<Part> value) {
    add_all(value.real, value.imaginary);
  }

  void add(double value) { mix(std::bit_cast<std::uint64_t>(value)); }
  void add(const std::string& text) { mix(std::hash<std::string>()(text)); }
  void add(Type type) { mix(std::hash<Type>()(type)); }
  void add(Attribute attribute) { mix(std::hash<Attribute>()(attribute)); }

  void add(ElementType t) { add(t.dtype); }
  void add(const TensorType& t) { add_all(t.dtype, t.dims, t.layout, t.lod, t.offset); }
  void add(const SelectedRowsType& t) { add(t.tensor); }
  void add(const TensorArrayType& t) { add(t.element); }
  void add(const VectorType& t) { add(t.elements); }
  void add(const SparseCooType& t) { add_all(t.tensor, t.nonzero_dims, t.indices, t.values); }
  void add(const SparseCsrType& t) { add_all(t.tensor, t.rows, t.columns, t.values); }
  void add(const DistTensorType& t) { add_all(t.global, t.dist, t.local_dims); }

  void add(IndexAttr a) { add(a.value); }
  void add(const TensorName& a) { add(a.name); }
  void add(const IntArray& a) { add(a.values); }
  void add(const Place& a) { add_all(a.kind, a.device, a.custom_name); }
  void add(const Scalar& a) { add_all(a.dtype, a.value); }
  void add(const ProcessMesh& a) { add_all(a.shape, a.process_ids, a.dim_names); }
  void add(const TensorDist::Partial& a) { add_all(a.mesh_dim, a.reduction); }
  void add(const TensorDist& a) { add_all(a.mesh, a.dims_mapping, a.partials); }
  void add(const OpDist& a) { add_all(a.mesh, a.operands, a.results, a.chunk_id); }

  std::uint64_t state_ = 0;
};

struct HashStorage {
  template <class Storage>
  std::size_t operator()(const Storage& storage) const {
    Hasher hasher;
    hasher.add_all(storage.data);
    return hasher.result();
  }
};

bool same_bits(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
}

template <class T>
bool identical(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) {
    return same_bits(a, b);
  } else if constexpr (requires { a.imaginary; }) {
    return same_bits(a.real, b.real) && same_bits(a.imaginary, b.imaginary);
  } else {
    return a == b;
  }
}

struct SameStorage {
  template <class Storage>
  bool operator()(const Storage& a, const Storage& b) const {
    const auto same_as_in_b = [&]<class T>(const T& alternative) {
      const T* other = std::get_if<T>(&b.data);
      return other && identical(alternative, *other);
    };
    return std::visit(same_as_in_b, a.data);
  }
};

template <class Storage>
using InternTable = std::pmr::unordered_set<Storage, HashStorage, SameStorage>;

}  // namespace

struct Context::Tables {
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_map<std::string_view, Identifier::Storage> identifiers{&arena};
  InternTable<TypeStorage> types{&arena};
  InternTable<AttributeStorage> attributes{&arena};
};

Context::Context() : tables_(std::make_unique<Tables>()) {}
Context::~Context() = default;

Identifier Context::identifier(std::string_view text) {
  if (text.empty()) return {};
  auto& table = tables_->identifiers;
  auto entry = table.find(text);
  if (entry == table.end()) {
    auto* letters = static_cast<char*>(tables_->arena.allocate(text.size(), 1));
    text.copy(letters, text.size());
    const std::string_view owned(letters, text.size());
    const auto index = static_cast<std::uint32_t>(table.size() + 1);
    entry = table.emplace(owned, Identifier::Storage{owned, index}).first;
  }
  return Identifier(&entry->second);
}

Type Context::type(TypeData data) {
  TypeStorage storage{std::move(data)};
  const TensorType* dense = Type(&storage).dense();
  if (dense && dense->dims.size() > limits::kRank) {
    fail_format("rank {} is past the limit of {}", dense->dims.size(), limits::kRank);
  }
  return Type(&*tables_->types.insert(std::move(storage)).first);
}

Type Context::tensor_type(DType dtype, Ints dims) {
  return type(TensorType{dtype, std::move(dims)});
}

Attribute Context::attribute(AttributeData data) {
  return Attribute(&*tables_->attributes.insert(AttributeStorage{std::move(data)}).first);
}

Attribute Context::string_attribute(std::string_view text) {
  return attribute(std::string(text));
}

}  // namespace pirkit
