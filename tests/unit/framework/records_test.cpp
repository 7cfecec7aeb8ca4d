// Loading users' records: what is checked, and where a fault is blamed.

#include "pirkit/model/records.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "errors.h"
#include "pirkit/model/catalog.h"
#include "pirkit/ops/registry.h"

namespace pirkit {
namespace {

std::string error_in(const std::string& clause) {
  Context context;
  return error_of([&] {
    load_records(context, "op custom_op.gate(x, y) -> (out)\n  " + clause + "\n", "gate.ops");
  });
}

TEST(Records, EveryBuiltinOnePassesTheCheck) {
  Context context;
  for (const OpDef* def : OpRegistry::of(context).all()) {
    EXPECT_EQ(error_of([&] { check_record(context, *def); }), "no error") << def->name.str();
  }
}

TEST(Records, EveryKindOfClauseIsCheckedWhenItLoads) {
  for (const std::string keyword :
       {"shape", "fold", "linear", "effects", "decompose", "legacy", "onnx", "lower", "paddle2",
        "openvino", "lite", "predictor", "added", "traits"}) {
    EXPECT_TRUE(error_in(keyword + " nonsense").starts_with("gate.ops: line 2, column "))
        << error_in(keyword + " nonsense");
  }
}

TEST(Records, AFaultInAFormulaHasItsPlace) {
  EXPECT_EQ(error_in("decompose multiply(x, sigmod(y))"),
            "gate.ops: line 2, column 25: there is no op \"sigmod\"");
  EXPECT_EQ(error_in("decompose sigmoid(x, y)"),
            "gate.ops: line 2, column 13: sigmoid takes 1 operand, and gets 2");
  EXPECT_EQ(error_in("decompose multiply(x)"),
            "gate.ops: line 2, column 13: multiply needs operand \"y\"");
  EXPECT_EQ(error_in("decompose x * z"),
            "gate.ops: line 2, column 17: no hook, operand or attribute is called \"z\"");
  EXPECT_EQ(error_in("decompose x, y"), "gate.ops: line 2, column 16: the op has 1 result");
}

TEST(Records, ACycleOfFormulasIsNamedAndNothingChanges) {
  Context context;
  const auto load = [&] {
    load_records(context, "extend sigmoid\n  decompose silu(x) / x\n", "cycle.ops");
  };
  EXPECT_EQ(error_of(load),
            "cycle.ops: line 2, column 13: the formulas form a cycle: pd_op.sigmoid -> pd_op.silu "
            "-> pd_op.sigmoid");
  EXPECT_TRUE(OpRegistry::of(context).find("pd_op.sigmoid")->find_clause("decompose")->is_builtin);
}

TEST(Records, TellHowEachTargetGetsAnOp) {
  Context context;
  const Catalog catalog = catalog_of(context);
  const auto reach = [&](std::string_view op, std::string_view target) {
    const auto& targets = std::ranges::find(catalog, op, &CatalogEntry::name)->targets;
    return std::ranges::find(targets, target, [](const auto& each) { return each.first; })->second;
  };
  EXPECT_EQ(reach("pd_op.pool3d", "openvino"), Reach::Direct);
  EXPECT_EQ(reach("pd_op.shape64", "lite"), Reach::ThroughOtherOps);
  EXPECT_EQ(reach("pd_op.linear_v2", "paddle-2.6"), Reach::ThroughOtherOps);
  EXPECT_EQ(reach("pd_op.eig", "paddle-2.6"), Reach::Direct);
  EXPECT_EQ(reach("pd_op.eig", "onnx"), Reach::None);
}

}  // namespace
}  // namespace pirkit
