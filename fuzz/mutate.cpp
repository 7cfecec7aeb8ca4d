#include "mutate.h"

#include <array>
#include <limits>
#include <random>

#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"

namespace pirkit::fuzz {
namespace {

using Int64 = std::numeric_limits<std::int64_t>;
using Int32 = std::numeric_limits<std::int32_t>;
using Double = std::numeric_limits<double>;

constexpr auto kIntegers =
    std::to_array<std::int64_t>({0, 0, 1, 1, -1, -1, 2, -2, 3, 4, -5, 7, 64, 1 << 21, Int32::max(),
                                 Int32::min(), Int64::max(), Int64::min()});
constexpr auto kReals = std::to_array<double>(
    {0, 1, -1, 0.5, 2, 1e-30, 1e30, -1e30, Double::infinity(), Double::quiet_NaN()});
constexpr auto kWords =
    std::to_array<std::string_view>({"", "NCHW", "NHWC", "NDHWC", "SAME", "VALID", "max", "avg",
                                     "reflect", "nearest", "add", "LSTM"});
constexpr std::array kDTypes = {DType::Bool, DType::U8,  DType::I32, DType::I64,  DType::F16,
                                DType::F32,  DType::F64, DType::C64, DType::BF16, DType::Undefined};

/// Random choices, which favour the values that code tends to forget.
class Chooser {
 protected:
  Chooser(Context& context, unsigned seed) : context_(context), random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }

  template <class Range>
  auto pick(const Range& options) -> std::ranges::range_value_t<Range> {
    return options[below(options.size())];
  }

  /// Drops an item or all of them, repeats one, or changes one.
  template <class Item>
  std::vector<Item> changed(std::vector<Item> items) {
    if (items.empty()) return items;
    const std::size_t choice = below(8);
    Item& item = items[below(items.size())];
    if (choice == 0) items.pop_back();
    if (choice == 1) items.push_back(Item(item));
    if (choice == 2) items.clear();
    if (choice > 2) item = changed(item);
    return items;
  }

  std::int64_t changed(std::int64_t /*old*/) { return pick(kIntegers); }

  Attribute changed(Attribute old) {
    if (old.is<bool>()) return context_.attribute(!old.as_bool());
    if (old.is<std::int32_t>())
      return context_.attribute(static_cast<std::int32_t>(pick(kIntegers)));
    if (old.is<std::int64_t>()) return context_.attribute(pick(kIntegers));
    if (old.is<float>()) return context_.attribute(static_cast<float>(pick(kReals)));
    if (old.is<double>()) return context_.attribute(pick(kReals));
    if (old.is<std::string>()) return context_.string_attribute(pick(kWords));
    if (old.is<DType>()) return context_.attribute(pick(kDTypes));
    if (old.is<IntArray>()) return context_.attribute(IntArray{changed(old.as_ints())});
    return old.is<ArrayAttr>() ? context_.attribute(changed(old.as_array())) : old;
  }

  Context& context_;

 private:
  std::mt19937 random_;
};

class ProgramMutator : Chooser {
 public:
  ProgramMutator(Program& program, unsigned seed) : Chooser(program.context(), seed) {
    walk(program, [this](Operation& op) { ops_.push_back(&op); });
  }

  void run() {
    if (ops_.empty()) return;
    Operation& op = *pick(ops_);
    switch (below(8)) {
      case 0: return change_name(op);
      case 1:
      case 2: return change_operand(op);
      case 3:
      case 4: return change_result_type(op);
      default: return change_attribute(op);
    }
  }

 private:
  void change_attribute(Operation& op) {
    if (op.attrs().empty()) return;
    NamedAttribute attribute = pick(op.attrs());
    // Nearly every op has these two, and hardly any code reads them.
    for (int tries = 0; tries < 4; ++tries) {
      if (attribute.name.str() != "persistable" && attribute.name.str() != "stop_gradient") break;
      attribute = pick(op.attrs());
    }
    op.set_attr(attribute.name, changed(attribute.value));
  }

