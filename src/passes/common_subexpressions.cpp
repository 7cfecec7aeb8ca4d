#include <algorithm>
#include <array>
#include <memory_resource>
#include <unordered_set>

#include "ops/control_flow.h"
#include "ops/storage.h"
#include "pirkit/passes/passes.h"

namespace pirkit {
namespace {

/// A constant up to this size moves out of its region, so that sibling regions can share it.
constexpr std::int64_t kMostHoistedElements = 4096;

std::size_t mix(std::size_t seed, const void* pointer) {
  const std::uint64_t product = (seed ^ std::hash<const void*>()(pointer)) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 32);
}

/// Paddle moves a tensor to the device that needs it, so one on the host serves everywhere.
bool is_host_or_anywhere(Attribute attribute) {
  const auto* place = attribute.get_if<Place>();
  return place && (place->kind == Place::Kind::Cpu || place->kind == Place::Kind::Undefined);
}

/// Hashes and compares ops by what they compute.
class Equivalence {
 public:
  explicit Equivalence(Context& context)
      : effects_(&Effects::of(context)),
        remarks_{context.identifier("struct_name"), context.identifier("stop_gradient"),
                 context.identifier("persistable"), context.identifier("op_callstack")},
        place_(context.identifier("place")) {}

  std::size_t operator()(const Operation* op) const {
    // The hashes of attributes and of commuting operands are added, so their order does not matter.
    std::size_t hash = op->name().index();
    const bool commutes = is_commutative(*op);
    for (const Value* operand : op->operands()) {
      hash = commutes ? hash + mix(0, operand) : mix(hash, operand);
    }
    for (const NamedAttribute& attr : op->attrs()) {
      if (!is_remark(attr)) hash += mix(attr.name.index(), attr.value.storage());
    }
    return hash;
  }

  bool operator()(const Operation* a, const Operation* b) const {
    return a->name() == b->name() && have_same_operands(*a, *b) && has_attributes_of(*a, *b) &&
           has_attributes_of(*b, *a) &&
           std::ranges::equal(a->results(), b->results(), {}, &Value::type, &Value::type);
  }

 private:
  bool is_commutative(const Operation& op) const {
    return op.num_operands() == 2 && effects_->traits(op).is_commutative;
  }

  bool is_remark(const NamedAttribute& attr) const {
    if (attr.name == place_) return is_host_or_anywhere(attr.value);
    return std::ranges::find(remarks_, attr.name) != remarks_.end();
  }

  bool have_same_operands(const Operation& a, const Operation& b) const {
    return std::ranges::equal(a.operands(), b.operands()) ||
           (is_commutative(a) && std::ranges::is_permutation(a.operands(), b.operands()));
  }

  bool has_attributes_of(const Operation& op, const Operation& other) const {
    return std::ranges::all_of(other.attrs(), [&](const NamedAttribute& attr) {
      return is_remark(attr) || std::ranges::count(op.attrs(), attr) > 0;
    });
  }

  Effects* effects_;
  std::array<Identifier, 4> remarks_;  // Attributes that change nothing that an op computes.
  Identifier place_;
};

bool is_small_constant(const Operation& op) {
  if (op.num_operands() > 0 || op.num_results() != 1) return false;
  const auto* tensor = op.result()->type().get_if<TensorType>();
  if (!tensor || !is_static(tensor->dims)) return false;
  // Not `element_count`, which throws for a huge shape.
  double elements = 1;
  for (const std::int64_t dim : tensor->dims) {
    elements *= static_cast<double>(dim);
  }
  return elements <= kMostHoistedElements;
}

void merge(Operation& op, Operation& earlier) {
  // A constant on the CPU is usually an axis or a size, which is slow to fetch from a device. So
  // the merged constant stays on the CPU.
  const Attribute place = op.num_operands() == 0 ? op.find_attr("place") : Attribute();
  if (place.is<Place>() && place.get_if<Place>()->kind == Place::Kind::Cpu) {
    earlier.set_attr("place", place);
  }
  op.replace_with(earlier.results());
}

class Merger {
 public:
  explicit Merger(Program& program)
      : effects_(Effects::of(program.context())),
        storage_(program),
        visible_(program.body().size(), Equivalence(program.context()),
                 Equivalence(program.context()), &arena_) {}

  void visit(const Block& block) {
    const bool is_nested = block.parent_op() != nullptr;
    std::vector<Operation*> local;
    for (Operation& op : block) {
      for_each_block(op, [this](const Block& inner) { visit(inner); });
      if (!effects_.is_pure(op) || storage_.touches_mutable(op)) continue;
      const auto [earlier, is_first] = visible_.insert(&op);
      if (!is_first) {
        merge(op, **earlier);
      } else if (is_nested && is_small_constant(op)) {
        op.move_before(outermost(op));
      } else if (is_nested) {
        local.push_back(&op);
      }
    }
    for (Operation* op : local) {
      visible_.erase(op);
    }
  }

 private:
  Effects& effects_;
  SharedStorage storage_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_set<Operation*, Equivalence, Equivalence> visible_;
};

}  // namespace

void eliminate_common_subexpressions(Program& program) {
  Merger(program).visit(program.body());
}

}  // namespace pirkit
