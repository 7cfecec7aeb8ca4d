#include "pirkit/ir/dtype.h"

#include <algorithm>
#include <array>

#include "support/format.h"

namespace pirkit {
namespace {

struct Facts {
  DType dtype;
  std::string_view short_name;
  std::string_view long_name;
  std::size_t size;
  std::optional<int> code;
};

// In the order of the enum.
constexpr auto kFacts = std::to_array<Facts>({
    {DType::Undefined, "undefined", "undefined", 0, {}},
    {DType::Bool, "bool", "bool", 1, 0},
    {DType::I8, "i8", "int8", 1, 21},
    {DType::I16, "i16", "int16", 2, 1},
    {DType::I32, "i32", "int32", 4, 2},
    {DType::I64, "i64", "int64", 8, 3},
    {DType::U8, "u8", "uint8", 1, 20},
    {DType::U16, "u16", "uint16", 2, 36},
    {DType::U32, "u32", "uint32", 4, 37},
    {DType::U64, "u64", "uint64", 8, 38},
    {DType::Index, "index", "index", 8, 19},
    {DType::F8E4M3, "f8e4m3fn", "float8_e4m3fn", 1, 32},
    {DType::F8E5M2, "f8e5m2", "float8_e5m2", 1, 33},
    {DType::F16, "f16", "float16", 2, 4},
    {DType::BF16, "bf16", "bfloat16", 2, 22},
    {DType::F32, "f32", "float32", 4, 5},
    {DType::F64, "f64", "float64", 8, 6},
    {DType::C64, "c64", "complex64", 8, 23},
    {DType::C128, "c128", "complex128", 16, 24},
    {DType::String, "pstring", "pstring", 0, 29},
});

const Facts& facts(DType dtype) {
  return kFacts.at(static_cast<std::size_t>(dtype));
}

template <class Field, class Key>
std::optional<DType> find_by(Field Facts::* field, const Key& key) {
  for (const Facts& row : kFacts) {
    if (row.*field == key) return row.dtype;
  }
  return std::nullopt;
}

}  // namespace

std::size_t size_of(DType dtype) {
  return facts(dtype).size;
}

bool holds_all_of(DType wide, DType narrow) {
  const auto is_unsigned = [](DType dtype) { return dtype >= DType::U8 && dtype <= DType::U64; };
  if (wide == narrow || narrow == DType::Bool) return true;
  if (size_of(wide) <= size_of(narrow) || is_complex(wide)) return false;
  if (is_float(narrow)) return is_float(wide);
  return is_integer(narrow) && (is_unsigned(narrow) || !is_unsigned(wide));
}

DType real_part(DType dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == DType::C64 ? DType::F32 : DType::F64;
}

DType promote(DType a, DType b) {
  if (a == b) return a;
  if (is_complex(a) || is_complex(b)) {
    const bool is_wide = real_part(a) == DType::F64 || real_part(b) == DType::F64;
    return is_wide ? DType::C128 : DType::C64;
  }
  if (is_float(a) != is_float(b)) return is_float(a) ? a : b;
  for (const DType wide : {a, b, DType::I16, DType::I32, DType::I64, DType::F32}) {
    if (is_float(wide) == is_float(a) && holds_all_of(wide, a) && holds_all_of(wide, b)) {
      return wide;
    }
  }
  refuse("no dtype holds both {} and {}", long_name(a), long_name(b));
}

std::string_view short_name(DType dtype) {
  return facts(dtype).short_name;
}

std::string_view long_name(DType dtype) {
  return facts(dtype).long_name;
}

std::optional<int> paddle_code(DType dtype) {
  return facts(dtype).code;
}

std::optional<DType> dtype_from_short_name(std::string_view name) {
  return find_by(&Facts::short_name, name);
}

std::optional<DType> dtype_from_long_name(std::string_view name) {
  return find_by(&Facts::long_name, name);
}

std::optional<DType> dtype_from_paddle_code(std::int64_t code) {
  return find_by(&Facts::code, code);
}

}  // namespace pirkit
