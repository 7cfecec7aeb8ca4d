#include "formats/pir_json/read_constants.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/pir_json/vocabulary.h"
#include "pirkit/support/limits.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::pir_json {
namespace {

void check_depth(const Node& node, std::size_t depth) {
  if (depth >= limits::kTypeDepth) node.path().fail_too_deep();
}

/// The payload of `node`, which must have this tag.
Node payload_of(const Node& node, std::string_view wanted_tag) {
  const Node tag = node["#"];
  if (tag.string() != wanted_tag) tag.fail_expected(quote(wanted_tag));
  return node["D"];
}

template <class T>
T read_word(const Node& node, std::optional<T> (*look_up)(std::string_view),
            std::string_view wanted) {
  const std::optional<T> known = look_up(node.string());
  if (!known) node.fail_expected(wanted);
  return *known;
}

Layout read_layout(const Node& node) {
  return read_word(node, layout_from_word, "a layout");
}

DType read_dtype(const Node& node) {
  return read_word(node, dtype_from_word, "a dtype");
}

std::string read_string(const Node& node) {
  return std::string(node.string());
}

Ints read_ints(const Node& node) {
  return node.map(&Node::integer);
}

Ints read_dims(const Node& node) {
  if (node.size() > limits::kRank) {
    node.fail(strformat("rank {} is past the limit of {}", node.size(), limits::kRank));
  }
  return read_ints(node);
}

ProcessMesh read_mesh(const Node& data) {
  const auto [shape, process_ids, dim_names] = data.items<3>();
  return {read_ints(shape), read_ints(process_ids), dim_names.map(read_string)};
}

ProcessMesh read_tagged_mesh(const Node& node) {
  return read_mesh(payload_of(node, spelling(AttributeTag::Mesh)));
}

TensorDist read_tensor_dist(const Node& data) {
  const auto read_partial = [](const Node& pair) {
    const auto [mesh_dim, reduction] = pair.items<2>();
    return TensorDist::Partial{mesh_dim.integer(), reduction.integer()};
  };
  const auto [mesh, dims_mapping, partials] = data.items<3>();
  return {read_tagged_mesh(mesh), read_ints(dims_mapping), partials.map(read_partial)};
}

// Types.

TensorType read_tensor_parts(const Node& element, const Node& dims, const Node& layout) {
  const DType dtype = read_word(element["#"], dtype_from_element_tag, "an element type");
  return {dtype, read_dims(dims), read_layout(layout)};
}

TensorType read_tensor(const Node& data) {
  const auto [element, dims, layout, lod, offset] = data.items<5>();
  TensorType tensor = read_tensor_parts(element, dims, layout);
  tensor.lod = lod.map(read_ints);
  tensor.offset = offset.integer();
  return tensor;
}

/// Nothing if `tag` is not that of a type with a payload.
std::optional<TypeData> read_compound_type(Context& context, std::string_view tag, const Node& data,
                                           std::size_t depth) {
  const auto inner = [&](const Node& node) { return read_type(context, node, depth + 1); };
  if (tag == kTensorTag) return read_tensor(data);
  if (tag == kVectorTag) return VectorType{data.map(inner)};
  if (tag == kSelectedRowsTag) return SelectedRowsType{read_tensor(data)};
  if (tag == kTensorArrayTag) {
    const auto [element, dims, layout] = data.items<3>();
    return TensorArrayType{read_tensor_parts(element, dims, layout)};
  }
  if (tag == kSparseCooTag) {
    const auto [element, dims, nonzero_dims, layout, indices, values] = data.items<6>();
    return SparseCooType{read_tensor_parts(element, dims, layout), read_dims(nonzero_dims),
                         inner(indices), inner(values)};
  }
  if (tag == kSparseCsrTag) {
    const auto [element, dims, layout, rows, columns, values] = data.items<6>();
    return SparseCsrType{read_tensor_parts(element, dims, layout), inner(rows), inner(columns),
                         inner(values)};
  }
  if (tag == kDistTensorTag) {
    const auto [global, dist, local_dims] = data.items<3>();
    return DistTensorType{read_tensor(payload_of(global, kTensorTag)),
                          read_tensor_dist(payload_of(dist, spelling(AttributeTag::TensorDist))),
                          read_dims(local_dims)};
  }
  return std::nullopt;
}

std::optional<TypeData> read_bare_type(std::string_view tag) {
  if (const std::optional<DType> dtype = dtype_from_element_tag(tag)) return ElementType{*dtype};
  const auto stack = std::ranges::find(kStackTags, tag);
  if (stack == kStackTags.end()) return std::nullopt;
  return static_cast<StackType>(stack - kStackTags.begin());
}

// Attributes.

/// The loop is unrolled for speed: each comparison is then with a constant.
std::optional<AttributeTag> attribute_tag(std::string_view text) {
#pragma GCC unroll 32
  for (std::size_t i = 0; i < kAttributeTags.size(); ++i) {
    if (kAttributeTags[i] == text) return static_cast<AttributeTag>(i);
  }
  return std::nullopt;
}

template <class Float>
Float read_finite(const Node& data) {
  const auto value = static_cast<Float>(data.real());
  if (std::isinf(value)) data.fail(strformat("{} is out of range for an f32", data.real()));
  return value;
}

template <class Float>
Float read_real(const Node& node) {
  using Limits = std::numeric_limits<Float>;
  const std::optional<Node> special = node.find("VD");
  if (!special) return read_finite<Float>(node["D"]);
  const std::string_view word = special->string();
  // Paddle writes the first, and reads only the second.
  if (word == "NaN" || word == "NAN") return Limits::quiet_NaN();
  if (word == "INF") return Limits::infinity();
  if (word == "-INF") return -Limits::infinity();
  special->fail_expected(R"("NAN", "INF" or "-INF")");
}

template <class Part>
Complex<Part> read_complex(const Node& real, const Node& imaginary) {
  const auto read_part = [](const Node& part) {
    if (!part.is_null()) return read_finite<Part>(part);
    part.fail(
        "this part of a complex number is lost: Paddle writes null for infinity, minus infinity "
        "and NaN alike");
  };
  return {read_part(real), read_part(imaginary)};
}

template <class Part>
Complex<Part> read_complex(const Node& data) {
  const auto [real, imaginary] = data.items<2>();
  return read_complex<Part>(real, imaginary);
}

Place read_place(const Node& data) {
  constexpr std::array<std::int64_t, 8> kKinds = {0, 1, 2, 3, 4, 5, 7, 9};
  const auto [kind, device, custom_name] = data.items<3>();
  if (std::ranges::count(kKinds, kind.integer()) == 0) kind.fail_expected("a kind of place");
  return {static_cast<Place::Kind>(kind.integer()), device.integer_of<std::int32_t>(),
          read_string(custom_name)};
}

Scalar read_scalar(Context& context, const Node& data) {
  if (data.size() == 3) {
    const auto [word, real, imaginary] = data.items<3>();
    const DType dtype = read_dtype(word);
    if (!is_complex(dtype)) word.fail_expected("a complex dtype");
    return {dtype, dtype == DType::C64 ? context.attribute(read_complex<float>(real, imaginary))
                                       : context.attribute(read_complex<double>(real, imaginary))};
  }
  const auto [word, value] = data.items<2>();
  const DType dtype = read_dtype(word);
  if (dtype == DType::Bool) return {dtype, context.attribute(value.boolean())};
  if (dtype == DType::I32) return {dtype, context.attribute(value.integer_of<std::int32_t>())};
  if (is_integer(dtype)) return {dtype, context.attribute(value.integer())};
  if (dtype == DType::F64) return {dtype, context.attribute(value.real())};
  if (!is_float(dtype)) word.fail_expected("the dtype of a real number");
  return {dtype, context.attribute(read_finite<float>(value))};
}

AttributeData read_attribute_data(Context& context, AttributeTag tag, const Node& node,
                                  std::size_t depth) {
  if (tag == AttributeTag::F32) return read_real<float>(node);
  if (tag == AttributeTag::F64) return read_real<double>(node);
  const auto inner = [&](const Node& item) { return read_attribute(context, item, depth + 1); };
  const Node data = node["D"];
  switch (tag) {
    case AttributeTag::Bool: return data.boolean();
    case AttributeTag::I32: return data.integer_of<std::int32_t>();
    case AttributeTag::I64: return data.integer();
    case AttributeTag::Index: return IndexAttr{data.integer()};
    case AttributeTag::C64: return read_complex<float>(data);
    case AttributeTag::C128: return read_complex<double>(data);
    case AttributeTag::String: return read_string(data);
    case AttributeTag::TensorName: return TensorName{read_string(data)};
    case AttributeTag::Array: return data.map(inner);
    case AttributeTag::IntArray: return IntArray{read_ints(data)};
    case AttributeTag::Type: return read_type(context, data, depth + 1);
    case AttributeTag::DType: return read_dtype(data);
    case AttributeTag::Layout: return read_layout(data);
    case AttributeTag::Place: return read_place(data);
    case AttributeTag::Scalar: return read_scalar(context, data);
    case AttributeTag::Mesh: return read_mesh(data);
    case AttributeTag::TensorDist: return read_tensor_dist(data);
    default: {
      const auto [mesh, operands, results, chunk_id] = data.items<4>();
      return OpDist{read_tagged_mesh(mesh), operands.map(inner), results.map(inner),
                    chunk_id.integer()};
    }
  }
}

}  // namespace

Type read_type(Context& context, const Node& node, std::size_t depth) {
  check_depth(node, depth);
  const Node tag = node["#"];
  if (tag.string() == kNullTag) return {};
  const std::optional<Node> data = node.find("D");
  std::optional<TypeData> type =
      data ? read_compound_type(context, tag.string(), *data, depth) : read_bare_type(tag.string());
  if (!type) {
    tag.fail_expected(data ? "the tag of a type" : "the tag of a type that needs no \"D\"");
  }
  return context.type(std::move(*type));
}

Attribute read_attribute(Context& context, const Node& node, std::size_t depth) {
  check_depth(node, depth);
  const Node tag = node["#"];
  const std::optional<AttributeTag> kind = attribute_tag(tag.string());
  if (!kind) {
    if (tag.string() != kNullTag) tag.fail_expected("the tag of an attribute");
    return {};
  }
  return context.attribute(read_attribute_data(context, *kind, node, depth));
}

}  // namespace pirkit::pir_json
