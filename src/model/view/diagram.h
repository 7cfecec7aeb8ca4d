#pragma once

// What a picture shows of a program, before it is laid out. Its text is not escaped.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit::view {

/// An index into `Diagram::boxes`.
using BoxId = std::size_t;

/// An operand of a box. The parts of a combined list are one each.
struct Inflow {
  std::string role;  ///< Such as `filter`, `x[2]`, or `#0` where the op's record has no name.
  const Value* value;
  std::optional<BoxId> source;  ///< Nothing for a constant or a parameter.
  /// What the box says of it, if it has no arrow.
  std::string inline_text;
};

struct Box {
  enum class Kind : std::uint8_t { Port, Control, Weighted, Plain };

  Kind kind = Kind::Plain;
  std::string title;
  const Operation* op = nullptr;  ///< Null for a block argument.
  std::vector<std::string_view> names;
  std::vector<Inflow> inflows;
  std::vector<const Value*> results;
  /// The most arrows and steps on any path that ends here.
  std::size_t depth = 0;
  /// False if it is computed from constants and parameters alone.
  bool follows_input = false;
  /// The last box that has an arrow from this one, or 0.
  BoxId last_reader = 0;
};

/// Control passes into or out of a region.
struct Step {
  BoxId from;
  BoxId to;
};

/// Boxes that follow each other in the program.
struct Span {
  BoxId first = 0;
  BoxId end = 0;

  std::size_t size() const { return end - first; }
  bool contains(BoxId id) const { return first <= id && id < end; }
  bool contains(Span inner) const { return first <= inner.first && inner.end <= end; }
};

/// The program, an op with regions, or one block of such an op.
struct Frame {
  std::string label;
  std::vector<BoxId> boxes;
  std::vector<Frame> frames;
  Span span;  ///< With the boxes of its frames.
};

struct Diagram {
  std::vector<Box> boxes;
  std::vector<Step> steps;
  Frame top;
};

/// The values of `program` must have names.
Diagram diagram_of(const Program& program);

/// For a picture of every op: the user of a value from far above names it, in place of an arrow.
void name_far_values(Diagram& diagram);

}  // namespace pirkit::view
