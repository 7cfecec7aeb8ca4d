// Making ops from Python.

#include "constants.h"
#include "pirkit/ir/clone.h"
#include "pirkit/ir/walk.h"
#include "pirkit/model/transplant.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/ops/registry.h"
#include "pirkit/support/limits.h"
#include "pirkit/text.h"
#include "support/format.h"
#include "tensors.h"

namespace pirkit::python {
namespace {

using namespace nb::literals;

constexpr const char* kMappingOfValues = "mapping is from values to values";

std::size_t height_of(const Operation& op) {
  std::size_t height = 0;
  for (const Region* region : op.regions()) {
    walk(*region, [&](const Operation& inner) {
      height = std::max(height, height_of(inner));
      return WalkResult::Skip;
    });
  }
  return op.num_regions() == 0 ? 0 : height + 1;
}

/// An insertion point: before an op, or at the end of a block.
class Cursor {
 public:
  explicit Cursor(BlockHandle block) : block_(std::move(block)) {}
  explicit Cursor(const OpHandle& op) : block_(op.to(*op->block())), before_(op) {}

  static Cursor after(const OpHandle& op) {
    const std::optional<OpHandle> next = op.to(op->next());
    return next ? Cursor(*next) : Cursor(op.to(*op->block()));
  }

  const BlockHandle& block() const { return block_; }

  /// Runs `build`. If that fails, the ops that it has made are erased.
  OpHandle insert(FunctionRef<Operation&(OpBuilder&)> build) const {
    const Locked<Block> block = block_.edit();
    OpBuilder builder = before_ ? OpBuilder(*before_->read()) : OpBuilder(*block);
    const std::uint32_t first_new = block->program().op_id_limit();
    try {
      Operation& op = build(builder);
      check_nesting(op, builder.block());
      return block_.to(op);
    } catch (...) {
      erase_new_ops(builder.block(), first_new);
      throw;
    }
  }

 private:
  static void erase_new_ops(const Block& block, std::uint32_t first_new) {
    for (Operation* op = block.last_op(); op;) {
      Operation* current = std::exchange(op, op->previous());
      if (current->id() >= first_new) current->erase();
    }
  }

