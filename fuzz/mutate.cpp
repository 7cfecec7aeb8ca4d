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
    std::to_array<std::int64_t>({0, 0, 1, 1, -1, -1, 2, -2, 3, 4, -5, 7, 64, Int32::max(),
                                 Int32::min(), Int64::max(), Int64::min()});
constexpr auto kReals = std::to_array<double>(
    {0, 1, -1, 0.5, 2, 1e-30, 1e30, -1e30, Double::infinity(), Double::quiet_NaN()});
constexpr auto kWords =
    std::to_array<std::string_view>({"", "NCHW", "NHWC", "NDHWC", "SAME", "VALID", "max", "avg",
                                     "reflect", "nearest", "add", "LSTM"});
constexpr std::array kDTypes = {DType::Bool, DType::U8,  DType::I32, DType::I64,  DType::F16,
                                DType::F32,  DType::F64, DType::C64, DType::BF16, DType::Undefined};

class Mutator {
 public:
  Mutator(Program& program, unsigned seed) : context_(program.context()), random_(seed) {
    walk(program, [this](Operation& op) { ops_.push_back(&op); });
  }

  void run() {
    if (ops_.empty()) return;
    Operation& op = *pick(ops_);
    switch (below(8)) {
      case 0: return change_name(op);
      case 1: return change_operand(op);
      case 2:
      case 3: return change_result_type(op);
      default: return change_attribute(op);
    }
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  template <class Range>
  auto pick(const Range& options) -> std::ranges::range_value_t<Range> {
    return options[below(options.size())];
  }

  /// Drops an item, repeats one, or changes one.
  template <class Item>
  std::vector<Item> changed(std::vector<Item> items) {
    if (items.empty()) return items;
    const std::size_t choice = below(4);
    Item& item = items[below(items.size())];
    if (choice == 0) items.pop_back();
    if (choice == 1) items.push_back(Item(item));
    if (choice >= 2) item = changed(item);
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

  void change_attribute(Operation& op) {
    if (op.attrs().empty()) return;
    const NamedAttribute attribute = pick(op.attrs());
    op.set_attr(attribute.name, changed(attribute.value));
  }

  void change_result_type(const Operation& op) {
    Value* result = op.num_results() > 0 ? pick(op.results()) : nullptr;
    if (!result || !result->type().is<TensorType>()) return;
    TensorType type = *result->type().dense();
    if (below(3) == 0) {
      type.dtype = pick(kDTypes);
    } else {
      type.dims = changed(type.dims);
    }
    result->set_type(context_.type(std::move(type)));
  }

  void change_operand(Operation& op) {
    const Operation& source = *pick(ops_);
    if (op.num_operands() == 0 || source.num_results() == 0) return;
    op.set_operand(below(op.num_operands()), below(8) == 0 ? nullptr : pick(source.results()));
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

  Context& context_;
  std::minstd_rand random_;
  std::vector<Operation*> ops_;
};

}  // namespace

void mutate(Program& program, unsigned seed) {
  Mutator(program, seed).run();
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
