#include <gmock/gmock.h>

#include "pirkit/ir/walk.h"
#include "pirkit/ops/shape_analysis.h"
#include "pirkit/ops/verify.h"
#include "pirkit/text.h"
#include "support/format.h"

namespace pirkit {
namespace {

using testing::HasSubstr;

/// Programs here start with an input `%x` of type f32[n,h], a flag `%c` and the scalar `%one`.
struct Analysis : testing::Test {
  void parse(const std::string& ops) {
    program = parse_program(context, R"(pir 1
      %x = data(name = "x", shape = [-1, -1], dtype = float32, place = cpu,
                pirkit.dim_names = ["n", "h"])
      %c = data(name = "c", shape = [], dtype = bool, place = cpu)
      %one = full(shape = [], value = 1, dtype = int64)
    )" + ops);
    verify(*program);
  }

  Value* value(std::string_view name) const {
    Value* found = nullptr;
    walk(*program, [&](const Operation& op) {
      for (Value* result : op.results()) {
        if (result->name() == name) found = result;
      }
    });
    return found;
  }

  std::string shape(std::string_view name) const {
    return to_string(ShapeAnalysis(*program).of(*value(name)));
  }

  Context context;
  std::unique_ptr<Program> program;
};

TEST_F(Analysis, FollowsSizesThroughShapeTensors) {
  parse(R"(%s = shape64(%x)
    %h = slice(%s, starts = [1], ends = [2], axes = [0], infer_flags = [1], decrease_axis = [0])
    %longer = add(%h, %one)
    %parts = builtin.combine(%longer, %one)
    %sizes = stack(%parts)
    %y = empty(%sizes))");
  EXPECT_EQ(shape("sizes"), "i64[2] = [h + 1,1]");
  EXPECT_EQ(shape("y"), "f32[h + 1,1]");
}

TEST_F(Analysis, TakesSizesForEqualOnlyIfTheirNamesAre) {
  parse(R"(%z = data(name = "z", shape = [-1, -1], dtype = float32, place = cpu,
                     pirkit.dim_names = ["n", ""])
    %y = add(%x, %z))");
  EXPECT_EQ(shape("y"), "f32[n,broadcast(h, s2)]");
}

TEST_F(Analysis, JoinsBranchesUnlessTheConditionIsKnown) {
  const std::string branches = R"( : f32[?,?] { cf.yield(%x) } {
      %wide = tile(%x, repeat_times = [1, 2])
      cf.yield(%wide)
    })";
  parse("%y = if(%c)" + branches);
  EXPECT_EQ(shape("y"), "f32[n,s2]");
  parse("%no = less_than(%one, %one) %y = if(%no)" + branches);
  EXPECT_EQ(shape("y"), "f32[n,2 * h]");
}

TEST_F(Analysis, FindsWhatALoopKeeps) {
  parse(R"(%grown, %count, %kept = while(%c, %x, %one, %one) : f32[?,?], i64[], i64[] {
    ^(%a: f32[?,?], %i: i64[], %k: i64[])
      %wide = tile(%a, repeat_times = [1, 2])
      %next = add(%i, %k)
      cf.yield(%c, %wide, %next, %k)
    })");
  EXPECT_EQ(shape("grown"), "f32[n,s3]");
  EXPECT_EQ(shape("count"), "i64[]");
  EXPECT_EQ(shape("kept"), "i64[] = [1]");
}

TEST_F(Analysis, GivesAnUnsetLoopVariableTheShapeFromTheBody) {
  parse(R"(%unset = full(shape = [], value = 0, dtype = float32) : f32[?,?]
    %y = while(%c, %unset) : f32[?,?] {
    ^(%a: f32[?,?])
      cf.yield(%c, %x)
    })");
  EXPECT_EQ(shape("y"), "f32[n,h]");
  EXPECT_TRUE(find_shape_faults(*program).empty());
}

