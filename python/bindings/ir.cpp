// Values, ops, blocks and programs.

#include "constants.h"
#include "pirkit/ir/dominance.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/shape_analysis.h"
#include "pirkit/ops/traits.h"
#include "pirkit/ops/verify.h"
#include "pirkit/passes/grad.h"
#include "pirkit/passes/pipeline.h"
#include "pirkit/rewrite/pattern.h"
#include "pirkit/text.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::python {
namespace {

using namespace nb::literals;

/// A list, so that the loop over it may edit the program.
template <class Root>
std::vector<OpHandle> ops_in(const Handle<Root>& root, bool post_order) {
  std::vector<OpHandle> ops;
  const auto collect = [&](Operation& op) { ops.push_back(root.to(op)); };
  walk(*root.read(), collect, post_order ? WalkOrder::Post : WalkOrder::Pre);
  return ops;
}

// Values.

/// A value that an edit has made gets its name when that is first asked for.
std::string_view name_of_value(Value& value) {
  if (value.name().empty()) name_values(value.program());
  return value.name();
}

std::vector<std::pair<OpHandle, std::size_t>> uses_of(const ValueHandle& self) {
  const Locked<Value> value = self.read();
  std::vector<std::pair<OpHandle, std::size_t>> uses;
  for (const Use& use : value->uses()) {
    uses.emplace_back(self.to(use.user()), use.index());
  }
  return uses;
}

void set_name(const ValueHandle& self, std::string_view name) {
  const Locked<Value> value = self.edit();
  value->set_name(value->program().context().identifier(name));
}

void set_type(const ValueHandle& self, nb::handle type) {
  const Locked<Value> value = self.edit();
  value->set_type(to_type(value->program().context(), type));
}

void replace_uses(const ValueHandle& self, const ValueHandle& replacement,
                  const std::optional<OpHandle>& but) {
  const Locked<Value> value = self.edit();
  const Operation* spared = but ? but->address() : nullptr;
  value->replace_uses_if(&self.admit(replacement),
                         [&](const Use& use) { return &use.user() != spared; });
}

nb::str show_value(const ValueHandle& self) {
  if (self.is_erased()) return nb::str("<erased Value>");
  const Locked<Value> value = self.read();
  return to_str(
      strformat("<Value %{}: {}>", printable(name_of_value(*value)), to_string(value->type())));
}

void bind_value(nb::class_<ValueHandle>& value) {
  using Self = const ValueHandle&;
  value.def(
      "dominates",
      [](Self self, const OpHandle& op) { return dominates(*self.read(), self.admit(op)); },
      "op"_a);
  value.def_prop_rw(
           "name", [](Self self) { return to_str(name_of_value(*self.read())); }, set_name)
      .def_prop_rw(
          "type", [](Self self) { return TypeCopy(self->type()); }, set_type)
      .def_prop_ro("op", [](Self self) { return self.to(self->defining_op()); })
      .def_prop_ro("block", [](Self self) { return self.to(self->block()); })
      .def_prop_ro("index", [](Self self) { return self->index(); })
      .def_prop_ro("uses", uses_of)
      .def_prop_ro("is_erased", &ValueHandle::is_erased)
      .def("replace_all_uses_with", replace_uses, "replacement"_a, nb::kw_only(),
           "but"_a = nb::none())
      .def("__repr__", show_value);
}

// Ops.

std::vector<std::vector<BlockHandle>> regions_of(const OpHandle& self) {
  const Locked<Operation> op = self.read();
  std::vector<std::vector<BlockHandle>> regions;
  for (const Region* region : op->regions()) {
    regions.emplace_back();
    for (Block* block : region->blocks()) {
      regions.back().push_back(self.to(*block));
    }
  }
  return regions;
}

nb::dict attributes_of(const OpHandle& self) {
  const Locked<Operation> op = self.read();
  nb::dict attributes;
  for (const auto& [name, value] : op->attrs().to_vector()) {
    attributes[to_str(name)] = to_python(value);
  }
  return attributes;
}

void set_attribute(const OpHandle& self, std::string_view name, nb::handle value) {
  const Locked<Operation> op = self.edit();
  op->set_attr(name, to_attribute(op->context(), value, op->name(), name));
}

void set_operand(const OpHandle& self, std::size_t index, const std::optional<ValueHandle>& value) {
  self.edit()->set_operand(index, value ? &self.admit(*value) : nullptr);
}

template <void (Operation::*Move)(Operation&)>
void move_op(const OpHandle& self, const OpHandle& position) {
  const Locked<Operation> op = self.edit();
  Operation& other = self.admit(position);
  check_nesting(*op, *other.block());
  ((*op).*Move)(other);
}

nb::str show_op(const OpHandle& self) {
  return to_str(self.is_erased() ? "<erased Operation>" : '<' + describe(*self.read()) + '>');
}

std::vector<std::string_view> traits_of(const OpHandle& self) {
  const OpDef* def = definition(*self.read());
  return def ? def->traits : std::vector<std::string_view>();
}

std::string_view effect_name(const OpHandle& self) {
  // In the order of the enum.
  constexpr auto kNames = std::to_array<std::string_view>({"none", "random", "stateful"});
  return kNames.at(static_cast<std::size_t>(effect_of(*self.read())));
}

void bind_op(nb::class_<OpHandle>& op) {
  using Self = const OpHandle&;
  op.def_prop_ro("traits", traits_of)
      .def_prop_ro("effect", effect_name)
      .def(
          "dominates",
          [](Self self, Self other) { return dominates(*self.read(), self.admit(other)); },
          "other"_a);
  const auto set_operands = [](Self self, const ValueList& values) {
    self.edit()->set_operands(admit_all(self, values));
  };
  const auto replace_with = [](Self self, const ValueList& values) {
    self.edit()->replace_with(admit_all(self, values));
  };
  const auto attribute_view = [](Self self) {
    return nb::module_::import_("pirkit._views").attr("Attributes")(self);
  };
  op.def_prop_ro("name", [](Self self) { return to_str(self->name()); })
      .def_prop_rw(
          "operands", [](Self self) { return handles_to(self, self->operands()); }, set_operands)
      .def_prop_ro("results", [](Self self) { return handles_to(self, self->results()); })
      .def_prop_ro("result", [](Self self) { return self.to(self->result()); })
      .def_prop_ro("attrs", attribute_view)
      .def_prop_ro("num_regions", [](Self self) { return self->num_regions(); })
      .def_prop_ro("regions", regions_of)
      .def_prop_ro("block", [](Self self) { return self.to(self->block()); })
      .def_prop_ro("location", [](Self self) { return to_string(self->location()); })
      .def_prop_ro("is_erased", &OpHandle::is_erased)
      .def(
          "operand",
          [](Self self, std::string_view name) { return self.to(operand(*self.read(), name)); },
          "name"_a)
      .def("set_operand", set_operand, "index"_a, "value"_a.none())
      .def("walk", ops_in<Operation>, nb::kw_only(), "post_order"_a = false)
      .def("move_before", move_op<&Operation::move_before>, "other"_a)
      .def("move_after", move_op<&Operation::move_after>, "other"_a)
      .def("replace_with", replace_with, "values"_a)
      .def("erase", [](Self self) { self.edit()->erase(); })
      .def("_attributes", attributes_of)
      .def("_set_attribute", set_attribute, "name"_a, "value"_a.none())
      .def("_remove_attribute",
           [](Self self, std::string_view name) { return self.edit()->remove_attr(name); })
      .def("__str__", [](Self self) { return to_str(to_text(*self.read())); })
      .def("__repr__", show_op);
}

// Blocks.

std::vector<OpHandle> ops_of(const BlockHandle& self) {
  const Locked<Block> block = self.read();
  std::vector<OpHandle> ops;
  for (Operation& op : *block) {
    ops.push_back(self.to(op));
  }
  return ops;
}

nb::dict keyword_arguments_of(const BlockHandle& self) {
  const Locked<Block> block = self.read();
  nb::dict arguments;
  for (Value* argument : block->keyword_arguments().to_vector()) {
    arguments[to_str(argument->keyword())] = self.to(*argument);
  }
  return arguments;
}

ValueHandle add_argument(const BlockHandle& self, nb::handle type) {
  const Locked<Block> block = self.edit();
  return self.to(*block->add_argument(to_type(block->program().context(), type)));
}

ValueHandle add_keyword_argument(const BlockHandle& self, std::string_view key, nb::handle type) {
  const Locked<Block> block = self.edit();
  return self.to(*block->add_keyword_argument(key, to_type(block->program().context(), type)));
}

void bind_block(nb::class_<BlockHandle>& block) {
  using Self = const BlockHandle&;
  block.def_prop_ro("ops", ops_of)
      .def_prop_ro("parent_op", [](Self self) { return self.to(self->parent_op()); })
      .def_prop_ro("args", [](Self self) { return handles_to(self, self->arguments()); })
      .def_prop_ro("kwargs", keyword_arguments_of)
      .def("walk", ops_in<Block>, nb::kw_only(), "post_order"_a = false)
      .def("add_arg", add_argument, "type"_a)
      .def(
          "erase_arg", [](Self self, std::size_t index) { self.edit()->erase_argument(index); },
          "index"_a)
      .def("clear_args", [](Self self) { self.edit()->clear_arguments(); })
      .def("add_kwarg", add_keyword_argument, "key"_a, "type"_a)
      .def(
          "erase_kwarg",
          [](Self self, std::string_view key) { self.edit()->erase_keyword_argument(key); },
          "key"_a)
      .def("clear_kwargs", [](Self self) { self.edit()->clear_keyword_arguments(); })
      .def("clear_ops", [](Self self) { self.edit()->clear_ops(); });
}

// Programs.

/// Passes take only verified programs, and Python may have left this one in any state.
void transform(const ProgramHandle& self, FunctionRef<void(Program&)> pass) {
  const Locked<Program> program = self.edit();
  const nb::gil_scoped_release release;
  verify(*program);
  pass(*program);
}

ValueList differentiate(const ProgramHandle& self, const ValueList& of,
                        const ValueList& with_respect_to, const ValueList& weights) {
  const Locked<Program> program = self.edit();
  verify(*program);
  return handles_to(self, grad(*program, admit_all(self, of), admit_all(self, with_respect_to),
                               admit_all(self, weights)));
}

ValueHandle find_value(const ProgramHandle& self, std::string_view name) {
  const Locked<Program> program = self.read();
  name_values(*program);
  Value* found = nullptr;
  std::vector<std::string_view> others;
  walk(*program, [&](const Operation& op) {
    for (Value* result : op.results()) {
      if (result->name() == name) found = result;
      others.push_back(result->name());
    }
  });
  if (!found) fail_invalid("there is no value {}{}", quote(name), suggest(name, others));
  return self.to(*found);
}

/// It keeps the GIL, since `where` is a Python function.
std::size_t apply_pattern(const ProgramHandle& self, std::string source, std::string result,
                          const nb::object& where) {
  const Locked<Program> program = self.edit();
  verify(*program);
  const auto holds = [&](const Match& match) {
    nb::dict names;
    for (const auto& [name, value] : match.values) {
      names[to_str(name)] = self.to(value);
    }
    for (const auto& [name, attribute] : match.attributes) {
      names[to_str(name)] = to_python(attribute);
    }
    return where.is_none() || static_cast<bool>(nb::bool_(where(names)));
  };
  return apply_patterns(*program,
                        {pattern(program->context(), std::move(source), std::move(result), holds)});
}

void bind_program(nb::class_<ProgramHandle>& program) {
  using Self = const ProgramHandle&;
  const auto run_pass = [](Self self, const std::string& name) {
    transform(self, [&](Program& target) { run_passes(target, {name}); });
  };
  program.def_prop_ro("body", [](Self self) { return self.to(self->body()); })
      .def("walk", ops_in<Program>, nb::kw_only(), "post_order"_a = false)
      .def("value", find_value, "name"_a)
      .def("verify", [](Self self) { verify(*self.read()); })
      .def("infer_types",
           [](Self self) { transform(self, [](Program& p) { recompute_types(p); }); })
      .def("_optimize", [](Self self) { transform(self, [](Program& p) { optimize(p); }); })
      .def("_grad", differentiate)
      .def("_run_pass", run_pass)
      .def("_apply_pattern", apply_pattern, "source"_a, "result"_a, "where"_a.none())
      .def("_isolate_storage",
           [](Self self) { transform(self, [](Program& p) { isolate_storage(p); }); })
      .def("__str__", [](Self self) { return to_str(to_text(*self.read())); });
}

}  // namespace

void bind_ir(nb::module_& module) {
  auto value = handle_class<Value>(module, "Value");
  auto op = handle_class<Operation>(module, "Operation");
  auto block = handle_class<Block>(module, "Block");
  auto program = handle_class<Program>(module, "Program");
  bind_value(value);
  bind_op(op);
  bind_block(block);
  bind_program(program);
}

}  // namespace pirkit::python
