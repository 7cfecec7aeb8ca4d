// How types and attributes are spelled, in messages and in the text form. Nothing is left out, so
// the text parser gets back what was printed.

#include <cmath>

#include "pirkit/ir/attribute.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

template <class Range, class Spell>
std::string bracketed(const Range& items, Spell spell_item) {
  return '[' + join(items, ", ", spell_item) + ']';
}

std::string spell(const Ints& values) {
  return bracketed(values, [](std::int64_t value) { return std::to_string(value); });
}

/// The shortest digits that read back, and never what reads as an integer.
template <class Float>
std::string spell_real(Float value) {
  if (std::isnan(value)) return "nan";
  const std::string digits = strformat("{}", value);
  return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
}

std::string spell(const ProcessMesh& mesh) {
  return strformat("mesh<{}, {}, {}>", spell(mesh.shape), spell(mesh.process_ids),
                   bracketed(mesh.dim_names, quote));
}

std::string spell(const TensorDist& dist) {
  const auto spell_partial = [](const TensorDist::Partial& partial) {
    return spell(Ints{partial.mesh_dim, partial.reduction});
  };
  return strformat("tensor_dist<{}, {}, {}>", spell(dist.mesh), spell(dist.dims_mapping),
                   bracketed(dist.partials, spell_partial));
}

// Types.

std::string spell(ElementType element) {
  return std::string(short_name(element.dtype));
}

std::string spell(const TensorType& tensor) {
  std::vector<std::string> unusual;
  if (tensor.layout != Layout::NCHW) unusual.emplace_back(layout_name(tensor.layout));
  if (!tensor.lod.empty()) {
    const auto spell_level = [](const Ints& level) { return spell(level); };
    unusual.push_back("lod = " + bracketed(tensor.lod, spell_level));
  }
  if (tensor.offset != 0) unusual.push_back(strformat("offset = {}", tensor.offset));

  const std::string text = std::string(short_name(tensor.dtype)) + shape_to_string(tensor.dims);
  return unusual.empty() ? text : text + '<' + join(unusual, ", ") + '>';
}

std::string spell(const SelectedRowsType& rows) {
  return strformat("rows<{}>", spell(rows.tensor));
}

std::string spell(const TensorArrayType& array) {
  return strformat("array<{}>", spell(array.element));
}

std::string spell(const VectorType& vector) {
  return strformat("vec<{}>", join(vector.elements, ", ", [](Type t) { return to_string(t); }));
}

std::string spell(const SparseCooType& coo) {
  return strformat("coo<{}, {}, {}, {}>", spell(coo.tensor), shape_to_string(coo.nonzero_dims),
                   to_string(coo.indices), to_string(coo.values));
}

std::string spell(const SparseCsrType& csr) {
  return strformat("csr<{}, {}, {}, {}>", spell(csr.tensor), to_string(csr.rows),
                   to_string(csr.columns), to_string(csr.values));
}

std::string spell(const DistTensorType& tensor) {
  return strformat("dist<{}, {}, {}>", spell(tensor.global), spell(tensor.dist),
                   shape_to_string(tensor.local_dims));
}

std::string spell(StackType type) {
  if (type == StackType::Stack) return "stack";
  return type == StackType::Inlet ? "inlet" : "outlet";
}

// Attributes. A bare number is an i32 or an f32.

std::string spell(bool value) {
  return value ? "true" : "false";
}

std::string spell(std::int32_t value) {
  return std::to_string(value);
}

std::string spell(std::int64_t value) {
  return strformat("{}:i64", value);
}

std::string spell(IndexAttr index) {
  return strformat("{}:index", index.value);
}

std::string spell(float value) {
  return spell_real(value);
}

std::string spell(double value) {
  return spell_real(value) + ":f64";
}

template <class Part>
std::string spell(Complex<Part> value) {
  return strformat("c{}<{}, {}>", 8 * sizeof(value), spell_real(value.real),
                   spell_real(value.imaginary));
}

std::string spell(const std::string& text) {
  return quote(text);
}

std::string spell(const TensorName& tensor) {
  return strformat("tensor_name<{}>", quote(tensor.name));
}

std::string spell(const ArrayAttr& elements) {
  return bracketed(elements, [](Attribute element) { return to_string(element); });
}

std::string spell(const IntArray& array) {
  return "ints" + spell(array.values);
}

std::string spell(Type type) {
  return strformat("type<{}>", to_string(type));
}

std::string spell(DType dtype) {
  return std::string(long_name(dtype));
}

std::string spell(Layout layout) {
  return strformat("layout<{}>", layout_name(layout));
}

std::string spell(const Place& place) {
  if (place == Place{Place::Kind::Cpu}) return "cpu";
  if (place == Place{}) return "anywhere";
  return strformat("place<{}, {}, {}>", static_cast<int>(place.kind), place.device,
                   quote(place.custom_name));
}

std::string spell(const Scalar& scalar) {
  return strformat("scalar<{}, {}>", long_name(scalar.dtype), to_string(scalar.value));
}

std::string spell(const OpDist& dist) {
  return strformat("op_dist<{}, {}, {}, {}>", spell(dist.mesh), spell(dist.operands),
                   spell(dist.results), dist.chunk_id);
}

}  // namespace

std::string to_string(Type type) {
  if (!type) return "null";
  return std::visit([](const auto& data) { return spell(data); }, type.storage()->data);
}

std::string to_string(Attribute attribute) {
  if (!attribute) return "null";
  return std::visit([](const auto& data) { return spell(data); }, attribute.storage()->data);
}

}  // namespace pirkit