  BlockHandle block_;
  std::optional<OpHandle> before_;
};

std::vector<Type> to_types(Context& context, const std::vector<nb::object>& types) {
  std::vector<Type> converted;
  for (const nb::object& type : types) {
    converted.push_back(to_type(context, type));
  }
  return converted;
}

std::vector<NamedAttribute> to_attributes(Context& context, const nb::dict& attrs,
                                          std::string_view op_name) {
  std::vector<std::pair<std::string, nb::object>> entries;
  if (!nb::try_cast(attrs.items(), entries)) throw nb::type_error("an attribute's name is a str");
  std::vector<NamedAttribute> converted;
  for (const auto& [key, value] : entries) {
    converted.push_back({context.identifier(key), to_attribute(context, value, op_name, key)});
  }
  return converted;
}

OpHandle build_op(const Cursor& self, std::string_view name, const ValueList& operands,
                  const nb::dict& attrs, const std::vector<nb::object>& types) {
  return self.insert([&](OpBuilder& b) -> Operation& {
    std::vector<Setting> settings;
    for (const auto& [key, value] : to_attributes(b.context(), attrs, qualified_name(name))) {
      settings.push_back({key, value});
    }
    const std::vector<Type> result_types = to_types(b.context(), types);
    return b.op(name, admit_all(self.block(), operands), settings, result_types);
  });
}

OpHandle create_op(const Cursor& self, std::string_view name, const ValueList& operands,
                   const nb::dict& attrs, const std::vector<nb::object>& types,
                   std::uint8_t num_regions) {
  return self.insert([&](OpBuilder& b) -> Operation& {
    const std::string full_name = qualified_name(name);
    const std::vector<NamedAttribute> attributes = to_attributes(b.context(), attrs, full_name);
    const std::vector<Type> result_types = to_types(b.context(), types);
    return b.create(full_name, admit_all(self.block(), operands), result_types, attributes,
                    num_regions);
  });
}

OpHandle clone_within(const Cursor& self, const OpHandle& original, const nb::dict& values) {
  std::vector<std::pair<ValueHandle, ValueHandle>> pairs;
  if (!nb::try_cast(values.items(), pairs)) throw nb::type_error(kMappingOfValues);
  return self.insert([&](OpBuilder& b) -> Operation& {
    ValueMapping mapping;
    for (const auto& [from, to] : pairs) {
      mapping.map(&self.block().admit(from), &self.block().admit(to));
    }
    return b.insert(clone(self.block().admit(original), b.program(), mapping));
  });
}

OpHandle clone_across(const Cursor& self, const OpHandle& original, nb::dict values) {
  // Lock in a fixed order, so that two threads that clone in opposite directions do not deadlock.
  Owner* first = self.block().owner().get();
  Owner* second = original.owner().get();
  if (first->model().context() > second->model().context()) std::swap(first, second);
  const Owner::Lock first_lock = first->lock();
  const Owner::Lock second_lock = second->lock();

  // Only the values that it reads are looked up, since `values` grows with each op that is cloned.
  ValueMapping mapping;
  const auto map_operands = [&](const Operation& op) {
    for (Value* operand : op.operands()) {
      const nb::object key = nb::cast(original.to(operand));
      if (!operand || !values.contains(key)) continue;
      if (!nb::isinstance<ValueHandle>(values[key])) throw nb::type_error(kMappingOfValues);
      mapping.map(operand, &self.block().admit(nb::cast<const ValueHandle&>(values[key])));
    }
  };
  const Locked<Operation> op = original.read();
  walk(*op, map_operands);
  OpHandle copy =
      self.insert([&](OpBuilder& b) -> Operation& { return transplant(*op, b, mapping); });
  for (Value* result : op->results()) {
    values[nb::cast(original.to(*result))] = copy.to(*mapping.lookup(result));
  }
  return copy;
}

OpHandle clone_op(const Cursor& self, const OpHandle& original,
                  const std::optional<nb::dict>& values) {
  const nb::dict mapping = values.value_or(nb::dict());
  if (original.owner() == self.block().owner()) return clone_within(self, original, mapping);
  return clone_across(self, original, mapping);
}

/// A small tensor is a literal in the program, and a large one a weight.
OpHandle build_constant(const Cursor& self, const nb::object& array) {
  constexpr std::int64_t kMostLiteralElements = 64;
  const Tensor tensor = to_tensor(array);
  const bool is_plain = tensor.dtype() == DType::F32 || tensor.dtype() == DType::I32 ||
                        tensor.dtype() == DType::I64 || tensor.dtype() == DType::Bool;
  return self.insert([&](OpBuilder& b) -> Operation& {
    const bool is_literal = is_plain && tensor.size() <= kMostLiteralElements;
    return *(is_literal ? b.constant(tensor) : add_weight(b.program(), tensor))->defining_op();
  });
}

OpHandle parse(const Cursor& self, std::string_view text) {
  return self.insert([&](OpBuilder& b) -> Operation& {
    name_values(b.program());
    return parse_op(b, text);
  });
}

}  // namespace

void check_nesting(const Operation& op, const Block& block) {
  std::size_t depth = height_of(op);
  for (const Operation* around = block.parent_op(); around; around = around->parent_op()) {
    ++depth;
  }
  if (depth > limits::kRegionDepth) {
    fail_invalid("regions would nest past the limit of {}", limits::kRegionDepth);
  }
}

void bind_builder(nb::module_& module) {
  nb::class_<Cursor>(module, "Builder")
      .def_static(
          "at_end", [](const BlockHandle& block) { return Cursor(block); }, "block"_a)
      .def_static(
          "before", [](const OpHandle& op) { return Cursor(op); }, "op"_a)
      .def_static("after", &Cursor::after, "op"_a)
      .def("op", build_op, "name"_a, "operands"_a = nb::tuple(), "attrs"_a = nb::dict(),
           "types"_a = nb::tuple())
      .def("create", create_op, "name"_a, "operands"_a = nb::tuple(), "attrs"_a = nb::dict(),
           "types"_a = nb::tuple(), "num_regions"_a = 0)
      .def("clone", clone_op, "op"_a, "mapping"_a = nb::none())
      .def("constant", build_constant, "array"_a)
      .def("parse", parse, "text"_a);
}

}  // namespace pirkit::python
