#include "formats/pir_json/write_constants.h"

#include <cmath>
#include <concepts>

#include "formats/pir_json/json_text.h"
#include "formats/pir_json/vocabulary.h"
#include "support/format.h"

namespace pirkit::pir_json {
namespace {

/// The element type of a tensor, which is spelled differently from a dtype attribute.
struct Element {
  DType dtype;
};

/// A tensor, mesh or distribution that stands inside another with its own tag.
template <class T>
struct Tagged {
  std::string_view tag;
  const T& data;
};

class Speller {
 public:
  explicit Speller(ConstantTexts& texts) : texts_(texts) {
    constexpr std::size_t kUsualSize = 100;
    out_.reserve(kUsualSize);
  }

  std::string spell(Type type) && {
    if (type) {
      std::visit([this](const auto& data) { put_type(data); }, type.storage()->data);
    } else {
      put_bare(kNullTag);
    }
    return std::move(out_);
  }

  std::string spell(Attribute attribute) && {
    if (attribute) {
      const AttributeData& data = attribute.storage()->data;
      const std::string_view tag = kAttributeTags.at(data.index());
      std::visit([&](const auto& value) { put_tagged(tag, value); }, data);
    } else {
      put_bare(kNullTag);
    }
    return std::move(out_);
  }

 private:
  // Building blocks.

