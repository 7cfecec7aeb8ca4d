#include "model/view/sheets.h"

#include <algorithm>

#include "model/view/layers.h"

namespace pirkit::view {
namespace {

/// Layers are unfolded for as long as a sheet stays within this many boxes.
constexpr std::size_t kUsualBoxes = 20;

struct Shown {
  const Layer* layer;
  std::string place;
};

/// What stands on the sheet of `whole`. The largest layers are unfolded first.
std::vector<Shown> shown_of(const Layer& whole) {
  const std::size_t room = whole.span.size() <= kMostParts ? kMostParts : kUsualBoxes;
  std::vector<Shown> shown;
  for (const Layer& part : whole.parts) {
    shown.push_back({&part, {}});
  }
  while (!shown.empty()) {
    const auto gain = [&](const Shown& each) -> std::size_t {
      const std::size_t parts = each.layer->parts.size();
      const bool fits = parts == 1 || (parts > 0 && shown.size() + parts - 1 <= room);
      return fits ? each.layer->span.size() : 0;
    };
    auto best = std::ranges::max_element(shown, {}, gain);
    if (gain(*best) == 0) break;
    const Layer& layer = *best->layer;
    const std::string place = best->place + layer.title + '/';
    best = shown.erase(best);
    for (const Layer& part : layer.parts) {
      best = shown.insert(best, {&part, place}) + 1;
    }
  }
  return shown;
}

SheetId add_sheets(const Layer& layer, SheetId parent, std::vector<Sheet>& sheets) {
  const SheetId id = sheets.size();
  sheets.push_back({layer.title, parent, layer.span, {}});
  for (const auto& [part, place] : shown_of(layer)) {
    if (part->parts.empty()) continue;
    const SheetId inner = add_sheets(*part, id, sheets);
    sheets[id].folds.push_back({part->title, place, part->span, inner});
  }
  return id;
}

}  // namespace

Sheet whole_sheet(const Diagram& diagram) {
  return {.span = diagram.top.span};
}

std::vector<Sheet> folded_sheets(const Diagram& diagram) {
  std::vector<Sheet> sheets;
  add_sheets(layers_of(diagram), 0, sheets);
  return sheets;
}

}  // namespace pirkit::view
