#include "pirkit/model/catalog.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "convert/legacy/lower/forms.h"
#include "convert/onnx/rules.h"
#include "convert/versions/versions.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"
#include "support/json_text.h"
#include "support/text.h"

namespace pirkit {
namespace {

Reach reach_of(bool is_direct, bool can_be_rewritten) {
  if (is_direct) return Reach::Direct;
  return can_be_rewritten ? Reach::ThroughOtherOps : Reach::None;
}

Reach legacy_reach(Context& context, const OpDef& def, legacy::Runtime runtime) {
  const legacy::Form& form = legacy::Forms::of(context).find(def);
  const legacy::Support* support = form.support(runtime);
  const bool runs_it = runtime == legacy::Runtime::Paddle || (support && !support->is_lacking);
  return reach_of(form.is_writable() && runs_it, legacy::has_form(context, def, runtime));
}

std::optional<int> lowest_opset(Context& context, const OpDef& def) {
  // The export takes it with its block, and so it needs no rule.
  if (def.name == "cf.yield") return onnx::kLowestOpset;
  const onnx::Rules& rules = onnx::rules_of(context, def);
  if (!rules.by_lowest_opset.empty()) return rules.by_lowest_opset.begin()->first;
  return rules.for_complex ? std::optional(onnx::kLowestOpset) : std::nullopt;
}

Reach target_reach(Context& context, const OpDef& def, Target target) {
  if (target == Target::Paddle26) return legacy_reach(context, def, legacy::Runtime::Paddle);
  if (target == Target::OpenVino) return legacy_reach(context, def, legacy::Runtime::OpenVino);
  if (target == Target::Lite) return legacy_reach(context, def, legacy::Runtime::Lite);
  const std::optional<int> version = pir_version_of(target);
  const bool is_direct =
      version ? version_has_op(context, *version, def) : lowest_opset(context, def).has_value();
  return reach_of(is_direct, find_decomposition(def) != nullptr);
}

std::string_view reach_name(Reach reach) {
  if (reach == Reach::None) return "none";
  return reach == Reach::Direct ? "direct" : "through other ops";
}

std::string_view reach_mark(Reach reach) {
  if (reach == Reach::None) return "-";
  return reach == Reach::Direct ? "direct" : "through";
}

std::string_view spelled_name(const CatalogEntry& entry) {
  constexpr std::string_view kUsualDialect = "pd_op.";
  const std::string_view name = entry.name;
  return name.starts_with(kUsualDialect) ? name.substr(kUsualDialect.size()) : name;
}

std::string entry_json(const CatalogEntry& entry) {
  std::vector<std::pair<std::string_view, std::string>> targets;
  for (const auto& [target, reach] : entry.targets) {
    targets.emplace_back(target_name(target), json_string(reach_name(reach)));
  }
  return json_object({
      {"name", json_string(entry.name)},
      {"legacy", '[' + join(entry.legacy_names, ", ", json_string) + ']'},
      {"targets", json_object(targets)},
      {"lowest_opset", entry.lowest_opset ? std::to_string(*entry.lowest_opset) : "null"},
  });
}

}  // namespace

Catalog catalog_of(Context& context) {
  std::unordered_map<const OpDef*, std::set<std::string_view>> legacy_names;
  for (const legacy::Rule* rule : legacy::Rules::of(context).all()) {
    legacy_names[rule->def].insert(rule->legacy->name.str());
  }
  Catalog catalog;
  for (const OpDef* def : OpRegistry::of(context).all()) {
    // That dialect is only a stage of the export.
    if (def->name.str().starts_with("onnx.")) continue;
    CatalogEntry& entry = catalog.emplace_back();
    entry.name = def->name.str();
    for (const std::string_view name : legacy_names[def]) {
      entry.legacy_names.emplace_back(name);
    }
    for (const Target target : all_targets()) {
      entry.targets[target] = target_reach(context, *def, target);
    }
    entry.lowest_opset = lowest_opset(context, *def);
  }
  return catalog;
}

std::string catalog_text(const Catalog& catalog) {
  std::size_t name_width = 0;
  for (const CatalogEntry& entry : catalog) {
    name_width = std::max(name_width, spelled_name(entry).size());
  }
  std::string text;
  const auto add_row = [&](std::string_view name, const auto& cell_of, std::string_view last) {
    text += strformat("{:<{}}", name, name_width + 1);
    for (const Target target : all_targets()) {
      text += strformat("{:<11}", cell_of(target));
    }
    text += strformat("{}\n", last.empty() ? "-" : last);
  };
  add_row("op", target_name, "legacy ops");
  for (const CatalogEntry& entry : catalog) {
    const auto mark = [&](Target target) { return reach_mark(entry.targets.at(target)); };
    add_row(spelled_name(entry), mark, join(entry.legacy_names, " "));
  }
  return text +
         "\nthrough: it is rewritten into other ops, which the target may lack in turn.\n"
         "For one model, pirkit check MODEL --target TARGET gives the exact answer.\n";
}

std::string catalog_json(const Catalog& catalog) {
  return "[\n" + join(catalog, ",\n", entry_json) + "\n]";
}

}  // namespace pirkit
