#include <gmock/gmock.h>

#include "import/legacy/raise/dispatch.h"
#include "import/legacy/rule.h"
#include "pirkit/ops/registry.h"

namespace pirkit::legacy {
namespace {

TEST(LegacyRules, PassTheLint) {
  Context context;
  EXPECT_GT(Prototypes::of(context).all().size(), 1000U);
  for (const std::string& fault : lint_rules(context)) {
    ADD_FAILURE() << fault;
  }
}

TEST(LegacyRules, NameOnlyHooksThatExist) {
  Context context;
  for (const Rule* rule : Rules::of(context).all()) {
    EXPECT_TRUE(rule->hook.empty() || is_hook(rule->hook)) << rule->hook;
  }
}

TEST(LegacyRules, AGradientFallsBackOnItsForwardOp) {
  Context context;
  const Rule& rule = Rules::of(context).reading("matmul_v2_grad").front();
  EXPECT_EQ(rule.attributes.at(0).attribute->name, "trans_x");
  EXPECT_EQ(rule.results.at(0).slots.at(0)->name, "X@GRAD");
}

TEST(LegacyRules, OneOfSeveralIsWrittenBack) {
  Context context;
  const OpDef* reshape = OpRegistry::of(context).find("pd_op.reshape_");
  EXPECT_EQ(Rules::of(context).writing(*reshape)->legacy->name, "reshape2");
}

TEST(LegacyRules, TheLintFindsWhatARuleForgets) {
  Context context;
  OpRegistry::of(context).load("op custom_op.gate(x) -> (out)\n  legacy softshrink", "custom.ops");
  EXPECT_THAT(lint_rules(context),
              testing::Contains("custom_op.gate, legacy softshrink: lambda is neither mapped nor "
                                "ignored"));
}

}  // namespace
}  // namespace pirkit::legacy
