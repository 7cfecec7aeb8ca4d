#include "targets/predictor/merged_ops.h"

#include "ops/storage.h"
#include "passes/isolate_storage.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::predictor {
namespace {

std::uint64_t mixed(std::uint64_t hash, std::uint64_t more) {
  return (hash ^ (hash >> 29) ^ more) * 0x9e3779b97f4a7c15;
}

}  // namespace

Readers::Readers(const Program& program) {
  walk(program, [this](const Operation& op) { add(op); });
}

std::uint64_t Readers::hash_of(const Value* value) const {
  if (!value) return 0;
  return value->defining_op() ? hashes_[value->id()] : value->id();
}

bool Readers::are_several(const Value& value) const {
  const auto found = counts_.find(hash_of(&value));
  return found != counts_.end() && found->second > 1;
}

void Readers::add(const Operation& op) {
  hashes_.resize(op.program().value_id_limit());
  std::uint64_t hash = mixed(op.name().index(), op.num_regions() > 0 ? op.id() : 0);
  for (const Value* operand : op.operands()) {
    hash = mixed(hash, hash_of(operand));
    ++counts_[hash_of(operand)];
  }
  const OpDef* def = definition(op);
  for (const NamedAttribute& attr : op.attrs()) {
    if (!def || def->find_attribute(attr.name)) hash = mixed(hash, attr.value.index());
  }
  for (const Value* result : op.results()) {
    hashes_[result->id()] = mixed(hash, result->index());
  }
}

void keep_lists_in_their_blocks(Program& program) {
  Readers readers(program);
  std::unordered_map<std::uint64_t, const Operation*> last_made;
  const auto has_twin_outside = [&](const Operation& list) {
    const Operation*& twin = last_made[readers.hash_of(list.result())];
    const bool is_elsewhere = twin && twin->parent_op() != list.parent_op();
    if (is_elsewhere && (!twin->parent_op() || twin->parent_op()->contains(list))) return true;
    twin = &list;
    return false;
  };
  walk(program, [&](Operation& op) {
    if (!op.is("builtin.combine") || op.num_operands() == 0) return;
    const Value* first = op.operand(0);
    if (!first || !first->type().is<TensorType>() || is_overwritten(*first)) return;
    while (has_twin_outside(op)) {
      copy_operand(op, 0);
      readers.add(*op.operand(0)->defining_op());
      readers.add(op);
    }
  });
}

void keep_outputs_apart(Program& program) {
  constexpr int kLongestChain = 32;
  const std::vector<Port> outputs = outputs_of(program);
  if (outputs.size() < 2) return;
  const Readers readers(program);
  std::unordered_map<std::size_t, int> counts;
  for (const Port& output : outputs) {
    const Value* value = output.value;
    const int length = value->type().is<TensorType>() ? counts[readers.hash_of(value)]++ : 0;
    if (length > kLongestChain) {
      refuse(
          "more than {} outputs equal {}, and the predictor would lose them; "
          "--no-workarounds keeps them",
          kLongestChain, quote(output.name));
    }
    for (int i = 0; i < length; ++i) {
      copy_operand(*output.op, 0);
    }
  }
}

}  // namespace pirkit::predictor
