#pragma once

// Type and shape inference for whole programs. docs/reference/records/shape.md describes it.

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "pirkit/ir/faults.h"
#include "pirkit/ops/value_shape.h"

namespace pirkit {

/// On a `data` or `feed` op, an array with a string for each dimension: its name, or "". Dynamic
/// dimensions of the same name are the same size.
inline constexpr std::string_view kDimNamesAttr = "pirkit.dim_names";

/// Which declared types an analysis trusts.
enum class ShapeBasis : std::uint8_t {
  /// Only the types of the inputs and parameters. Use this to change a program, since Paddle
  /// sometimes declares sizes that do not hold at run time.
  Inputs,
  /// Also the declared size of a result, wherever its rule cannot infer that size.
  Declared,
};

/// The dtype, symbolic dimensions and, for small tensors, contents of every value of a verified
/// program. A size of which nothing is known is a new symbol, and one that arises in a loop stands
/// for the size in one iteration. Only the sizes of arrays and of tensors that an in-place op
/// resizes can be unknown.
class ShapeAnalysis {
 public:
  /// Takes linear time, and changes nothing. An op that cannot run is no error here: see `faults`.
  explicit ShapeAnalysis(const Program& program, ShapeBasis basis = ShapeBasis::Inputs);
  ~ShapeAnalysis();

  /// Of a value made since the analysis, nothing is known.
  const ValueShape& of(const Value& value) const;

  /// The ops whose operands do not fit, in program order, leaving out those that fail only because
  /// an earlier one does and those in a branch that is never taken.
  const std::vector<Fault>& faults() const;

  /// The declared type of `value`, with the dtype and sizes that were inferred.
  Type type_of(const Value& value) const;

 private:
  class Walker;
  std::unique_ptr<Walker> walker_;
};

/// Declares each value with the type that `analysis` found. Paddle declares some types that do not
/// hold at run time, and misses sizes that do.
void adopt_types(Program& program, const ShapeAnalysis& analysis);

/// Makes declared types more exact, and corrects those that do not hold in every run.
void refine_types(Program& program);

/// Derives every type from those of the inputs and parameters, as after an input's has changed.
/// Throws, changing nothing, if some op cannot take its operands; the error names the first.
void recompute_types(Program& program);

/// Each op whose operands do not fit, and each declared type that cannot be right.
std::vector<Fault> find_shape_faults(const Program& program);

}  // namespace pirkit
