#pragma once

// A ProgramDesc, the program of Paddle 1.x and 2.x, as plain structures. Names and attribute values
// are interned in a Context.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "pirkit/ir/context.h"

namespace pirkit::legacy {

/// Numbered as in the file.
enum class AttrKind : std::uint8_t {
  Int,
  Float,
  String,
  Ints,
  Floats,
  Strings,
  Boolean,
  Booleans,
  Block,
  Long,
  Blocks,
  Longs,
  Float64s,
  Var,
  Vars,
  Float64,
  Scalar,
  Scalars,
};

/// As Paddle names it, in lower case: "ints".
std::string_view kind_name(AttrKind kind);
std::optional<AttrKind> attr_kind_from_name(std::string_view name);
bool is_list(AttrKind kind);

struct AttrDesc {
  Identifier name;
  AttrKind kind = AttrKind::Int;
  /// An array for a list. A block is its index as an i32, a variable is its name, and a scalar is a
  /// bool, an i64, an f64 or a c128.
  Attribute value;
};

/// Stands in a slot for a variable that is left out.
inline constexpr std::string_view kEmptyVariable = "@EMPTY@";

/// A named input or output of an op.
struct SlotDesc {
  Identifier name;
  std::vector<Identifier> variables;
};

struct OpDesc {
  Identifier type;
  std::vector<SlotDesc> inputs;
  std::vector<SlotDesc> outputs;
  std::vector<AttrDesc> attrs;

  // Each is null if there is no such thing.
  const SlotDesc* find_input(std::string_view name) const;
  const SlotDesc* find_output(std::string_view name) const;
  const AttrDesc* find_attr(std::string_view name) const;
};

/// Numbered as in the file. Kinds that are not named here keep their numbers.
enum class VarKind : std::int32_t {
  Tensor = 7,
  SelectedRows = 8,
  FeedList = 9,
  FetchList = 10,
  StepScopes = 11,
  TensorArray = 13,
  Reader = 15,
  Raw = 17,
  Strings = 26,
  Vocabulary = 27,
  SparseCoo = 30,
  SparseCsr = 31,
};

struct VarDesc {
  Identifier name;
  VarKind kind = VarKind::Tensor;
  DType dtype = DType::Undefined;  ///< Undefined if the variable has no tensor description.
  Ints dims;
  std::int32_t lod_level = 0;
  bool persistable = false;
  bool need_check_feed = false;
  bool is_parameter = false;
  bool stop_gradient = false;
};

/// Its index is its position in the program.
struct BlockDesc {
  std::int32_t parent = -1;
  std::int32_t forward_block = -1;  ///< For a gradient block, the block that it differentiates.
  std::vector<VarDesc> vars;
  std::vector<OpDesc> ops;
};

struct OpVersion {
  Identifier type;
  std::int32_t version = 0;
};

/// A release as a ProgramDesc numbers it.
constexpr std::int64_t release_number(int major, int minor, int patch = 0) {
  return (major * std::int64_t{1000} + minor) * 1000 + patch;
}

struct ProgramDesc {
  std::vector<BlockDesc> blocks;
  std::int64_t release = 0;  ///< 0 before Paddle 1.6, and from development builds.
  std::vector<OpVersion> op_versions;
};

/// Leaves out each op's `op_callstack`, which is large and holds the author's file paths.
ProgramDesc read_program_desc(Context& context, std::string_view bytes);

}  // namespace pirkit::legacy
