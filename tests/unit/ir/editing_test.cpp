#include <cmath>

#include "fixture.h"
#include "pirkit/ir/clone.h"
#include "pirkit/ir/faults.h"

namespace pirkit {
namespace {

TEST_F(IrTest, EqualTypesAndAttributesAreOnePointer) {
  EXPECT_EQ(type, context.tensor_type(DType::F32, {2}));
  EXPECT_NE(type, context.type(TensorType{DType::F32, {2}, Layout::NHWC}));
  EXPECT_EQ(context.attribute(std::nan("")), context.attribute(std::nan("")));
  EXPECT_NE(context.attribute(0.0), context.attribute(-0.0));
  EXPECT_NE(context.attribute(1), context.attribute(std::int64_t{1}));
}

TEST_F(IrTest, AttributesKeepTheirOrder) {
  Operation& op = add("a");
  for (const char* name : {"z", "y", "x"}) {
    op.set_attr(name, context.attribute(1));
  }
  op.set_attr("z", context.attribute(2));
  EXPECT_TRUE(op.remove_attr("y"));
  EXPECT_THAT(op.attrs().to_vector(), ElementsAre(builder.named("z", context.attribute(2)),
                                                  builder.named("x", context.attribute(1))));
  EXPECT_THAT(error_of([&] { op.attr("y"); }), HasSubstr("\"y\" is missing"));
}

TEST_F(IrTest, ReplacingMovesEveryUse) {
  Value* old = add("a").result();
  Value* fresh = add("b").result();
  const Operation& user = add("c", {old, nullptr, old});
  old->replace_all_uses_with(fresh);
  EXPECT_THAT(user.operands().to_vector(), ElementsAre(fresh, nullptr, fresh));
  EXPECT_FALSE(old->has_uses());
}

TEST_F(IrTest, AUsedOpCannotBeErased) {
  Operation& source = add("a");
  Operation& user = add("b", {source.result()});
  EXPECT_THAT(error_of([&] { source.erase(); }), HasSubstr("still used by b"));
  EXPECT_EQ(names_in(program), "ab");
  user.erase();
  source.erase();
  EXPECT_TRUE(source.is_erased() && body.empty());
  EXPECT_THAT(error_of([&] { add("c", {source.result()}); }), HasSubstr("erased"));
}

TEST_F(IrTest, ClearingABlockNeedsItsResultsUnusedOutside) {
  Value* outer = add("a").result();
  Block& inner = add("r", {}, 1).body();
  Value* first = add_in(inner, "b", {outer}).result();
  add_in(inner, "c", {first});
  Operation& leak = add("d", {first});
  EXPECT_THAT(error_of([&] { inner.clear_ops(); }), HasSubstr("still used by d"));
  EXPECT_EQ(names_in(program), "arbcd");
  leak.erase();
  inner.clear_ops();
  EXPECT_EQ(names_in(program), "ar");
  EXPECT_FALSE(outer->has_uses());
}

TEST_F(IrTest, AnOpCannotMoveIntoItself) {
  Operation& holder = add("r", {}, 1);
  Operation& inner = add_in(holder.body(), "a");
  EXPECT_THAT(error_of([&] { holder.move_before(inner); }), HasSubstr("into itself"));
  inner.move_before(holder);
  EXPECT_EQ(names_in(program), "ar");
}

TEST_F(IrTest, ErasingAnArgumentRenumbersTheRest) {
  body.add_arguments({type, type, type});
  Value* last = body.argument(2);
  add("a", {last});
  body.erase_argument(0);
  EXPECT_EQ(last->index(), 1);
  EXPECT_EQ(body.argument(1), last);
  EXPECT_THAT(error_of([&] { body.erase_argument(1); }), HasSubstr("still used"));
  EXPECT_THAT(error_of([&] { body.clear_arguments(); }), HasSubstr("still used"));
  EXPECT_THAT(error_of([&] { body.erase_argument(2); }), HasSubstr("no argument 2"));
  EXPECT_EQ(body.arguments().size(), 2);
  EXPECT_FALSE(body.argument(0)->is_erased());
}

TEST_F(IrTest, KeywordArgumentsKeepTheirOrderAndRejectBadEdits) {
  Value* z = body.add_keyword_argument("z", type);
  body.add_keyword_argument("m", type);
  Value* a = body.add_keyword_argument("a", type);
  Operation& user = add("u", {a});
  body.erase_keyword_argument("m");
  EXPECT_THAT(error_of([&] { body.add_keyword_argument("z", type); }), HasSubstr("already"));
  EXPECT_THAT(error_of([&] { body.erase_keyword_argument("m"); }), HasSubstr("no keyword"));
  EXPECT_THAT(error_of([&] { body.erase_keyword_argument("a"); }), HasSubstr("still used"));
  EXPECT_THAT(error_of([&] { body.clear_keyword_arguments(); }), HasSubstr("still used"));
  EXPECT_THAT(body.keyword_arguments().to_vector(), ElementsAre(z, a));
  user.erase();
  body.clear_keyword_arguments();
  EXPECT_EQ(body.find_keyword_argument("z"), nullptr);
}

TEST_F(IrTest, WalksSkipStopAndSurviveErasure) {
  add_in(add("r", {}, 1).body(), "a");
  Operation& doomed = add("b");
  add("c");
  EXPECT_EQ(names_in(program, WalkOrder::Post), "arbc");

  std::string seen;
  walk(program, [&](const Operation& op) {
    seen += op.name();
    return op.is("r") ? WalkResult::Skip : WalkResult::Stop;
  });
  EXPECT_EQ(seen, "rb");

  seen.clear();
  walk(program, [&](const Operation& op) {
    seen += op.name();
    if (op.is("a")) doomed.erase();
  });
  EXPECT_EQ(seen, "rac");
}

TEST_F(IrTest, ACloneMapsItsOwnValuesAndKeepsOuterOnes) {
  Value* outer = add("a").result();
  Operation& holder = add("r", {}, 1);
  Value* positional = holder.body().add_argument(type);
  Value* keyword = holder.body().add_keyword_argument("k", type);
  add_in(holder.body(), "b", {outer, positional, keyword});
  EXPECT_THAT(captured_values(holder), ElementsAre(outer));

  ValueMapping mapping;
  const Block& copy = builder.insert(clone(holder, program, mapping)).body();
  EXPECT_THAT(copy.first_op()->operands().to_vector(),
              ElementsAre(outer, copy.argument(0), copy.keyword_argument("k")));

  const auto whole = clone(program);
  EXPECT_EQ(names_in(*whole), "arbrb");
  EXPECT_THAT(find_structural_faults(*whole), IsEmpty());
}

TEST_F(IrTest, TheVerifierGathersEveryScopeFault) {
  Operation& early = add("a", {nullptr});
  Operation& holder = add("r", {}, 1);
  early.set_operand(0, holder.result());
  add("b", {holder.body().add_keyword_argument("k", type)});
  const std::string message = error_of([&] { throw_if_any(find_structural_faults(program)); });
  EXPECT_THAT(message, HasSubstr("a: operand 0 is used before it is defined"));
  EXPECT_THAT(message, HasSubstr("b: operand 0 is defined in a region that does not enclose"));
}

TEST(TensorTest, LargeIntegersAndHalvesSurvive) {
  const std::int64_t large = (std::int64_t{1} << 60) + 1;
  EXPECT_THAT(Tensor::from_ints(DType::I64, {2}, {large}).to_ints(), ElementsAre(large, large));
  EXPECT_THAT(Tensor::from_doubles(DType::F16, {}, {2049.0}).to_doubles(), ElementsAre(2048.0));
  EXPECT_THAT(Tensor::from_doubles(DType::BF16, {}, {259.0}).to_doubles(), ElementsAre(260.0));
  EXPECT_THAT(Tensor::from_doubles(DType::Bool, {2}, {0.5, 0.0}).to_ints(), ElementsAre(1, 0));
}

}  // namespace
}  // namespace pirkit
