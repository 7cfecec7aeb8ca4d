#include "pirkit/model/transplant.h"

#include "import/pir/history.h"
#include "pirkit/ir/walk.h"
#include "pirkit/text.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// Types and attributes belong to a context, so they are copied through their text form.
class Transplanter {
 public:
  Transplanter(Program& destination, ValueMapping& mapping)
      : destination_(destination), context_(destination.context()), mapping_(mapping) {}

  Operation& copy(const Operation& op) {
    check_keeps_its_meaning(op);
    std::vector<Value*> operands;
    for (Value* operand : op.operands()) {
      if (operand && !mapping_.contains(operand)) {
        fail_invalid("cannot clone {}: the mapping has no value of this program for operand {}",
                     describe(op), operands.size());
      }
      operands.push_back(mapping_.lookup(operand));
    }
    std::vector<Type> types;
    for (const Value* result : op.results()) {
      types.push_back(type_for(*result));
    }
    std::vector<NamedAttribute> attrs;
    for (const auto& [name, value] : op.attrs()) {
      attrs.push_back({context_.identifier(name), parse_attribute(context_, to_string(value))});
    }
    Operation& made = destination_.create_op(context_.identifier(op.name()), operands, types, attrs,
                                             op.num_regions());
    try {
      for (std::size_t i = 0; i < op.num_regions(); ++i) {
        for (const Block* block : op.region(i).blocks()) {
          copy_contents(*block, made.region(i).add_block());
        }
      }
    } catch (const Error&) {
      made.erase();
      throw;
    }
    if (op.is("builtin.parameter")) bring_weight(op, made);
    for (const Value* result : op.results()) {
      mapping_.map(result, made.result(result->index()));
    }
    return made;
  }

  Weights& weights() { return weights_; }

 private:
  Type type_for(const Value& value) const {
    return value.type() ? parse_type(context_, to_string(value.type())) : Type();
  }

  void check_keeps_its_meaning(const Operation& op) const {
    const versions::History& history = versions::history_of(op);
    const auto is_older = [&](const Program& program) {
      return program.header().version < history.diverges_at;
    };
    if (!history.bridge || is_older(op.program()) == is_older(destination_)) return;
    fail_invalid(
        "cannot clone {}: the two programs are of releases that compute it differently; convert "
        "both for one target first",
        describe(op));
  }

  void copy_contents(const Block& block, Block& made) {
    for (const Value* argument : block.arguments()) {
      mapping_.map(argument, made.add_argument(type_for(*argument)));
    }
    for (const Value* argument : block.keyword_arguments()) {
      mapping_.map(argument, made.add_keyword_argument(context_.identifier(argument->keyword()),
                                                       type_for(*argument)));
    }
    for (const Operation& op : block) {
      made.push_back(copy(op));
    }
  }

  bool is_taken(const std::string& name) const {
    if (weights_.contains(name) || destination_.weights().contains(name)) return true;
    // A parameter that has no weight yet has a name too.
    return any_op(destination_, [&](const Operation& op) {
      return op.is("builtin.parameter") && op.attr("parameter_name").as_string() == name;
    });
  }

  void bring_weight(const Operation& parameter, Operation& made) {
    const std::string& own = parameter.attr("parameter_name").as_string();
    std::string name = own;
    for (int number = 1; is_taken(name); ++number) {
      name = strformat("{}_{}", own, number);
    }
    made.set_attr("parameter_name", context_.string_attribute(name));
    const auto weight = parameter.program().weights().find(own);
    if (weight != parameter.program().weights().end()) weights_.emplace(name, weight->second);
  }

  Program& destination_;
  Context& context_;
  ValueMapping& mapping_;
  Weights weights_;  // They join the program's weights only when the whole copy has succeeded.
};

}  // namespace

Operation& transplant(const Operation& op, Builder& builder, ValueMapping& mapping) {
  Transplanter transplanter(builder.program(), mapping);
  Operation& made = builder.insert(transplanter.copy(op));
  builder.program().weights().merge(transplanter.weights());
  return made;
}

}  // namespace pirkit
