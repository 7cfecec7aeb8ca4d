#pragma once

// What Paddle 2.6 declares about each legacy op.

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "formats/program_desc/program_desc.h"
#include "pirkit/ops/op_def.h"
#include "support/intern_table.h"

namespace pirkit::legacy {

struct SlotProto {
  Identifier name;
  bool is_list = false;
  bool is_optional = false;
};

struct AttrProto {
  Identifier name;
  AttrKind kind = AttrKind::Int;
  Attribute default_value;    ///< Null if there is none.
  bool takes_tensor = false;  ///< May be given as a variable, or a list of them.
  bool is_hint = false;       ///< Steers the choice of a kernel; an export leaves it out.
};

struct Prototype {
  Identifier name;
  std::vector<SlotProto> inputs;
  std::vector<SlotProto> outputs;
  std::vector<AttrProto> attributes;
  std::int32_t version = 0;  ///< Its entry in the op version map.
  /// For a gradient op, the op that it differentiates, whose attributes it has.
  const Prototype* forward = nullptr;

  // Each is null if there is no such thing.
  const SlotProto* find_input(std::string_view slot) const;
  const SlotProto* find_output(std::string_view slot) const;
  const AttrProto* find_attribute(std::string_view attribute) const;
};

/// The type that a value of this kind has in an AttrDesc.
AttrType value_type(AttrKind kind);

/// The prototypes of one context, each parsed when it is first asked for.
class Prototypes {
 public:
  static Prototypes& of(Context& context) { return context.extension<Prototypes>(); }
  explicit Prototypes(Context& context);

  /// Null for an unknown op.
  const Prototype* find(std::string_view name);
  /// By name.
  std::vector<const Prototype*> all();

 private:
  struct Entry {
    std::string_view name;
    std::string_view line;
    std::unique_ptr<Prototype> parsed;
  };

  void index(std::string_view text);

  Context& context_;
  NameTable<Entry> entries_;
};

}  // namespace pirkit::legacy
