#include <gmock/gmock.h>

#include "errors.h"
#include "import/pir/versions.h"
#include "pirkit/diff.h"
#include "pirkit/ops/registry.h"
#include "pirkit/text.h"

namespace pirkit {
namespace {

using testing::HasSubstr;

constexpr std::string_view kOneValue = "pir 1\n%x = test.value() : f32[2,3]\n";

TEST(ParseOp, InsertsTheOpAfterItsConstants) {
  Context context;
  const auto program = parse_program(context, kOneValue);
  Builder builder(program->body());
  const Operation& op = parse_op(builder, "%y = reshape(%x, shape = [-1])");
  EXPECT_EQ(to_text(op), "%y = reshape(%x, %full_int_array_0) : f32[6]");
  EXPECT_EQ(program->body().size(), 3);
  EXPECT_EQ(program->body().last_op(), &op);
}

TEST(ParseOp, LeavesNothingBehindOnAnError) {
  Context context;
  const auto program = parse_program(context, kOneValue);
  Builder builder(program->body());
  EXPECT_THAT(error_of([&] { parse_op(builder, "test.outer(%x) { test.use(%x) test.use(%z) }"); }),
              HasSubstr("line 1, column 40: undefined value %z"));
  EXPECT_EQ(to_text(*program), kOneValue);
  EXPECT_FALSE(program->body().first_op()->has_uses());
}

TEST(Diff, NeedsOneContext) {
  Context first;
  Context second;
  const auto a = parse_program(first, kOneValue);
  const auto b = parse_program(second, kOneValue);
  EXPECT_THAT(error_of([&] { diff(*a, *b); }), HasSubstr("one context"));
}

TEST(Versions, HaveTheirOps) {
  Context context;
  const auto versions_with = [&](std::string_view name) {
    std::string digits;
    for (int version = kOldestPirVersion; version <= kNewestPirVersion; ++version) {
      const OpDef& def = *OpRegistry::of(context).find(name);
      if (version_has_op(context, version, def)) digits += std::to_string(version);
    }
    return digits;
  };
  EXPECT_EQ(versions_with("pd_op.silu"), "1234");
  EXPECT_EQ(versions_with("pd_op.silu_"), "34");
  EXPECT_EQ(versions_with("pd_op.round"), "234");
  EXPECT_EQ(versions_with("pirkit.round_half_away_"), "1");
  EXPECT_EQ(versions_with("pd_op.rms_norm"), "4");
  EXPECT_EQ(versions_with("pd_op.fused_rms_norm_quant"), "1234");
}

}  // namespace
}  // namespace pirkit
