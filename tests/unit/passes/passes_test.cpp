#include <numeric>

#include <gmock/gmock.h>

#include "errors.h"
#include "ops/effects.h"
#include "ops/fold/evaluation.h"
#include "passes/weights/linear_layer.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "pirkit/passes/pipeline.h"
#include "pirkit/passes/rewriter.h"
#include "pirkit/passes/surgery.h"

namespace pirkit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

class PassesTest : public testing::Test {
 public:
  std::vector<std::string_view> op_names() const {
    std::vector<std::string_view> names;
    for (const Operation& op : program.body()) {
      names.push_back(op.short_name());
    }
    return names;
  }

  Value* input(std::string_view name, const Ints& dims) {
    return b.input(name, context.tensor_type(DType::F32, dims));
  }

  /// 0, 1, 2 and so on.
  static Tensor counting(DType dtype, const Ints& dims) {
    Ints values(*element_count(dims));
    std::iota(values.begin(), values.end(), 0);
    return Tensor::from_ints(dtype, dims, values);
  }

  Context context;
  Program program{context};
  OpBuilder b{program.body()};
};

TEST_F(PassesTest, EveryOpWithASeedIsRandomOrStateful) {
  for (const OpDef* def : OpRegistry::of(context).all()) {
    if (!def->find_attribute("seed") || def->name.str().ends_with("_grad")) continue;
    EXPECT_NE(parse_traits(*def).effect, Effect::None) << def->name.str();
  }
}

TEST_F(PassesTest, PatternsSeeTheOpsThatOtherPatternsMake) {
  b.output("y", 0, b.value("abs", {b.value("relu", {input("x", {2})})}));
  const auto abs_to_relu = [](Rewriter& rewriter, Operation& op) -> Replacement {
    if (!rewriter.producer(op.operand(0), "relu")) return {};
    return {rewriter.value("relu", {op.operand(0)})};
  };
  const auto join_relus = [](Rewriter& rewriter, Operation& op) -> Replacement {
    const Operation* inner = rewriter.producer(op.operand(0), "relu");
    if (!inner) return {};
    return {rewriter.value("relu", {inner->operand(0)})};
  };
  EXPECT_EQ(apply_patterns(program, {{"abs", abs_to_relu}, {"relu", join_relus}}), 2);
  EXPECT_THAT(op_names(), ElementsAre("data", "relu", "fetch"));
}

TEST_F(PassesTest, PatternsThatUndoEachOtherAreAnError) {
  b.output("y", 0, b.value("relu", {input("x", {2})}));
  const auto again = [](Rewriter& rewriter, Operation& op) -> Replacement {
    return {rewriter.value("relu", op.operands())};
  };
  EXPECT_THAT(error_of([&] { apply_patterns(program, {{"relu", again}}); }), HasSubstr("settle"));
}

TEST_F(PassesTest, TheVerifierNamesThePassThatBrokeTheProgram) {
  b.output("y", 0, b.value("relu", {input("x", {2})}));
  PassManager passes;
  passes.set_verify_each(true);
  const auto reorder = [](Program& edited) { edited.body().push_back(*edited.body().first_op()); };
  passes.add("dce").add({"reorder", "moves the input to the end", reorder});
  EXPECT_THAT(error_of([&] { passes.run(program); }), HasSubstr("in pass reorder"));
}

TEST_F(PassesTest, OnnxGetsAReshapeTargetWithSeveralZeros) {
  Value* x = input("x", {kDynamic, kDynamic, 6});
  const std::initializer_list<Setting> leading = {{"starts", Ints{0}},
                                                  {"ends", Ints{2}},
                                                  {"axes", Ints{0}},
                                                  {"infer_flags", Ints{1}},
                                                  {"decrease_axis", Ints{}}};
  Value* sizes = b.value("slice", {b.value("shape64", {x})}, leading);
  Value* target = b.value("concat", {b.combine({sizes, b.int_array({2, 3})})});
  const Operation& fetch = b.output("y", 0, b.value("reshape", {x, target}));
  standard_pipeline(RunsIn::Onnx).run(program);
  EXPECT_THAT(op_names(), ElementsAre("data", "full_int_array", "reshape", "fetch"));
  EXPECT_EQ(constant_ints(fetch.operand(0)->defining_op()->operand(1)), (Ints{0, 0, 2, 3}));
}

TEST_F(PassesTest, ALargeWeightIsConvertedAsItIsRead) {
  constexpr std::int64_t kRows = 513;
  constexpr std::int64_t kColumns = 512;
  static_assert(kRows * kColumns > kMostFoldedElements);
  const Tensor stored = counting(DType::I32, {kRows, kColumns});
  int reads = 0;
  const auto read = [&](FunctionRef<void(Bytes)> consume) {
    ++reads;
    consume(stored.bytes());
  };
  Value* weight = b.parameter("w", Tensor::computed(DType::I32, stored.dims(), read));
  Value* real = b.value("cast", {weight}, {{"dtype", DType::F32}});
  Value* turned = b.value("transpose", {real}, {{"perm", Ints{1, 0}}});
  b.output("y", 0, b.value("matmul", {input("x", {1, kColumns}), turned}));
  optimize(program);

  EXPECT_THAT(op_names(), ElementsAre("parameter", "data", "matmul", "fetch"));
  EXPECT_EQ(reads, 0);
  const Ints values = program.weights().at("w.folded").to_ints();
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    ASSERT_EQ(values[i], i % kRows * kColumns + i / kRows);
  }
}

TEST_F(PassesTest, ChannelsAreScaledAcrossPiecesOfAnySize) {
  for (const std::int64_t inner : {1, 7}) {
    const LinearLayer layer{.groups = 2, .outer = 3, .channels = 10, .inner = inner};
    const Tensor whole = counting(DType::F32, {6, 5, inner});
    const auto in_pieces = [&](FunctionRef<void(Bytes)> consume) {
      for (std::size_t at = 0; at < whole.byte_size(); at += 3 * sizeof(float)) {
        consume(whole.bytes().subspan(at, 3 * sizeof(float)));
      }
    };
    const Tensor weight = Tensor::computed(DType::F32, whole.dims(), in_pieces);
    const Ints values = scale_channels(weight, layer, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}).to_ints();
    for (std::int64_t i = 0; i < whole.size(); ++i) {
      ASSERT_EQ(values[i], i * (i / inner / 15 * 5 + i / inner % 5));
    }
  }
}

TEST_F(PassesTest, ACutIsFoundBeforeOpsThatStandInTheWay) {
  Value* x = input("x", {4, 4});
  Value* scores = b.value("relu", {x});
  Value* boxes = b.value("tanh", {x});
  Value* joined = b.value("concat", {b.combine({boxes, x, b.full(DType::F32, {1, 4}, 1)})});
  const Operation& nms = b.op("nms", {joined});
  b.output("kept", 0, nms.result());
  b.output("scores", 1, scores);
  name_values(program);

  EXPECT_THAT(nms_inputs(program).at(0).values, ElementsAre(joined));
  EXPECT_THAT(cut_avoiding(program, {&nms}), Optional(ElementsAre("concat_0", "scores")));
  EXPECT_THAT(cut_avoiding(program, {joined->defining_op()}),
              Optional(ElementsAre("tanh_0", "scores")));
  EXPECT_EQ(cut_avoiding(program, {scores->defining_op(), boxes->defining_op()}), std::nullopt);
}

}  // namespace
}  // namespace pirkit
