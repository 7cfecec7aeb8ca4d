// Each step looks at the form that an op has, and not at the file's version. Paddle's own patches
// miss in-place and gradient ops, so a file that it loaded and saved again can mix the forms.

#include <algorithm>

#include "import/pir/history.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/literal.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"

namespace pirkit {
namespace {

using versions::Change;

/// Puts a gained attribute where the signature has it, since Paddle writes them in that order.
void add_attribute(Operation& op, const OpDef& def, const Change::Gained& gained) {
  std::vector<NamedAttribute> attrs = op.attrs().to_vector();
  const auto position = std::min(gained.attribute - def.attributes.data(), std::ssize(attrs));
  attrs.insert(attrs.begin() + position,
               {op.context().identifier(gained.attribute->name), gained.neutral});
  op.set_attrs(attrs);
}

Operation& apply(Operation& op, const OpDef& def, const Change& change) {
  if (change.migration) return change.migration->upgrade(op);
  for (const Change::Widened& widened : change.widened) {
    const AttrDef& attribute = *widened.attribute;
    const Attribute value = op.find_attr(attribute.name);
    if (!widened.narrow_type.admits(value)) continue;
    op.set_attr(attribute.name, coerce(op.context(), value, attribute.type));
  }
  for (const Change::Gained& gained : change.attributes) {
    if (!op.has_attr(gained.attribute->name)) add_attribute(op, def, gained);
  }
  if (!change.operands.empty() &&
      op.num_operands() + change.operands.size() == def.operands.size()) {
    std::vector<Value*> operands = op.operands().to_vector();
    for (const std::size_t index : change.operands) {
      operands.insert(operands.begin() + static_cast<std::ptrdiff_t>(index), nullptr);
    }
    op.set_operands(operands);
  }
  if (change.results == 0 || op.num_results() + change.results != def.results.size()) return op;
  std::vector<Type> types = types_of(op.results());
  types.resize(def.results.size());
  return versions::with_result_types(op, types);
}

/// In builds before 3.0.0, some mutable attributes were still attributes, as the axis of `mean`.
void make_attributes_operands(Operation& op, const OpDef& def) {
  while (op.num_operands() < def.operands.size()) {
    const ValueDef& missing = def.operands[op.num_operands()];
    const Attribute value = op.find_attr(missing.name);
    if (!missing.mutable_type || !value) return;
    std::vector<Value*> operands = op.operands().to_vector();
    operands.push_back(OpBuilder(op).mutable_constant(value, *missing.mutable_type));
    op.set_operands(operands);
    op.remove_attr(missing.name);
  }
}

bool has_older_meaning(const Operation& op, const versions::Displacement& displaced) {
  if (displaced.only_when) return displaced.only_when->applies(op);
  return op.num_operands() == displaced.other->operands.size();
}

}  // namespace

void adopt_legacy_meanings(Program& program) {
  auto& histories = program.context().extension<versions::Histories>();
  walk(program, [&](Operation& op) {
    const OpDef* def = definition(op);
    if (!def) return;
    const versions::History& history = histories.of(*def);
    const std::optional<versions::Displacement>& displaced = history.displaces;
    if (displaced && displaced->only_when && has_older_meaning(op, *displaced)) {
      op.set_name(displaced->other->name);
    }
  });
}

std::vector<std::string> upgrade(Program& program) {
  auto& histories = program.context().extension<versions::Histories>();
  const int version = program.header().version;
  std::vector<std::string> notes;
  walk(program, [&](Operation& read) {
    const OpDef* def = definition(read);
    if (!def || read.num_regions() > 0) return;
    const std::optional<versions::Displacement>& displaced = histories.of(*def).displaces;
    if (displaced && version < displaced->version && has_older_meaning(read, *displaced)) {
      if (version == kNoPirVersion && notes.empty() &&
          read.num_operands() == def->operands.size()) {
        notes.push_back(strformat("a development build wrote this file; {} is read as in {}",
                                  def->name.str(), release_name(displaced->version - 1)));
      }
      def = displaced->other;
      read.set_name(def->name);
    }
    Operation* op = &read;
    for (const Change& change : histories.of(*def).changes) {
      op = &apply(*op, *def, change);
    }
    make_attributes_operands(*op, *def);
  });
  return notes;
}

}  // namespace pirkit
