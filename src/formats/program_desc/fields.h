#pragma once

// The field numbers of Paddle's framework.proto, by message.

#include <cstdint>

#include "formats/program_desc/program_desc.h"

namespace pirkit::legacy {

enum class ProgramField : std::uint32_t { Blocks = 1, Version = 4, OpVersionMap = 5 };
enum class BlockField : std::uint32_t { Index = 1, Parent, Vars, Ops, ForwardBlock };
enum class OpField : std::uint32_t { Inputs = 1, Outputs, Type, Attrs };
enum class SlotField : std::uint32_t { Name = 1, Variables };
enum class AttrField : std::uint32_t { Name = 1, Kind };
enum class ScalarField : std::uint32_t { Kind = 1, Boolean, Long, Float64, Complex };
enum class ComplexField : std::uint32_t { Real = 1, Imaginary };
enum class OpVersionField : std::uint32_t { Type = 1, Version };
enum class TensorField : std::uint32_t { DType = 1, Dims };
enum class LodTensorField : std::uint32_t { Tensor = 1, LodLevel };

enum class VarField : std::uint32_t {
  Name = 1,
  Type,
  Persistable,
  NeedCheckFeed,
  IsParameter,
  StopGradient,
};

enum class VarTypeField : std::uint32_t {
  Kind = 1,
  SelectedRows,
  Tensor,
  TensorArray,
  SparseCoo = 11,
  SparseCsr,
};

/// The one field of the messages Version, OpVersionMap and OpVersion.
inline constexpr std::uint32_t kSoleField = 1;

/// The field of an attribute's message that holds a value of this kind.
std::uint32_t value_field(AttrKind kind);

/// The kind of each element of a list; any other kind is its own.
AttrKind element_kind(AttrKind kind);

}  // namespace pirkit::legacy
