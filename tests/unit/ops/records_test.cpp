#include <gmock/gmock.h>

#include "errors.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/verify.h"

namespace pirkit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OpsTest : public testing::Test {
 public:
  Context context;
  OpRegistry& registry = OpRegistry::of(context);
  Program program{context};
  OpBuilder b{program.body()};
  Type type = context.tensor_type(DType::F32, {2, 3});
};

TEST_F(OpsTest, EveryEmbeddedRecordHasASignature) {
  for (const OpDef* def : registry.all()) {
    const bool declares = def->operands.size() + def->attributes.size() + def->results.size() > 0;
    EXPECT_TRUE(declares || !def->has_fixed_values) << def->name.str();
  }
}

TEST_F(OpsTest, AnInPlaceFormSharesItsRecord) {
  const OpDef* in_place = registry.find("pd_op.relu_");
  ASSERT_NE(in_place, nullptr);
  EXPECT_EQ(in_place->functional, registry.find("pd_op.relu"));
  EXPECT_EQ(in_place->overwrites.size(), 1);
  EXPECT_EQ(registry.find("pd_op.conv2d_"), nullptr);
  EXPECT_EQ(registry.find("relu"), nullptr);
}

TEST_F(OpsTest, CustomRecordsAreAddedWholeOrNotAtAll) {
  const auto load = [&](const char* text) {
    return error_of([&] { registry.load(text, "my.ops"); });
  };
  EXPECT_THAT(load("op custom_op.a(x) -> (y)\nop custom_op.b(x; k: int) -> (y)"),
              HasSubstr("my.ops: line 2, column 22: expected one of any, bool"));
  EXPECT_EQ(registry.find("custom_op.a"), nullptr);
  EXPECT_THAT(load("op relu(x) -> (out)"), HasSubstr("has a record already"));
  EXPECT_THAT(load("op custom_op.a\n  infallible"), HasSubstr("expected \"(\", found the end"));

  EXPECT_EQ(load("\xef\xbb\xbf"
                 "op custom_op.a(x, w?;\r\n    k: f32 = 1) -> (y)\r\n"),
            "no error");
  const Operation& op = b.op("custom_op.a", {b.input("x", type)}, {}, {type});
  EXPECT_EQ(op.attr("k"), context.attribute(1.0F));
  EXPECT_EQ(operand(op, "w"), nullptr);
}

TEST_F(OpsTest, TheBuilderFollowsTheSignature) {
  const Operation& op = b.op("scale", {b.input("x", type)}, {{"scale", 2}, {"bias", 0.5}});
  EXPECT_EQ(constant_double(operand(op, "scale")), 2.0);
  EXPECT_EQ(op.attr("bias"), context.attribute(0.5F));
  EXPECT_TRUE(op.attr("bias_after_scale").as_bool());
  EXPECT_EQ(op.result()->type(), type);
  EXPECT_THAT(error_of([&] { b.op("scale", {op.result()}, {{"gain", 1}}); }),
              HasSubstr("has no attribute \"gain\""));
}

TEST_F(OpsTest, AConstantIsExactUntilItIsOverwritten) {
  const std::int64_t large = (std::int64_t{1} << 60) + 1;
  Value* constant = b.full(DType::I64, {1}, large);
  EXPECT_EQ(constant_int(constant), large);
  b.op("increment_", {constant}, {{"value", 1}}, {constant->type()});
  EXPECT_EQ(constant_int(constant), std::nullopt);
}

TEST_F(OpsTest, NamesAreUniqueAndStable) {
  Value* x = b.input("relu_0", type);
  Value* first = b.value("relu", {x});
  Value* second = b.value("relu", {first});
  Value* third = b.value("relu", {second});
  b.output("y", 0, third);
  for (int time = 0; time < 2; ++time) {
    name_values(program);
    const std::vector<std::string_view> names = {x->name(), first->name(), second->name(),
                                                 third->name()};
    EXPECT_THAT(names, ElementsAre("relu_0", "relu_0@1", "relu_1", "y"));
  }
}

TEST_F(OpsTest, TheVerifierGathersFaultsOfSignaturesAndRegions) {
  Value* x = b.input("x", type);
  b.create("pd_op.softmax", {x, x}, {type}, {b.named("axis", context.attribute(1.0))});
  b.create("someone.unknown", {x}, {type});
  const Operation& branch = b.create("pd_op.if", {x}, {type}, {}, 2);
  OpBuilder(branch.body(0)).yield({});
  const Operation& loop = b.create("pd_op.while", {b.scalar(DType::Bool, true), x}, {type}, {}, 1);
  OpBuilder(loop.body()).yield({x, loop.body().add_argument(context.tensor_type(DType::I32, {}))});

  std::vector<std::string> causes;
  for (const Fault& fault : find_faults(program)) {
    causes.push_back(fault.cause);
  }
  EXPECT_THAT(causes, ElementsAre("attribute \"axis\" must be i32, found 1.0:f64",
                                  "has 2 operands, expected 1",
                                  "the condition must be one bool, found f32[2,3]",
                                  "has 0 yielded values for 1 in its results",
                                  "region 1 must be one block that ends in cf.yield",
                                  "initial value 0 is f32[2,3], but i32[] in its arguments",
                                  "result 0 is f32[2,3], but i32[] in its arguments",
                                  "the next condition must be one bool, found f32[2,3]"));
}

}  // namespace
}  // namespace pirkit
