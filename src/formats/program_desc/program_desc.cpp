#include "formats/program_desc/program_desc.h"

#include <algorithm>
#include <array>

#include "formats/program_desc/fields.h"

namespace pirkit::legacy {
namespace {

struct KindInfo {
  std::string_view name;
  std::uint32_t value_field;
  AttrKind element;
};

// In the order of the enum.
constexpr auto kKinds = std::to_array<KindInfo>({
    {"int", 3, AttrKind::Int},
    {"float", 4, AttrKind::Float},
    {"string", 5, AttrKind::String},
    {"ints", 6, AttrKind::Int},
    {"floats", 7, AttrKind::Float},
    {"strings", 8, AttrKind::String},
    {"boolean", 10, AttrKind::Boolean},
    {"booleans", 11, AttrKind::Boolean},
    {"block", 12, AttrKind::Block},
    {"long", 13, AttrKind::Long},
    {"blocks", 14, AttrKind::Block},
    {"longs", 15, AttrKind::Long},
    {"float64s", 16, AttrKind::Float64},
    {"var", 17, AttrKind::Var},
    {"vars", 18, AttrKind::Var},
    {"float64", 19, AttrKind::Float64},
    {"scalar", 20, AttrKind::Scalar},
    {"scalars", 21, AttrKind::Scalar},
});

const KindInfo& info(AttrKind kind) {
  return kKinds.at(static_cast<std::size_t>(kind));
}

template <class Desc>
const Desc* find_named(const std::vector<Desc>& descs, std::string_view name) {
  for (const Desc& desc : descs) {
    if (desc.name == name) return &desc;
  }
  return nullptr;
}

}  // namespace

std::string_view kind_name(AttrKind kind) {
  return info(kind).name;
}

std::optional<AttrKind> attr_kind_from_name(std::string_view name) {
  const auto found = std::ranges::find(kKinds, name, &KindInfo::name);
  if (found == kKinds.end()) return std::nullopt;
  return static_cast<AttrKind>(found - kKinds.begin());
}

bool is_list(AttrKind kind) {
  return element_kind(kind) != kind;
}

std::uint32_t value_field(AttrKind kind) {
  return info(kind).value_field;
}

AttrKind element_kind(AttrKind kind) {
  return info(kind).element;
}

const SlotDesc* OpDesc::find_input(std::string_view name) const {
  return find_named(inputs, name);
}

const SlotDesc* OpDesc::find_output(std::string_view name) const {
  return find_named(outputs, name);
}

const AttrDesc* OpDesc::find_attr(std::string_view name) const {
  return find_named(attrs, name);
}

}  // namespace pirkit::legacy
