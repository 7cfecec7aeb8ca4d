#pragma once

#include <string_view>
#include <vector>

#include "pirkit/ir/builder.h"
#include "pirkit/ops/literal.h"

namespace pirkit {

/// An attribute, or a mutable attribute that is to be a constant operand.
struct Setting {
  std::string_view name;
  Literal value;
};

/// Builds ops from their records: it fills in defaults, gives attributes their declared widths and
/// order, makes the constants for mutable attributes, and infers the result types.
///
///     Value* y = b.value("transpose", {x}, {{"perm", Ints{0, 2, 1}}});
///     Value* z = b.value("reshape", {y}, {{"shape", Ints{-1, 4}}});
class OpBuilder : public Builder {
 public:
  using Builder::Builder;

  /// `name` is in `pd_op` unless it has a dialect. Operands that are null or left off the end are
  /// taken from `settings`, from their defaults, or omitted. Given `result_types`, nothing is
  /// inferred.
  Operation& op(std::string_view name, ValueRange operands, ListRef<Setting> settings = {},
                ListRef<Type> result_types = {});

  /// The first result of `op`.
  Value* value(std::string_view name, ValueRange operands, ListRef<Setting> settings = {});

  // Constants.
  Value* full(DType dtype, const Ints& dims, const Literal& fill);
  Value* scalar(DType dtype, const Literal& fill) { return full(dtype, {}, fill); }
  Value* int_array(const Ints& values);
  /// A literal that holds `tensor`: a `full_int_array` or a `full` if possible, else an
  /// `assign_value`.
  Value* constant(const Tensor& tensor);
  /// The operand for a mutable attribute of this type that is the constant `attribute`.
  Value* mutable_constant(Attribute attribute, AttrType type);

  // The program's interface.
  Value* input(std::string_view name, Type type);
  Value* parameter(std::string_view name, Type type);
  /// Also puts `weight` among the program's weights.
  Value* parameter(std::string_view name, const Tensor& weight);
  Operation& output(std::string_view name, std::size_t column, Value* fetched);

  // Vectors and regions.
  Value* combine(ValueRange values);
  /// The elements of a vector.
  std::vector<Value*> split(Value* vector);
  Operation& yield(ValueRange values);

 private:
  Operation& build(std::string_view name, ValueRange operands, ListRef<Setting> settings,
                   ListRef<Type> result_types);
  Value* implied_operand(const ValueDef& def, ListRef<Setting> settings);
  std::vector<NamedAttribute> attributes_for(const OpDef& def, ListRef<Setting> settings);
};

/// A new parameter at the top of the program that holds `tensor`, under a name that no weight has.
Value* add_weight(Program& program, const Tensor& tensor);

}  // namespace pirkit
