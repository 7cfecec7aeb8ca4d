#include "ops/obstacles.h"

#include <optional>

#include <gmock/gmock.h>

#include "pirkit/ops/op_builder.h"
#include "support/format.h"

namespace pirkit {
namespace {

class ObstaclesTest : public testing::Test {
 public:
  /// The kind of the error that gets past `attempt`, if one does.
  std::optional<ErrorKind> escaping(FunctionRef<void()> convert) {
    try {
      obstacles.attempt(*pair->defining_op(), convert);
    } catch (const Error& error) {
      return error.kind();
    }
    return std::nullopt;
  }

  Context context;
  Program program{context};
  OpBuilder b{program.body()};
  Value* pair = b.input("pair", context.tensor_type(DType::F32, {2}));
  Value* triple = b.input("triple", context.tensor_type(DType::F32, {3}));
  Obstacles obstacles;
};

TEST_F(ObstaclesTest, ARefusalIsNoted) {
  EXPECT_EQ(escaping([] { refuse("the target has no such op"); }), std::nullopt);
  EXPECT_FALSE(obstacles.empty());
}

TEST_F(ObstaclesTest, AnInternalErrorIsNoRefusal) {
  EXPECT_EQ(escaping([] { fail_internal("a rule is broken"); }), ErrorKind::Internal);
  EXPECT_TRUE(obstacles.empty());
}

TEST_F(ObstaclesTest, ARewriteThatBuildsAWrongOpIsABug) {
  EXPECT_EQ(escaping([&] { b.value("add", {pair, triple}); }), ErrorKind::Internal);
}

TEST_F(ObstaclesTest, AWrongOpOfTheModelIsTheModelsFault) {
  b.op("add", {pair, triple}, {}, {pair->type()});
  EXPECT_EQ(escaping([&] { b.value("add", {pair, triple}); }), ErrorKind::Invalid);
}

}  // namespace
}  // namespace pirkit
