#include "import/legacy/raise/older_spellings.h"

#include <array>

namespace pirkit::legacy {
namespace {

struct Renaming {
  std::string_view op;
  std::string_view before;
  std::string_view after;
};

constexpr auto kRenamings = std::to_array<Renaming>({
    {"flip", "dims", "axis"},
    {"roll", "dims", "axis"},
    {"roll_grad", "dims", "axis"},
    {"trace", "dim1", "axis1"},
    {"trace", "dim2", "axis2"},
    {"trace_grad", "dim1", "axis1"},
    {"trace_grad", "dim2", "axis2"},
});

void rename_attributes(Context& context, OpDesc& op) {
  for (const Renaming& renaming : kRenamings) {
    if (op.type != renaming.op || op.find_attr(renaming.after)) continue;
    for (AttrDesc& attr : op.attrs) {
      if (attr.name == renaming.before) attr.name = context.identifier(renaming.after);
    }
  }
}

/// Paddle 1.8 writes -1 for the default.
void drop_unset_dtype(Context& context, OpDesc& op) {
  std::erase_if(op.attrs, [&](const AttrDesc& attr) {
    return attr.name == "dtype" && attr.value == context.attribute(-1);
  });
}

/// `fp32_values` and its kin, of which one is filled, become the list of scalars `values`.
void merge_typed_values(Context& context, OpDesc& op) {
  const AttrDesc* present = op.find_attr("values");
  const auto is_filled = [](const AttrDesc& attr) {
    return is_list(attr.kind) && !attr.value.as_array().empty();
  };
  Attribute values = present && is_filled(*present) ? present->value : Attribute();
  std::erase_if(op.attrs, [&](const AttrDesc& attr) {
    if (!attr.name.str().ends_with("values") || !is_list(attr.kind)) return false;
    if (!values && is_filled(attr)) values = attr.value;
    return true;
  });
  if (!values) values = context.attribute(ArrayAttr{});
  op.attrs.push_back({context.identifier("values"), AttrKind::Scalars, values});
}

/// Most kernels ask whether the channels come last, and that of `affine_channel` the opposite.
std::string_view meaning_of_any_layout(std::string_view op) {
  if (op.starts_with("affine_channel")) return "NHWC";
  return op.find("3d") == std::string_view::npos ? "NCHW" : "NCDHW";
}

}  // namespace

void update_older_spellings(Context& context, ProgramDesc& desc) {
  const Attribute any_layout = context.string_attribute("AnyLayout");
  for (BlockDesc& block : desc.blocks) {
    for (OpDesc& op : block.ops) {
      rename_attributes(context, op);
      if (op.type == "arg_max" || op.type == "arg_min") drop_unset_dtype(context, op);
      if (op.type == "assign_value" || op.type == "set_value" || op.type == "set_value_grad") {
        merge_typed_values(context, op);
      }
      for (AttrDesc& attr : op.attrs) {
        if (attr.value != any_layout) continue;
        attr.value = context.string_attribute(meaning_of_any_layout(op.type));
      }
    }
  }
}

}  // namespace pirkit::legacy