TEST_F(Analysis, SettlesDeeplyNestedLoops) {
  std::string loops = "%r0 = tile(%a1, repeat_times = [1, 2])";
  for (int depth = 1; depth <= 100; ++depth) {
    const std::string first = depth == 100 ? "x" : strformat("a{}", depth + 1);
    loops = strformat("%r{0} = while(%c, %{1}) : f32[?,?] {{ ^(%a{0}: f32[?,?]) {2} ", depth, first,
                      loops) +
            strformat("cf.yield(%c, %r{}) }}", depth - 1);
  }
  parse(loops);
  EXPECT_THAT(shape("r100"), testing::StartsWith("f32[n,s"));
}

TEST_F(Analysis, JoinsAllThatIsWrittenToAnArray) {
  parse(R"(%array = create_array(dtype = float32)
    %filled = array_write_(%array, %x, %one)
    %y = array_read(%array, %one)
    %wide = tile(%y, repeat_times = [1, 2])
    array_write_(%array, %wide, %one))");
  EXPECT_EQ(shape("y"), "f32[n,s2]");
}

TEST_F(Analysis, KnowsNoContentsOfWhatIsOverwritten) {
  parse(R"(%copy = assign(%one)
    %two = increment_(%one, value = 1)
    %small = full(shape = [2], value = 0, dtype = float32)
    %large = full(shape = [3], value = 0, dtype = float32)
    assign_out_(%large, %small)
    %sizes = shape64(%small))");
  EXPECT_EQ(shape("copy"), "i64[]");
  EXPECT_EQ(shape("sizes"), "i64[1]");
}

TEST_F(Analysis, BelievesOnlyTheRankOfAnOpWithoutARule) {
  parse(R"(%y = relu(%x) : f32[2,3]
    %p = test.op(%x) : f32[7]
    %q = test.op(%y) : f32[7])");
  EXPECT_EQ(shape("p"), "f32[s2]");
  EXPECT_EQ(shape("q"), "f32[s3]");
}

TEST_F(Analysis, RecomputesTypesOrNamesTheFirstOpThatFails) {
  parse(R"(%w = full(shape = [4, 5], value = 0, dtype = float32)
    %y = matmul(%x, %w)
    %z = add(%y, %x))");
  value("x")->set_type(context.tensor_type(DType::F32, {2, 3}));
  EXPECT_THAT([&] { recompute_types(*program); },
              testing::ThrowsMessage<Error>(
                  HasSubstr("inner sizes 3 and 4 must be equal: x is f32[2,3], y is f32[4,5]")));
  EXPECT_EQ(to_string(value("y")->type()), "f32[?,5]");

  value("x")->set_type(context.tensor_type(DType::F32, {2, kDynamic}));
  recompute_types(*program);
  EXPECT_EQ(to_string(value("z")->type()), "f32[2,5]");
}

TEST_F(Analysis, ReportsAWrongTypeOnlyWhereItStarts) {
  parse(R"(%y = relu(%x) : f32[?]
    %z = relu(%y) : f32[?])");
  const std::vector<Fault> faults = find_shape_faults(*program);
  ASSERT_EQ(faults.size(), 1);
  EXPECT_EQ(faults[0].cause, "result 0 is declared f32[?], but it is f32[?,?]");
  refine_types(*program);
  EXPECT_TRUE(find_shape_faults(*program).empty());
}

TEST_F(Analysis, FindsNoFaultInABranchThatIsNeverTaken) {
  const std::string branches = R"( {
      %bad = reshape(%one, shape = [2]) : i64[2]
      cf.yield()
    } { cf.yield() })";
  parse("if(%c)" + branches);
  EXPECT_EQ(find_shape_faults(*program).size(), 1);
  parse("%no = less_than(%one, %one) if(%no)" + branches);
  EXPECT_TRUE(find_shape_faults(*program).empty());
}

}  // namespace
}  // namespace pirkit
