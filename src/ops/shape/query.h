#pragma once

// What a shape rule sees of an op. A rule that finds that the op cannot run calls `fail_invalid`;
// one that cannot tell even the rank of its result calls `refuse`.

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ops/hooks.h"
#include "ops/shape/contents.h"
#include "pirkit/ir/operation.h"
#include "pirkit/ops/op_def.h"
#include "support/format.h"

namespace pirkit {

/// What a clause passes to a rule: the name of an operand or an attribute, or a literal.
struct Argument {
  std::string_view name;
  std::optional<std::size_t> operand;
  Attribute literal;
};

/// An operand or an attribute, by its position among the rule's arguments or by its own name.
struct Field {
  Field(int position) : position(position) {}
  Field(const char* name) : name(name) {}

  std::size_t position = 0;
  std::string_view name;
};

using ShapeLookup = FunctionRef<const ValueShape&(const Value&)>;

class ShapeQuery {
 public:
  ShapeQuery(const Operation& op, const OpDef& def, ShapeLookup lookup, std::size_t result_index,
             std::span<const Argument> arguments)
      : op_(op), def_(def), lookup_(lookup), result_index_(result_index), arguments_(arguments) {}

  const Operation& op() const { return op_; }
  /// The result whose shape is asked for.
  std::size_t result_index() const { return result_index_; }
  int argument_count() const { return static_cast<int>(arguments_.size()); }

  /// False for an omitted operand, and for what the clause or the op does not have.
  bool has(Field field) const;
  bool is_operand(Field field) const { return resolve(field).operand.has_value(); }

  // Operands.
  const ValueShape& shape(const Value* value) const;
  const ValueShape& any(Field field) const;
  const ValueShape& tensor(Field field) const;
  const ValueShape& tensor(Field field, std::int64_t rank) const;
  const ValueShape& tensor_from_rank(Field field, std::int64_t least_rank) const;
  /// One or more tensors.
  const std::vector<ValueShape>& tensors(Field field) const;

  // Attributes.
  Attribute attribute(Field field) const;
  /// False if it is absent.
  bool flag(Field field) const { return has(field) && attribute(field).as_bool(); }
  const std::string& text(Field field) const { return attribute(field).as_string(); }

  // Numbers, whether they are attributes or operands.
  Element element(Field field) const;
  Dim integer(Field field) const { return as_integer(element(field)); }
  Dims integers(Field field) const;
  std::optional<Ints> known_constants(Field field) const;
  Ints constants(Field field) const;
  Ints constants(Field field, std::size_t count) const;
  std::int64_t constant(Field field) const { return constants(field, 1)[0]; }
  /// An axis of `tensor`, counted from the front.
  std::size_t axis(Field field, const ValueShape& tensor) const;

  /// `count`, after checking it against the declared number of parts of the result.
  std::size_t part_count(std::int64_t count) const;

 private:
  Argument resolve(Field field) const;

  const Operation& op_;
  const OpDef& def_;
  ShapeLookup lookup_;
  std::size_t result_index_;
  std::span<const Argument> arguments_;
};

/// Gives the shape of one result.
using ShapeRule = ValueShape(const ShapeQuery&);

/// Gives an element of an elementwise op's result, from those of the rule's arguments.
using ElementRule = Element(const ShapeQuery&, ListRef<Element>);

HookTable<ShapeRule> basic_rules();
HookTable<ShapeRule> creation_rules();
HookTable<ShapeRule> layout_rules();
HookTable<ShapeRule> joining_rules();
HookTable<ShapeRule> indexing_rules();
HookTable<ShapeRule> reduction_rules();
HookTable<ShapeRule> matrix_rules();
HookTable<ShapeRule> window_rules();
HookTable<ShapeRule> image_rules();
/// The rules that read one, two and three arguments.
std::array<HookTable<ElementRule>, 3> element_rules();

// Helpers for rules.

/// `axis` counted from the front. Unlike `normalize_axis`, it gives rank 0 no axis.
std::size_t axis_index(std::int64_t axis, std::int64_t rank);

/// The common value of two sizes that the op needs to be equal. Throws if they are different
/// constants; `what` names them in the message.
Dim agreed(const Dim& left, const Dim& right, std::string_view what = "sizes");

Dims broadcast_dims(ListRef<Dim> left, ListRef<Dim> right);

/// Those of `dims` from `first` up to `last`, which are clamped to its length.
Dims subrange(ListRef<Dim> dims, std::size_t first, std::size_t last = -1);
Dims concatenated(Dims left, ListRef<Dim> right);

/// `dims` without those at the axes that are marked.
Dims without_axes(ListRef<Dim> dims, const std::vector<bool>& is_dropped);
std::vector<bool> marked_axes(ListRef<std::int64_t> axes, std::int64_t rank);

bool are_constant(ListRef<Dim> dims);

/// A tensor with the dtype and the sizes of `tensor`, whose elements are unknown.
ValueShape shaped_like(const ValueShape& tensor);
ValueShape vector_of(std::vector<ValueShape> parts);

/// Where an image's channels and its first spatial axis are, by the op's `data_format`.
struct ImageAxes {
  std::size_t channel;
  std::size_t first_spatial;
};
ImageAxes image_axes(const ShapeQuery& query, const ValueShape& image);

}  // namespace pirkit
