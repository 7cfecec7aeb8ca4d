#include "support/numbers.h"

#include <gtest/gtest.h>

#include "ir/elements.h"

namespace pirkit {
namespace {

double value_of(int bits) {
  return static_cast<double>(std::bit_cast<Float16>(static_cast<std::uint16_t>(bits)));
}

int bits_of(double value) {
  return std::bit_cast<std::uint16_t>(Float16(value));
}

TEST(Float16, RoundsToTheNearestAndThenToEven) {
  for (int bits = 0; bits < 0x7bff; ++bits) {
    const double middle = (value_of(bits) + value_of(bits + 1)) / 2;
    ASSERT_EQ(bits_of(-value_of(bits)), bits | 0x8000);
    ASSERT_EQ(bits_of(std::nextafter(middle, 0)), bits);
    ASSERT_EQ(bits_of(middle), bits + bits % 2);
    ASSERT_EQ(bits_of(std::nextafter(middle, 1e9)), bits + 1);
  }
}

TEST(Promote, KeepsThePrecisionOfARealBesideAComplexNumber) {
  EXPECT_EQ(promote(DType::F64, DType::C64), DType::C128);
  EXPECT_EQ(promote(DType::C64, DType::F32), DType::C64);
  EXPECT_EQ(promote(DType::I64, DType::C64), DType::C64);
}

TEST(Float16, HasTheRangeOfBinary16) {
  EXPECT_EQ(value_of(1), 0x1p-24);
  EXPECT_EQ(value_of(0x3c00), 1);
  EXPECT_EQ(value_of(bits_of(65519.9)), 65504);
  EXPECT_TRUE(std::isinf(value_of(bits_of(65520))));
  EXPECT_TRUE(std::isnan(value_of(bits_of(std::nan("")))));
}

TEST(ParseNumber, RefusesWhatTheTypeCannotHold) {
  EXPECT_EQ(parse_number<double>("0e999"), 0);
  EXPECT_EQ(parse_number<double>("5e-324"), 0x1p-1074);
  EXPECT_EQ(parse_number<float>("-inf"), -std::numeric_limits<float>::infinity());
  for (const char* text : {"1e39", "1e-50", "1x", ""}) {
    EXPECT_EQ(parse_number<float>(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace pirkit
