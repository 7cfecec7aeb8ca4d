#include "pirkit/ops/dim.h"

#include <array>
#include <limits>
#include <random>

#include <gtest/gtest.h>

#include "unit/shape/evaluate.h"

namespace pirkit {
namespace {

struct Dimensions : testing::Test {
  const Dim n = Dim::symbol(0, "n");
  const Dim h = Dim::symbol(1, "h");
};

TEST_F(Dimensions, HaveOneFormHoweverTheyAreBuilt) {
  EXPECT_EQ((n + 1) * (n - 1), n * n - 1);
  EXPECT_EQ(h * n - n * h, 0);
  EXPECT_EQ(floor_div(n * h * 6, h * 4), floor_div(n * 3, 2));
  EXPECT_EQ(max(n, max(h, n)), max(h, n));
  EXPECT_NE(n, h);
}

TEST_F(Dimensions, StayShortThroughStridedLayers) {
  Dim size = h;
  for (int layer = 0; layer < 5; ++layer) {
    size = floor_div(size + 2 - 3, 2) + 1;
  }
  EXPECT_EQ(to_string(size), "(h + 31) / 32");
  EXPECT_EQ(to_string(size * 4 - n), "-1 * n + 4 * ((h + 31) / 32)");
}

TEST_F(Dimensions, BroadcastWithoutAssumingThatSymbolsAreEqual) {
  EXPECT_EQ(broadcast(n, 1), n);
  EXPECT_EQ(broadcast(n, 5), 5);
  EXPECT_EQ(to_string(broadcast(h, n)), "broadcast(n, h)");
}

TEST_F(Dimensions, BecomeUnknownRatherThanWrongOrLong) {
  EXPECT_FALSE((Dim(std::numeric_limits<std::int64_t>::max()) + 1).is_known());
  EXPECT_FALSE(floor_div(std::numeric_limits<std::int64_t>::min(), -1).is_known());
  EXPECT_FALSE(floor_div(n, 0).is_known());
  Dim power = n + h;
  for (int i = 0; i < 64; ++i) {
    power = power * power;
  }
  EXPECT_FALSE(power.is_known());
  EXPECT_NE(power, power);
}

/// Draws expressions, each with its value as computed from the values of the symbols.
struct Expressions {
  int between(int low, int high) { return std::uniform_int_distribution(low, high)(random); }

  std::pair<Dim, Dim> draw(int depth) {
    if (depth == 0 || between(0, 4) == 0) {
      const int id = between(0, 2);
      const Dim constant = between(-6, 8);
      if (between(0, 1) == 0) return {constant, constant};
      return {Dim::symbol(id), sizes[id]};
    }
    const std::array<Dim (*)(const Dim&, const Dim&), 7> operators =
        {operator+, operator-, operator*, floor_div, ceil_div, max, min};
    const auto apply = operators[between(0, 6)];
    const auto [left, left_value] = draw(depth - 1);
    const auto [right, right_value] = draw(depth - 1);
    const Dim value = apply(left_value, right_value);
    if (!value.is_known()) return {left, left_value};  // A division by zero.
    return {apply(left, right), value};
  }

  std::mt19937 random;
  Ints sizes;
};

TEST(RandomDimensions, AreSimplifiedAndComparedSoundly) {
  Expressions expressions;
  for (int trial = 0; trial < 10000; ++trial) {
    expressions.sizes = {trial % 3, expressions.between(0, 9), expressions.between(0, 99)};
    const auto [a, a_value] = expressions.draw(4);
    const auto [b, b_value] = expressions.draw(2);
    SCOPED_TRACE(to_string({a, b}) + " at " + shape_to_string(expressions.sizes));
    ASSERT_TRUE(!a.is_known() || evaluate(a, expressions.sizes) == a_value);
    ASSERT_TRUE(!surely_at_most(a, b) || surely_at_most(a_value, b_value));
    ASSERT_TRUE(!surely_differ(a, b) || a_value != b_value);
  }
}

}  // namespace
}  // namespace pirkit
