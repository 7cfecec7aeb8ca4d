#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pirkit/ir/attribute.h"

namespace pirkit {

enum class AttrKind : std::uint8_t {
  Any,
  Bool,
  I32,
  I64,
  F32,
  F64,
  String,
  DType,
  Place,
  IntArray,
  Scalar,  ///< A number of any kind.
};

struct AttrType {
  AttrKind kind = AttrKind::Any;
  bool is_array = false;
  AttrKind usual_scalar = AttrKind::Any;  ///< For a Scalar, the kind that Paddle writes it as.

  bool admits(Attribute attribute) const;
  bool operator==(const AttrType&) const = default;
};

/// As records spell it: "i32[]".
std::string to_string(AttrType type);

struct AttrDef {
  std::string_view name;
  AttrType type;
  Attribute default_value;  ///< Null if there is none.
};

enum class ValueKind : std::uint8_t { Tensor, SelectedRows, TensorArray, SparseCoo, SparseCsr };

/// An operand or a result.
struct ValueDef {
  std::string_view name;
  ValueKind kind = ValueKind::Tensor;
  bool is_list = false;  ///< One value of a VectorType.
  bool is_optional = false;

  /// Set for a "mutable attribute": a scalar or an int array that is passed as an operand, so that
  /// it may be computed at run time.
  std::optional<AttrType> mutable_type;
  Attribute default_value;
};

/// A result that shares the storage of an operand.
struct Alias {
  std::size_t result;
  std::size_t operand;
};

/// A line of a record that some other layer interprets, such as `shape same(x)`.
struct Clause {
  std::string_view keyword;
  std::string_view text;  ///< What follows the keyword, with any continuation lines.
  std::string_view file;
  std::size_t line = 0;
  std::size_t column = 0;
  bool is_builtin = true;  ///< Whether it comes with pirkit, and not from a user's file.
};

/// All that is known about one op. docs/reference/op-records.md describes the text that it is read
/// from.
struct OpDef {
  Identifier name;

  /// False where the operands and results are any in number, as for `pd_op.if`.
  bool has_fixed_values = true;
  std::vector<ValueDef> operands;
  std::vector<AttrDef> attributes;
  std::vector<ValueDef> results;

  std::vector<Alias> overwrites;  ///< Operands that the op writes to.
  std::vector<Alias> views;       ///< Operands that a result shares.

  /// For `relu_`, the definition of `relu`, whose signature and clauses it has. Null for an op that
  /// has a record of its own.
  const OpDef* functional = nullptr;

  std::vector<std::string_view> traits;
  /// Those of the record, and of each `extend` of it.
  std::vector<Clause> clauses;

  std::optional<std::size_t> operand_index(std::string_view operand_name) const;
  std::optional<std::size_t> result_index(std::string_view result_name) const;
  const AttrDef* find_attribute(std::string_view attribute_name) const;
  bool has_trait(std::string_view trait) const;
  /// The first clause with this keyword, or null.
  const Clause* find_clause(std::string_view keyword) const;
};

}  // namespace pirkit
