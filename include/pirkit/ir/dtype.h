#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pirkit {

/// The type of a tensor's elements.
enum class DType : std::uint8_t {
  Undefined,
  Bool,
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  Index,
  F8E4M3,
  F8E5M2,
  F16,
  BF16,
  F32,
  F64,
  C64,
  C128,
  String,
};

constexpr bool is_integer(DType dtype) {
  return dtype >= DType::I8 && dtype <= DType::Index;
}
constexpr bool is_float(DType dtype) {
  return dtype >= DType::F8E4M3 && dtype <= DType::F64;
}
constexpr bool is_complex(DType dtype) {
  return dtype == DType::C64 || dtype == DType::C128;
}

/// Bytes in one element; 0 where that is not fixed.
std::size_t size_of(DType dtype);

/// Whether a cast keeps every value.
bool holds_all_of(DType wide, DType narrow);

/// The dtype of one part of a complex number. Any other dtype is its own.
DType real_part(DType dtype);

/// The dtype in which values of two dtypes meet. Throws if there is none.
DType promote(DType a, DType b);

/// As types spell it: "f32".
std::string_view short_name(DType dtype);
std::optional<DType> dtype_from_short_name(std::string_view name);

/// As Paddle and NumPy spell it: "float32".
std::string_view long_name(DType dtype);
std::optional<DType> dtype_from_long_name(std::string_view name);

/// The number that stands for it in weights files and in legacy programs.
std::optional<int> paddle_code(DType dtype);
std::optional<DType> dtype_from_paddle_code(std::int64_t code);

}  // namespace pirkit