  void change_result_type(Operation& op) {
    Value* result = op.num_results() > 0 ? pick(op.results()) : nullptr;
    if (!result) return;
    if (!result->type().is<TensorType>() || below(8) == 0) {
      const Operation& other = *pick(ops_);
      const bool has_none = other.num_results() == 0 || below(4) == 0;
      return result->set_type(has_none ? Type() : pick(other.results())->type());
    }
    TensorType type = *result->type().dense();
    if (below(3) == 0) {
      type.dtype = pick(kDTypes);
    } else {
      type.dims = changed(type.dims);
    }
    // An input has its type twice.
    if (op.is("pd_op.data")) {
      op.set_attr("shape", context_.attribute(IntArray{type.dims}));
      op.set_attr("dtype", context_.attribute(type.dtype));
    }
    result->set_type(context_.type(std::move(type)));
  }

  void change_operand(Operation& op) {
    const Operation& source = *pick(ops_);
    if (op.num_operands() == 0 || source.num_results() == 0) return;
    op.set_operand(below(op.num_operands()), below(3) == 0 ? nullptr : pick(source.results()));
  }

  /// To an op with as many operands and results.
  void change_name(Operation& op) {
    std::vector<const OpDef*> alike = OpRegistry::of(context_).all();
    std::erase_if(alike, [&](const OpDef* def) {
      return !def->find_clause("shape") || def->operands.size() != op.num_operands() ||
             def->results.size() != op.num_results();
    });
    if (alike.empty()) return;
    const OpDef& def = *pick(alike);
    op.set_name(def.name);
    for (const AttrDef& attribute : def.attributes) {
      if (attribute.default_value) op.set_attr(attribute.name, attribute.default_value);
    }
  }

  std::vector<Operation*> ops_;
};

class DescMutator : Chooser {
 public:
  DescMutator(Context& context, legacy::ProgramDesc& desc, unsigned seed)
      : Chooser(context, seed), desc_(desc) {}

  void run() {
    if (desc_.blocks.empty()) return;
    legacy::BlockDesc& block = one_of(desc_.blocks);
    if (block.ops.empty() || block.vars.empty()) return;
    legacy::OpDesc& op = one_of(block.ops);
    switch (below(12)) {
      case 0: return std::swap(op, one_of(block.ops));
      case 1: op.type = pick(block.ops).type; return;
      case 2: return change_slot(op.outputs, block);
      case 3:
      case 4: return change_slot(op.inputs, block);
      case 5:
      case 6:
      case 7: return change_variable(one_of(block.vars));
      default: return change_attribute(op.attrs);
    }
  }

 private:
  template <class Item>
  Item& one_of(std::vector<Item>& items) {
    return items[below(items.size())];
  }

  void change_slot(std::vector<legacy::SlotDesc>& slots, legacy::BlockDesc& block) {
    if (slots.empty()) return;
    std::vector<Identifier>& variables = one_of(slots).variables;
    if (below(2) == 0) variables.clear();
    if (below(3) != 0) variables.push_back(one_of(block.vars).name);
  }

  void change_variable(legacy::VarDesc& variable) {
    using enum legacy::VarKind;
    switch (below(8)) {
      case 0: variable.kind = pick(std::array{Tensor, SelectedRows, TensorArray, Raw}); return;
      case 1: variable.dtype = pick(kDTypes); return;
      case 2: variable.persistable = !variable.persistable; return;
      default: variable.dims = changed(variable.dims);
    }
  }

  void change_attribute(std::vector<legacy::AttrDesc>& attributes) {
    if (attributes.empty()) return;
    legacy::AttrDesc& attribute = one_of(attributes);
    if (below(8) == 0) {
      attribute.name = pick(attributes).name;
    } else {
      attribute.value = changed(attribute.value);
    }
  }

  legacy::ProgramDesc& desc_;
};

}  // namespace

void mutate(Program& program, unsigned seed) {
  ProgramMutator(program, seed).run();
}

void mutate(Context& context, legacy::ProgramDesc& desc, unsigned seed) {
  DescMutator(context, desc, seed).run();
}

void invent_weights(Program& program) {
  constexpr std::int64_t kMostElements = 4096;
  for (const Port& parameter : parameters_of(program)) {
    const Ints& dims = parameter.value->dims();
    if (element_count(dims).value_or(kMostElements) >= kMostElements) continue;
    program.weights().emplace(parameter.name,
                              Tensor::from_doubles(parameter.value->dtype(), dims, {1.5}));
  }
}

}  // namespace pirkit::fuzz
