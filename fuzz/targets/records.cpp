// Op records, and the clauses that the other layers parse.

#include "pirkit/model/records.h"

#include "harness.h"
#include "ops/record_text.h"
#include "pirkit/decompose.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/ops/registry.h"
#include "targets/torch/translator.h"

namespace pirkit {
namespace {

/// Builds the op, which runs its shape rule, and then uses its formulas and forms.
void use(Context& context, const OpDef& def) {
  Program program(context);
  OpBuilder builder(program.body());
  Value* x = builder.input("x", context.tensor_type(DType::F32, {2, kDynamic}));
  fuzz::succeeds([&] {
    Operation& op = builder.op(def.name, std::vector(def.operands.size(), x));
    ExprBuilder formulas(op);
    decompose(OpView(formulas, op));
  });
  fuzz::succeeds([&] {
    ExprBuilder formulas(program.body());
    torch::Translator::try_out(OpView(formulas, *program.body().last_op()));
  });
}

}  // namespace
}  // namespace pirkit

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace pirkit;
  const std::string_view text = fuzz::as_text(data, size);
  fuzz::succeeds([&] {
    const std::vector<RecordText> records = split_records({"fuzz.ops", text});
    Context context;
    load_records(context, std::string(text), "fuzz.ops");
    OpRegistry& registry = OpRegistry::of(context);
    for (const RecordText& record : records) {
      if (const OpDef* def = registry.find(qualified_name(record.op_name))) use(context, *def);
    }
  });
  return 0;
}
