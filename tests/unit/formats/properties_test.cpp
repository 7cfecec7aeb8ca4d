#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "errors.h"
#include "formats/pir_json/pir_json.h"
#include "pirkit/diff.h"
#include "pirkit/ir/clone.h"
#include "pirkit/ir/walk.h"
#include "pirkit/text.h"
#include "random_program.h"

namespace pirkit {
namespace {

using Kind = Difference::Kind;

/// Each of RapidCheck's seeds draws this many programs.
constexpr int kDraws = 3;

std::string to_json(const Program& program, bool readable = false) {
  std::string json;
  StringSink sink(json);
  pir_json::write(program, sink, readable);
  return json;
}

void for_programs(std::uint64_t seed, FunctionRef<void(RandomProgram&, Program&)> check) {
  Context context;
  RandomProgram random(context, seed);
  for (int i = 0; i < kDraws; ++i) {
    check(random, *random.program());
  }
}

RC_GTEST_PROP(AnyProgram, SurvivesJson, (std::uint64_t seed, bool readable)) {
  for_programs(seed, [&](RandomProgram&, Program& program) {
    const auto back = pir_json::read(program.context(), to_json(program, readable)).program;
    RC_ASSERT(first_mismatch(program, *back) == "");
    RC_ASSERT(to_json(*back) == to_json(program));
    RC_ASSERT(diff(program, *back).empty());
  });
}

RC_GTEST_PROP(AnyProgram, SurvivesText, (std::uint64_t seed)) {
  for_programs(seed, [](RandomProgram&, Program& program) {
    const std::string text = to_text(program);
    RC_LOG(text);
    const auto back = parse_program(program.context(), text);
    RC_ASSERT(first_mismatch(program, *back) == "");
    RC_ASSERT(to_text(*back) == text);
    RC_ASSERT(diff(program, *back).empty());
  });
}

RC_GTEST_PROP(AnyConstant, ParsesFromItsString, (std::uint64_t seed)) {
  Context context;
  RandomProgram random(context, seed);
  const Type type = random.type();
  const Attribute attribute = random.attribute();
  RC_ASSERT(parse_type(context, to_string(type)) == type);
  RC_ASSERT(parse_attribute(context, to_string(attribute)) == attribute);
}

RC_GTEST_PROP(AnyJson, IsRefusedOnceCutOff, (std::uint64_t seed)) {
  for_programs(seed, [](RandomProgram& random, Program& program) {
    const std::string json = to_json(program);
    const std::string_view start =
        std::string_view(json).substr(0, 1 + random.below(json.size() - 1));
    RC_ASSERT(error_of([&] { pir_json::read(program.context(), start); }).find("cut off") !=
              std::string::npos);
  });
}

/// Makes one edit of this kind to `op`, if it allows one.
bool try_edit(RandomProgram& random, Operation& op, Kind kind) {
  Context& context = op.context();
  const bool is_parameter = op.is("builtin.parameter");
  const Type novel_type = context.tensor_type(DType::F32, {12345});
  switch (kind) {
    case Kind::Removed:
      if (op.has_uses()) return false;
      op.erase();
      return true;
    case Kind::Added:
      Builder(op).create(random.one_of({"test.a", "test.new"}), op.operands(), {novel_type});
      return true;
    case Kind::Name:
      if (is_parameter) return false;
      op.set_name("test.renamed");
      return true;
    case Kind::Operand: {
      if (op.num_operands() < 2 || op.operand(0) == op.operand(1)) return false;
      op.set_operand(0, op.operand(1));
      return true;
    }
    case Kind::Attribute:
      op.set_attr(random.one_of({"serial", "new"}), context.attribute(-1));
      return true;
    case Kind::Type:
      if (op.num_results() == 0) return false;
      random.one_of(op.results())->set_type(novel_type);
      return true;
    case Kind::Structure: op.block()->add_keyword_argument("new", novel_type); return true;
    default:
      if (!is_parameter) return false;
      op.program().weights().insert_or_assign(op.attr("parameter_name").as_string(),
                                              Tensor::from_ints(DType::I64, {2}, {12345}));
      return true;
  }
}

RC_GTEST_PROP(Diff, FindsExactlyTheOneEdit, (std::uint64_t seed)) {
  for_programs(seed, [](RandomProgram& random, Program& program) {
    for (const Kind kind : {Kind::Removed, Kind::Added, Kind::Name, Kind::Operand, Kind::Attribute,
                            Kind::Type, Kind::Structure, Kind::Weight}) {
      const auto edited = clone(program);
      std::vector<Operation*> ops;
      walk(*edited, [&](Operation& op) { ops.push_back(&op); });
      Operation* op = random.one_of(ops);
      if (!try_edit(random, *op, kind)) continue;

      const std::vector<Difference> found = diff(program, *edited);
      for (const Difference& difference : found) {
        RC_LOG(difference.description);
      }
      RC_ASSERT(found.size() == 1U);
      RC_ASSERT(found[0].kind == kind);
      const bool edits_op = kind != Kind::Removed && kind != Kind::Added && kind != Kind::Structure;
      RC_ASSERT(!edits_op || found[0].after == op);
    }
  });
}

}  // namespace
}  // namespace pirkit
