#include "pirkit/ir/context.h"

#include <bit>
#include <memory_resource>

#include "pirkit/support/limits.h"
#include "support/format.h"
#include "support/intern_table.h"

namespace pirkit {
namespace {

/// Folds the fields of a type or an attribute into one hash.
class Hasher {
 public:
  std::uint64_t result() const { return state_; }

  template <class... Fields>
  void add_all(const Fields&... fields) {
    (add(fields), ...);
  }

 private:
  void mix(std::uint64_t bits) { state_ = mix_hash(state_, bits); }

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
  template <class Part>
  void add(Complex<Part> value) {
    add_all(value.real, value.imaginary);
  }

  void add(double value) { mix(std::bit_cast<std::uint64_t>(value)); }
  void add(const std::string& text) { mix(hash_text(text)); }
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

/// The one copy of `wanted` in `table`. If it is new, `make()` gives the variant that holds it.
template <class Storage, class T, class Make>
const Storage* intern(InternTable<Storage>& table, const T& wanted, Make make) {
  Hasher hasher;
  hasher.add_all(wanted);
  const Storage* known = table.find(hasher.result(), [&](const Storage& storage) {
    const T* other = std::get_if<T>(&storage.data);
    return other && identical(wanted, *other);
  });
  if (known) return known;
  const auto index = static_cast<std::uint32_t>(table.size() + 1);
  return &table.add(hasher.result(), {make(), index});
}

template <class Storage, class Data>
const Storage* intern_moved(InternTable<Storage>& table, Data& data) {
  const auto take = [&] { return std::move(data); };
  return std::visit([&](const auto& wanted) { return intern(table, wanted, take); }, data);
}

template <class Storage, class T>
const Storage* intern_copied(InternTable<Storage>& table, const T& wanted) {
  return intern(table, wanted, [&] { return wanted; });
}

void check_rank(std::size_t rank) {
  if (rank > limits::kRank) fail_format("rank {} is past the limit of {}", rank, limits::kRank);
}

}  // namespace

struct Context::Tables {
  std::pmr::monotonic_buffer_resource letters;
  InternTable<Identifier::Storage> identifiers;
  InternTable<TypeStorage> types;
  InternTable<AttributeStorage> attributes;

  // What is being looked up, so that finding a known one allocates nothing.
  TensorType sought_tensor;
  std::string sought_string;
  ArrayAttr sought_array;
};

Context::Context() : tables_(std::make_unique<Tables>()) {}
Context::~Context() = default;

Identifier Context::identifier(std::string_view text) {
  if (text.empty()) return {};
  auto& table = tables_->identifiers;
  const std::uint64_t hash = hash_text(text);
  const auto matches = [&](const Identifier::Storage& storage) { return storage.text == text; };
  if (const Identifier::Storage* known = table.find(hash, matches)) return Identifier(known);

  if (text.size() > limits::kNameBytes) {
    fail_format("a name of {} bytes is past the limit of {}", text.size(), limits::kNameBytes);
  }
  auto* letters = static_cast<char*>(tables_->letters.allocate(text.size(), 1));
  text.copy(letters, text.size());
  const auto index = static_cast<std::uint32_t>(table.size() + 1);
  return Identifier(&table.add(hash, {{letters, text.size()}, index}));
}

Type Context::type(TypeData data) {
  TypeStorage storage{std::move(data)};
  if (const TensorType* dense = Type(&storage).dense()) check_rank(dense->dims.size());
  return Type(intern_moved(tables_->types, storage.data));
}

Type Context::tensor_type(DType dtype, ListRef<std::int64_t> dims) {
  check_rank(dims.size());
  TensorType& sought = tables_->sought_tensor;
  sought.dtype = dtype;
  sought.dims.assign(dims.begin(), dims.end());
  return Type(intern_copied(tables_->types, sought));
}

Attribute Context::attribute(AttributeData data) {
  return Attribute(intern_moved(tables_->attributes, data));
}

Attribute Context::string_attribute(std::string_view text) {
  tables_->sought_string = text;
  return Attribute(intern_copied(tables_->attributes, tables_->sought_string));
}

Attribute Context::array_attribute(ListRef<Attribute> elements) {
  tables_->sought_array.assign(elements.begin(), elements.end());
  return Attribute(intern_copied(tables_->attributes, tables_->sought_array));
}

void* Context::add_extension(const void* key, std::shared_ptr<void> (*make)(Context&)) {
  return extensions_.emplace_back(key, make(*this)).second.get();
}

}  // namespace pirkit