  void put_bare(std::string_view tag) { out_.append(R"({"#":")").append(tag).append("\"}"); }

  template <class T>
  void put_tagged(std::string_view tag, const T& data) {
    out_.append(R"({"#":")").append(tag);
    if constexpr (std::is_floating_point_v<T>) {
      if (!std::isfinite(data)) {
        // Paddle writes "NaN", but reads only "NAN".
        const char* infinity = data > 0 ? "INF" : "-INF";
        out_.append(R"(","VD":")").append(std::isnan(data) ? "NAN" : infinity).append("\"}");
        return;
      }
    }
    out_ += R"(","D":)";
    put(data);
    out_ += '}';
  }

  template <class First, class... Rest>
  void put_list(const First& first, const Rest&... rest) {
    out_ += '[';
    put(first);
    ((out_ += ',', put(rest)), ...);
    out_ += ']';
  }

  template <class T>
  void put(const std::vector<T>& items) {
    out_ += '[';
    for (const T& item : items) {
      if (&item != items.data()) out_ += ',';
      put(item);
    }
    out_ += ']';
  }

  template <class T>
  void put(const Tagged<T>& inner) {
    put_tagged(inner.tag, inner.data);
  }

  void put(bool value) { out_ += value ? "true" : "false"; }
  void put(std::signed_integral auto value) { append_integer(out_, value); }
  void put(const std::string& text) { append_string(out_, text); }
  void put(Type type) { out_ += texts_(type); }
  void put(Attribute attribute) { out_ += texts_(attribute); }

  void put(std::floating_point auto value) {
    if (!std::isfinite(value)) {
      refuse("PIR JSON has no spelling for {} in a complex number or a typed scalar", value);
    }
    append_real(out_, value);
  }

  // Types.

  void put_type(ElementType type) { put(Element{type.dtype}); }
  void put_type(StackType type) { put_bare(kStackTags.at(static_cast<std::size_t>(type))); }
  void put_type(const TensorType& type) { put_tagged(kTensorTag, type); }
  void put_type(const SelectedRowsType& type) { put_tagged(kSelectedRowsTag, type.tensor); }
  void put_type(const VectorType& type) { put_tagged(kVectorTag, type.elements); }
  void put_type(const TensorArrayType& type) { put_tagged(kTensorArrayTag, type); }
  void put_type(const SparseCooType& type) { put_tagged(kSparseCooTag, type); }
  void put_type(const SparseCsrType& type) { put_tagged(kSparseCsrTag, type); }
  void put_type(const DistTensorType& type) { put_tagged(kDistTensorTag, type); }

  void put(Element element) {
    const std::optional<std::string_view> tag = element_tag(element.dtype);
    if (!tag) refuse("PIR JSON has no tensors of {}", long_name(element.dtype));
    put_bare(*tag);
  }

  void put(const TensorType& tensor) {
    put_list(Element{tensor.dtype}, tensor.dims, tensor.layout, tensor.lod, tensor.offset);
  }

  void put(const TensorArrayType& array) {
    put_list(Element{array.element.dtype}, array.element.dims, array.element.layout);
  }

  void put(const SparseCooType& coo) {
    put_list(Element{coo.tensor.dtype}, coo.tensor.dims, coo.nonzero_dims, coo.tensor.layout,
             coo.indices, coo.values);
  }

  void put(const SparseCsrType& csr) {
    put_list(Element{csr.tensor.dtype}, csr.tensor.dims, csr.tensor.layout, csr.rows, csr.columns,
             csr.values);
  }

  void put(const DistTensorType& tensor) {
    put_list(Tagged<TensorType>{kTensorTag, tensor.global},
             Tagged<TensorDist>{spelling(AttributeTag::TensorDist), tensor.dist},
             tensor.local_dims);
  }

  // Attributes.

  void put(IndexAttr index) { put(index.value); }
  void put(const TensorName& tensor) { put(tensor.name); }
  void put(const IntArray& array) { put(array.values); }
  void put(DType dtype) { append_string(out_, dtype_word(dtype)); }
  void put(Layout layout) { append_string(out_, layout_word(layout)); }
  void put(const ProcessMesh& mesh) { put_list(mesh.shape, mesh.process_ids, mesh.dim_names); }
  void put(TensorDist::Partial partial) { put_list(partial.mesh_dim, partial.reduction); }
  void put(const TensorDist& dist) {
    put_list(tagged(dist.mesh), dist.dims_mapping, dist.partials);
  }

  template <class Part>
  void put(Complex<Part> value) {
    put_list(value.real, value.imaginary);
  }

  void put(const Place& place) {
    put_list(static_cast<int>(place.kind), place.device, place.custom_name);
  }

  void put(const OpDist& dist) {
    put_list(tagged(dist.mesh), dist.operands, dist.results, dist.chunk_id);
  }

  void put(const Scalar& scalar) {
    const auto [dtype, value] = scalar;
    if (const auto* narrow = value.get_if<Complex<float>>()) {
      put_list(dtype, narrow->real, narrow->imaginary);
    } else if (const auto* wide = value.get_if<Complex<double>>()) {
      put_list(dtype, wide->real, wide->imaginary);
    } else if (dtype == DType::Bool) {
      put_list(dtype, value.as_bool());
    } else if (is_integer(dtype)) {
      put_list(dtype, value.as_int());
    } else {
      put_list(dtype, value.as_double());
    }
  }

  static Tagged<ProcessMesh> tagged(const ProcessMesh& mesh) {
    return {spelling(AttributeTag::Mesh), mesh};
  }

  ConstantTexts& texts_;
  std::string out_;
};

}  // namespace

const std::string& ConstantTexts::learn(Type type) {
  return types_[type] = Speller(*this).spell(type);
}

const std::string& ConstantTexts::learn(Attribute attribute) {
  check_is_loadable(attribute);
  return attributes_[attribute] = Speller(*this).spell(attribute);
}

void ConstantTexts::check_is_loadable(Attribute attribute) {
  const auto* dtype = attribute.get_if<DType>();
  if (dtype && *dtype == DType::F8E5M2) unloadable_.emplace("the dtype attribute float8_e5m2");
  if (attribute.is<Layout>() && version_ == 1) unloadable_.emplace("a layout attribute in 3.0");
  const auto* scalar = attribute.get_if<Scalar>();
  if (scalar && scalar->dtype == DType::F16) unloadable_.emplace("a scalar attribute of float16");
}

}  // namespace pirkit::pir_json
