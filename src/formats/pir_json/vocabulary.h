#pragma once

// The words of the format, for the reader and the writer alike.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pirkit/ir/attribute.h"

namespace pirkit::pir_json {

inline constexpr std::string_view kNullTag = "NULL";

/// In the order of `AttributeData`.
enum class AttributeTag : std::uint8_t {
  Bool,
  I32,
  I64,
  Index,
  F32,
  F64,
  C64,
  C128,
  String,
  TensorName,
  Array,
  IntArray,
  Type,
  DType,
  Layout,
  Place,
  Scalar,
  Mesh,
  TensorDist,
  OpDist,
};

inline constexpr std::array<std::string_view, std::variant_size_v<AttributeData>> kAttributeTags = {
    "0.a_bool",  "0.a_i32",      "0.a_i64",          "0.a_index",       "0.a_f32",
    "0.a_f64",   "0.a_c64",      "0.a_c128",         "0.a_str",         "0.a_tensorname",
    "0.a_array", "1.a_intarray", "0.a_type",         "1.a_dtype",       "1.a_layout",
    "1.a_place", "1.a_scalar",   "4.a_process_mesh", "4.a_tensor_dist", "4.a_op_dist"};

constexpr std::string_view spelling(AttributeTag tag) {
  return kAttributeTags.at(static_cast<std::size_t>(tag));
}

inline constexpr std::string_view kTensorTag = "0.t_dtensor";
inline constexpr std::string_view kVectorTag = "0.t_vec";
inline constexpr std::string_view kSelectedRowsTag = "1.t_selected_rows";
inline constexpr std::string_view kTensorArrayTag = "1.t_dense_tensor_array";
inline constexpr std::string_view kSparseCooTag = "1.t_sparse_coo_tensor";
inline constexpr std::string_view kSparseCsrTag = "1.t_sparse_csr_tensor";
inline constexpr std::string_view kDistTensorTag = "4.t_dist_dtensor";
/// In the order of `StackType`.
inline constexpr std::array<std::string_view, 3> kStackTags = {"2.t_stack", "2.t_inlet",
                                                               "2.t_outlet"};

/// Nothing for the dtypes that a tensor in this format cannot have.
std::optional<std::string_view> element_tag(DType dtype);
std::optional<DType> dtype_from_element_tag(std::string_view tag);

std::string_view dtype_word(DType dtype);
std::optional<DType> dtype_from_word(std::string_view word);

/// The word that Paddle loads, which is not always the one that it writes.
std::string_view layout_word(Layout layout);
std::optional<Layout> layout_from_word(std::string_view word);

/// "pd_op.relu" is "1.relu". A dialect without a number keeps its name.
std::string op_tag(std::string_view name);
std::string op_name_from_tag(std::string_view tag);

// `builtin.parameter` has a short form, in which its flags are bare numbers in a fixed order.

inline constexpr std::string_view kParameterTag = "p";

struct ParameterFlag {
  std::string_view name;
  bool when_absent;
};

using ParameterFlags = std::array<ParameterFlag, 3>;

/// Under "A", before the name.
inline constexpr ParameterFlags kParameterFlags = {
    {{"is_distributed", false}, {"is_parameter", true}, {"need_clip", false}}};
/// Under "OA".
inline constexpr ParameterFlags kParameterTrainingFlags = {
    {{"persistable", true}, {"stop_gradient", true}, {"trainable", true}}};

}  // namespace pirkit::pir_json
