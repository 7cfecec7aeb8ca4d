// The changes between versions that no clause can state, each upgrade beside its downgrade.

#include <algorithm>
#include <array>

#include "import/pir/history.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::versions {
namespace {

Operation& unchanged(Operation& op) {
  return op;
}

void insert_operands(Operation& op, std::ptrdiff_t index, ValueRange values) {
  std::vector<Value*> operands = op.operands().to_vector();
  operands.insert(operands.begin() + index, values.begin(), values.end());
  op.set_operands(operands);
}

void erase_operands(Operation& op, std::ptrdiff_t index, std::ptrdiff_t count) {
  std::vector<Value*> operands = op.operands().to_vector();
  operands.erase(operands.begin() + index, operands.begin() + index + count);
  op.set_operands(operands);
}

void insert_attribute(Operation& op, std::ptrdiff_t index, std::string_view name, Attribute value) {
  op.remove_attr(name);
  std::vector<NamedAttribute> attrs = op.attrs().to_vector();
  attrs.insert(attrs.begin() + std::min(index, std::ssize(attrs)),
               {op.context().identifier(name), value});
  op.set_attrs(attrs);
}

void rename_attribute(Operation& op, std::string_view from, std::string_view to) {
  if (op.has_attr(to)) return;
  std::vector<NamedAttribute> attrs = op.attrs().to_vector();
  for (NamedAttribute& attr : attrs) {
    if (attr.name == from) attr.name = op.context().identifier(to);
  }
  op.set_attrs(attrs);
}

// instance_norm_grad takes the bias only for the shape of its gradient, which the scale has too.

Operation& add_norm_bias(Operation& op) {
  if (op.num_operands() != 5) return op;
  Value* scale = op.operand(1);
  const bool has_bias = op.num_results() == 3 && op.result(2)->has_uses();
  insert_operands(op, 2, {has_bias ? scale : nullptr});
  return op;
}

Operation& drop_norm_bias(Operation& op) {
  erase_operands(op, 2, 1);
  return op;
}

// nanmedian_grad takes the forward op's result beside its indices.

Operation& add_median(Operation& op) {
  if (op.num_operands() != 3) return op;
  const Operation* forward = defined_by(op.operand(1), "pd_op.nanmedian");
  if (forward) insert_operands(op, 1, {forward->result(0)});
  return op;
}

Operation& drop_median(Operation& op) {
  erase_operands(op, 1, 1);
  return op;
}

// weight_dequantize once stated the type of its result.

Operation& drop_out_dtype(Operation& op) {
  op.remove_attr("out_dtype");
  return op;
}

Operation& add_out_dtype(Operation& op) {
  insert_attribute(op, 1, "out_dtype", op.context().attribute(op.result()->dtype()));
  return op;
}

// eig_grad once needed both gradients.

Operation& fill_in_eig_gradients(Operation& op) {
  OpBuilder builder(op);
  for (const std::size_t forward : {0, 1}) {
    if (op.operand(forward + 2)) continue;
    op.set_operand(forward + 2, builder.value("full_like", {op.operand(forward)}, {{"value", 0}}));
  }
  return op;
}

// flash_attn_v3_varlen gained two operands in version 3, where it also renamed two attributes and
// moved the two longest lengths to the front. In version 4 those became its last operands.

constexpr std::array<std::string_view, 2> kLongestLengths = {"max_seqlen_q", "max_seqlen_k"};
constexpr std::ptrdiff_t kUsedLengthsIndex = 5;

Operation& add_used_lengths(Operation& op) {
  if (op.num_operands() != 9) return op;
  insert_operands(op, kUsedLengthsIndex, {nullptr, nullptr});
  rename_attribute(op, "is_causal", "causal");
  rename_attribute(op, "pack_gqa_", "pack_gqa");
  return op;
}

Operation& drop_used_lengths(Operation& op) {
  if (op.operand(kUsedLengthsIndex) || op.operand(kUsedLengthsIndex + 1)) {
    refuse(R"(it needs operand "seqused_q" or "seqused_k", which came with Paddle 3.2)");
  }
  erase_operands(op, kUsedLengthsIndex, 2);
  rename_attribute(op, "causal", "is_causal");
  rename_attribute(op, "pack_gqa", "pack_gqa_");
  for (const std::string_view name : kLongestLengths) {
    insert_attribute(op, std::ssize(definition(op)->attributes) + 1, name, op.attr(name));
  }
  return op;
}

Operation& longest_lengths_to_operands(Operation& op) {
  OpBuilder builder(op);
  for (const std::string_view name : kLongestLengths) {
    const Attribute length = op.find_attr(name);
    if (!length.is_integral()) return op;
    insert_operands(op, std::ssize(op.operands()), {builder.full(DType::I64, {1}, length)});
    op.remove_attr(name);
  }
  return op;
}

Operation& longest_lengths_to_attributes(Operation& op) {
  const std::vector<Value*> lengths = ValueRange(op.operands().last(2)).to_vector();
  for (const std::ptrdiff_t i : {0, 1}) {
    const std::optional<std::int64_t> length = constant_int(lengths[i]);
    if (!length) refuse("before Paddle 3.3, {} must be a constant", quote(kLongestLengths.at(i)));
    insert_attribute(op, i, kLongestLengths.at(i),
                     coerce(op.context(), op.context().attribute(*length), {AttrKind::I32}));
  }
  erase_operands(op, std::ssize(op.operands()) - 2, 2);
  for (const Value* length : lengths) {
    if (!length->is_erased() && !length->has_uses()) length->defining_op()->erase();
  }
  return op;
}

constexpr Migration kNormBias = {add_norm_bias, drop_norm_bias};
constexpr Migration kMedian = {add_median, drop_median};
constexpr Migration kOutDType = {drop_out_dtype, add_out_dtype};
constexpr Migration kEigGradients = {unchanged, fill_in_eig_gradients};
constexpr Migration kUsedLengths = {add_used_lengths, drop_used_lengths};
constexpr Migration kLongestLengthOperands = {longest_lengths_to_operands,
                                              longest_lengths_to_attributes};

}  // namespace

HookTable<const Migration> migrations() {
  return {
      {"norm_bias", &kNormBias},       {"forward_median", &kMedian},
      {"out_dtype", &kOutDType},       {"eig_gradients", &kEigGradients},
      {"used_lengths", &kUsedLengths}, {"longest_lengths", &kLongestLengthOperands},
  };
}

}  // namespace pirkit::versions
