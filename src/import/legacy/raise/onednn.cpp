#include "import/legacy/raise/onednn.h"

#include <algorithm>

#include "decompose/layers/onednn.h"
#include "import/legacy/raise/legacy_op.h"
#include "support/text.h"

namespace pirkit::legacy {
namespace {

Variable* only_variable(Translator& translator, const SlotDesc* slot) {
  if (!slot || slot->variables.empty()) return nullptr;
  return &translator.variables().get(slot->variables.front());
}

}  // namespace

bool raise_onednn_fusion(Translator& translator, const OpDesc& desc) {
  const std::vector<std::string_view> slots = onednn_operands(desc.type);
  if (slots.empty()) return false;
  if (!desc.type.str().starts_with("fused_") && std::ranges::none_of(desc.attrs, fuses))
    return false;
  for (const AttrDesc& attr : desc.attrs) {
    if (!fuses(attr) || is_known_fusion(attr.name)) continue;
    refuse("attribute {} fuses another op into it", quote(attr.name));
  }

  Exprs operands;
  for (const std::string_view slot : slots) {
    Variable* variable = only_variable(translator, desc.find_input(slot));
    Value* value = variable ? translator.read(*variable) : nullptr;
    const bool is_required = slot != "Bias" && slot != "ResidualData";
    if (!value && (variable || is_required)) fail_format("input {} is missing", quote(slot));
    operands.push_back(translator.formulas().wrap(value));
  }
  const SlotDesc* slot = desc.find_output(slots.size() == 4 ? "Output" : "Out");
  Variable* output = only_variable(translator, slot);
  if (!output) fail_format("its output is missing");
  const auto find = [&](std::string_view name) {
    const auto is_it = [&](const AttrDesc& attr) { return is_same_name(attr.name, name); };
    // A pass may have added an attribute that the op had already. The later one counts.
    const auto found = std::find_if(desc.attrs.rbegin(), desc.attrs.rend(), is_it);
    return found == desc.attrs.rend() ? Attribute() : found->value;
  };
  translator.variables().write(*output, unfuse(desc.type, operands, find).value());
  return true;
}

}  // namespace pirkit::legacy
