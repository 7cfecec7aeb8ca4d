// What others build on: formulas, patterns, the driver, targets and the pass manager.

#include <gtest/gtest.h>

#include "errors.h"
#include "pirkit/decompose.h"
#include "pirkit/ir/dominance.h"
#include "pirkit/ir/walk.h"
#include "pirkit/model/model.h"
#include "pirkit/model/records.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/verify.h"
#include "pirkit/rewrite/legalize.h"
#include "pirkit/rewrite/pattern.h"

namespace pirkit {
namespace {

class Framework : public testing::Test {
 protected:
  Framework() : program(std::make_unique<Program>(*context)), b(program->body()) {
    x = b.wrap(b.ops().input("x", context->tensor_type(DType::F32, {kDynamic, 3})));
  }

  void output(Expr value) {
    b.ops().output("out" + std::to_string(outputs), outputs, value.value());
    ++outputs;
  }

  /// The ops that compute, in order.
  std::string ops() const {
    std::string names;
    walk(*program, [&](const Operation& op) {
      if (op.num_operands() > 0 && !op.is("pd_op.fetch"))
        names += std::string(op.short_name()) + ' ';
    });
    return names;
  }

  static ConversionRules without(std::string_view lacking) {
    const auto lower = [lacking](const OpView& op) {
      if (op.is(lacking)) refuse("it is lacking");
      return Exprs();
    };
    return {.lower = lower, .fallback = decompose};
  }

