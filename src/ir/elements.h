#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "pirkit/ir/dtype.h"
#include "support/format.h"

namespace pirkit {

/// IEEE binary16, rounded to nearest even. Not every compiler has such a type.
class Float16 {
 public:
  Float16() = default;
  explicit Float16(double value) {
    const double size = std::abs(value);
    if (size < 0x1p-14) {
      // In the sum, the last bit is worth 2^-24, as in a subnormal half. So the addition rounds
      // correctly, and the low bits of the sum are the result.
      bits_ = static_cast<std::uint16_t>(std::bit_cast<std::uint64_t>(size + 0x1p28));
    } else if (size < kOverflow) {
      const auto wide = std::bit_cast<std::uint64_t>(size);
      const std::uint64_t half_place = (std::uint64_t{1} << (kDroppedBits - 1)) - 1;
      const std::uint64_t rounded = wide + half_place + (wide >> kDroppedBits & 1);
      bits_ = static_cast<std::uint16_t>((rounded >> kDroppedBits) - kBiasDifference);
    } else {
      bits_ = std::isnan(value) ? kQuietNan : kInfinite;
    }
    if (std::signbit(value)) bits_ |= kSign;
  }

  explicit operator double() const {
    const std::uint64_t rest = bits_ & ~kSign;
    double size = std::bit_cast<double>((rest + kBiasDifference) << kDroppedBits);
    if (rest < kSmallestNormal) size = static_cast<double>(rest) * 0x1p-24;
    if (rest == kInfinite) size = std::numeric_limits<double>::infinity();
    if (rest > kInfinite) size = std::numeric_limits<double>::quiet_NaN();
    return (bits_ & kSign) != 0 ? -size : size;
  }

 private:
  static constexpr std::uint16_t kSign = 0x8000;
  static constexpr std::uint16_t kInfinite = 0x7c00;
  static constexpr std::uint16_t kQuietNan = 0x7e00;
  static constexpr std::uint16_t kSmallestNormal = 0x0400;
  static constexpr double kOverflow = 65520;
  // How a half differs from a double: it has fewer fraction bits, and a smaller exponent bias.
  static constexpr int kDroppedBits = 42;
  static constexpr std::uint64_t kBiasDifference = (1023 - 15) << 10;

  std::uint16_t bits_ = 0;
};

/// The upper half of a float, rounded to nearest even.
class BFloat16 {
 public:
  BFloat16() = default;
  explicit BFloat16(double value) {
    constexpr std::uint16_t kQuietNan = 0x7fc0;
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    const std::uint32_t rounded = bits + 0x7fff + (bits >> 16 & 1);
    bits_ = std::isnan(value) ? kQuietNan : static_cast<std::uint16_t>(rounded >> 16);
  }
  explicit operator double() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16); }

 private:
  std::uint16_t bits_ = 0;
};

/// `static_cast` between element types, but defined for every value: a float that no int64 holds
/// saturates, and NaN becomes 0.
template <class To, class From>
To cast_element(From value) {
  if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_integral_v<To> && !std::is_same_v<To, bool>) {
    using Limits = std::numeric_limits<std::int64_t>;
    const auto real = static_cast<double>(value);
    if (std::isnan(real)) return 0;
    if (std::abs(real) < 0x1p63) return static_cast<To>(static_cast<std::int64_t>(real));
    return static_cast<To>(real < 0 ? Limits::min() : Limits::max());
  } else {
    return static_cast<To>(static_cast<double>(value));
  }
}

/// Calls `visit` with a value of the C++ type that stores one element of `dtype`. A bool is stored
/// as a byte, which a file may have set to anything.
template <class Visit>
auto with_element_type(DType dtype, Visit visit) {
  switch (dtype) {
    case DType::Bool:
    case DType::U8: return visit(std::uint8_t{});
    case DType::U16: return visit(std::uint16_t{});
    case DType::U32: return visit(std::uint32_t{});
    case DType::U64: return visit(std::uint64_t{});
    case DType::I8: return visit(std::int8_t{});
    case DType::I16: return visit(std::int16_t{});
    case DType::I32: return visit(std::int32_t{});
    case DType::Index:
    case DType::I64: return visit(std::int64_t{});
    case DType::F16: return visit(Float16{});
    case DType::BF16: return visit(BFloat16{});
    case DType::F32: return visit(float{});
    case DType::F64: return visit(double{});
    default: refuse("pirkit does no arithmetic on {} constants", long_name(dtype));
  }
}

}  // namespace pirkit
