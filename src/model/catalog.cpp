#include "pirkit/model/catalog.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "import/legacy/rule.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"
#include "support/json_text.h"
#include "support/text.h"

namespace pirkit {
namespace {

Reach reach_of(Context& context, const OpDef& def, const Target& target) {
  const Reach own = target.reach ? target.reach(context, def) : Reach::None;
  const bool is_decomposed = def.find_clause("decompose") && !def.has_trait("core");
  return own == Reach::None && is_decomposed ? Reach::ThroughOtherOps : own;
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
    targets.emplace_back(target, json_string(reach_name(reach)));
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
    for (const Target* target : targets_of(context)) {
      entry.targets.emplace_back(target->name, reach_of(context, *def, *target));
    }
    entry.lowest_opset = default_target(Format::Onnx).lowest_opset(context, *def);
  }
  return catalog;
}

std::string catalog_text(const Catalog& catalog) {
  constexpr std::size_t kWidestMark = 7;
  std::size_t name_width = 0;
  for (const CatalogEntry& entry : catalog) {
    name_width = std::max(name_width, spelled_name(entry).size());
  }
  std::string text;
  const auto add_row = [&](std::string_view name, const CatalogEntry& entry, const auto& cell_of,
                           std::string_view last) {
    text += strformat("{:<{}}", name, name_width + 1);
    for (const auto& [target, reach] : entry.targets) {
      text += strformat("{:<{}} ", cell_of(target, reach), std::max(target.size(), kWidestMark));
    }
    text += strformat("{}\n", last.empty() ? "-" : last);
  };
  const auto heading = [](std::string_view target, Reach) { return target; };
  const auto mark = [](std::string_view, Reach reach) { return reach_mark(reach); };
  if (!catalog.empty()) add_row("op", catalog.front(), heading, "legacy ops");
  for (const CatalogEntry& entry : catalog) {
    add_row(spelled_name(entry), entry, mark, join(entry.legacy_names, " "));
  }
  return text +
         "\nthrough: it is rewritten into other ops, which the target may lack in turn.\n"
         "For one model, pirkit check MODEL --target TARGET gives the exact answer.\n";
}

std::string catalog_json(const Catalog& catalog) {
  return "[\n" + join(catalog, ",\n", entry_json) + "\n]";
}

}  // namespace pirkit