  std::shared_ptr<Context> context = std::make_shared<Context>();
  std::unique_ptr<Program> program;
  ExprBuilder b;
  Expr x;
  std::size_t outputs = 0;
};

TEST_F(Framework, WhatIsKnownBecomesAConstant) {
  EXPECT_EQ((dim(x, 1) * 2 + 1).integer(), 7);
  EXPECT_EQ(reduce_sum(b.range(0, dim(x, 1)), {0}).integer(), 3);
  EXPECT_FALSE(dim(x, 0).integer());
  EXPECT_TRUE((x * 1 + 0).is(x));
}

TEST_F(Framework, BranchesAndLoopsVerify) {
  const auto twice = [&] { return Exprs{x * 2}; };
  output(b.branch(dim(x, 0) > 1, twice, [&] { return Exprs{x}; })[0]);
  const Exprs results = b.loop(4, Expr(), {x}, [](Expr, const Exprs& carried) {
    return Trip{.next = {carried[0] + 1}, .stacked = {carried[0]}};
  });
  output(results[1]);
  EXPECT_EQ(results[1].dims(), (Ints{kDynamic, kDynamic, 3}));
  EXPECT_EQ(error_of([&] { verify(*program); }), "no error");
}

TEST_F(Framework, AnOpThatIsRefusedIsDecomposed) {
  output(apply("silu", x));
  legalize(*program, without("silu"), "test");
  EXPECT_EQ(ops(), "sigmoid multiply ");
}

TEST_F(Framework, AnObstacleIsBlamedOnTheOpThatItCameFrom) {
  output(apply("tanh_shrink", x));
  ConversionRules rules = without("tanh_shrink");
  rules.lower = [](const OpView& op) {
    if (op.is("tanh_shrink") || op.is("tanh")) refuse("it is lacking");
    return Exprs();
  };
  Legalizer legalizer(*program);
  legalizer.run(rules);
  ASSERT_EQ(legalizer.refusals().size(), 1);
  EXPECT_EQ(legalizer.refusals()[0].origin->name(), "pd_op.tanh_shrink");
  EXPECT_EQ(legalizer.refusals()[0].reason, "it needs pd_op.tanh, and it is lacking");
}

TEST_F(Framework, ARewriteMayWrapItsOp) {
  output(apply("sin", x));
  const std::vector<Rewrite> wrapping = {[](const OpView& op) {
    return op.is("sin") ? Exprs{-op.remake(-op["x"]).front()} : Exprs();
  }};
  legalize(*program, {.rewrites = [&](const Operation&) { return std::span(wrapping); }}, "test");
  EXPECT_EQ(ops(), "scale sin scale ");
}

TEST_F(Framework, ARegisteredDecompositionTakesThePlaceOfTheRecords) {
  register_decomposition(*context, "relu",
                         [](const OpView& op) { return Exprs{(op["x"] + abs(op["x"])) * 0.5}; });
  output(apply("relu", x));
  legalize(*program, without("relu"), "test");
  EXPECT_EQ(ops(), "abs add scale ");
}

TEST_F(Framework, HooksThatNeverEndAreBlamedOnTheirRecord) {
  register_hook(*context, "again", [](const OpView& op) { return op.remake(); });
  load_records(*context, "extend relu\n  decompose again\n", "mine.ops");
  output(apply("relu", x));
  const std::string error = error_of([&] { legalize(*program, without("relu"), "test"); });
  EXPECT_TRUE(error.starts_with("mine.ops: ")) << error;
  EXPECT_TRUE(error.ends_with("the decompositions form a cycle: pd_op.relu -> pd_op.relu"))
      << error;
}

TEST_F(Framework, APatternMatchesRepeatedNamesInEitherOrder) {
  const Expr gate = apply("sigmoid", x);
  output(gate * x);
  output(gate * abs(x));
  EXPECT_EQ(apply_patterns(*program, {pattern(*context, "multiply(a, sigmoid(a))", "silu(a)")}), 1);
  EXPECT_EQ(ops(), "sigmoid silu abs multiply ");
}

TEST_F(Framework, APatternMindsAttributesAndItsConstraint) {
  output(apply("softmax", x, {{"axis", 0}}));
  output(apply("softmax", x, {{"axis", 1}}));
  const auto is_last = [](const Match& match) { return match.attributes.at("n").as_int() == 1; };
  const RewritePattern by_logarithm =
      pattern(*context, "softmax(a, axis = n)", "exp(log_softmax(a, axis = n))", is_last);
  EXPECT_EQ(apply_patterns(*program, {by_logarithm}), 1);
  EXPECT_EQ(ops(), "softmax log_softmax exp ");
}

TEST_F(Framework, DominanceReachesIntoRegionsAndNotOutOfThem) {
  const Expr before = abs(x);
  Expr inner;
  const Expr after =
      b.branch(dim(x, 0) > 1, [&] { return Exprs{inner = exp(x)}; }, [&] { return Exprs{x}; })[0];
  const Operation& choice = *after.value()->defining_op();
  const Operation& inside = *inner.value()->defining_op();
  EXPECT_TRUE(dominates(*before.value(), inside));
  EXPECT_FALSE(dominates(*inner.value(), *sqrt(after).value()->defining_op()));
  EXPECT_FALSE(dominates(choice, inside));
  EXPECT_FALSE(dominates(choice, choice));
  EXPECT_FALSE(dominates(*after.value(), *before.value()->defining_op()));
}

TEST_F(Framework, APassNeedNotMindPaddlesExecutor) {
  output(exp(x));
  output(exp(x));
  const auto merge = [](Program& each) {
    const std::vector<Port> ports = outputs_of(each);
    ports[1].value->defining_op()->replace_with({ports[0].value});
  };
  std::vector<std::string> seen;
  PassManager passes;
  passes.add({"merge", "", merge}).add("dce");
  passes.set_observer(
      [&](const Pass& pass, const Program&, auto) { seen.push_back(pass.name + ": " + ops()); });
  passes.run(*program);
  EXPECT_EQ(seen, (std::vector<std::string>{"merge: exp ", "dce: exp "}));
  EXPECT_EQ(ops(), "exp assign ");
}

TEST_F(Framework, ARegisteredTargetIsFoundByName) {
  const auto write = [](Program& each, const SaveOptions&, Destination& destination) {
    legalize(each, without("silu"), "write for tiny");
    destination.program().write(std::to_string(each.body().size()));
    return Written();
  };
  register_target(*context, {.name = "tiny", .write = write});
  EXPECT_NE(error_of([&] { register_target(*context, {.name = "onnx", .write = write}); }),
            "no error");
  output(apply("silu", x));
  EXPECT_EQ(Model(context, std::move(program)).to_bytes(Format::Text, {.target = "tiny"}).program,
            "4");
}

}  // namespace
}  // namespace pirkit
