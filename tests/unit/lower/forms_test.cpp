#include <gtest/gtest.h>

#include "convert/legacy/lower/lower.h"
#include "pirkit/ops/registry.h"
#include "pirkit/support/error.h"

namespace pirkit::legacy {
namespace {

TEST(LowerClauses, AllParse) {
  Context context;
  EXPECT_NO_THROW(lint_forms(context));
}

TEST(LowerClauses, AMalformedOneIsReported) {
  Context context;
  OpRegistry::of(context).load("op custom_op.twice(x) -> (out)\n  lite unused y\n", "twice.ops");
  EXPECT_THROW(lint_forms(context), Error);
}

TEST(LowerClauses, TellWhichRuntimesHaveAnOp) {
  Context context;
  const auto has = [&](std::string_view name, Runtime runtime) {
    return has_form(context, *OpRegistry::of(context).find(name), runtime);
  };
  EXPECT_TRUE(has("pd_op.cholesky", Runtime::Paddle));
  EXPECT_FALSE(has("pd_op.cholesky", Runtime::OpenVino));
  EXPECT_TRUE(has("pd_op.pool3d", Runtime::OpenVino));
  EXPECT_FALSE(has("pd_op.pool3d", Runtime::Lite));
  EXPECT_TRUE(has("pd_op.shape64", Runtime::Lite));      // By a rewrite.
  EXPECT_TRUE(has("pd_op.linear_v2", Runtime::Paddle));  // By a decomposition.
}

}  // namespace
}  // namespace pirkit::legacy
