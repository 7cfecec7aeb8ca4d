#include "model/view/layers.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "ops/layer_path.h"
#include "support/format.h"

namespace pirkit::view {
namespace {

constexpr std::size_t kMostStretches = 10;

std::optional<LayerPath> layer_path_of(const Box& box) {
  if (box.kind == Box::Kind::Port) return LayerPath();
  return box.op ? pirkit::layer_path_of(*box.op) : std::nullopt;
}

struct Item {
  Layer layer;
  std::optional<LayerPath> path;
};

/// An op that a conversion has made names no layer. It belongs to those that surround it.
void fill_in_paths(std::vector<Item>& items) {
  const auto has_path = [](const Item& item) { return item.path.has_value(); };
  LayerPath before;
  for (auto first = items.begin(); first != items.end();) {
    const auto next = std::find_if(first, items.end(), has_path);
    const LayerPath after = next == items.end() ? LayerPath() : next->path.value_or(LayerPath());
    before.erase(std::ranges::mismatch(before, after).in1, before.end());
    std::for_each(first, next, [&](Item& item) { item.path = before; });
    before = after;
    first = next == items.end() ? next : next + 1;
  }
}

Layer layer_of(std::string title, std::vector<Layer> parts) {
  const Span span = {parts.front().span.first, parts.back().span.end};
  return {std::move(title), span, std::move(parts)};
}

class Grouper {
 public:
  explicit Grouper(const Diagram& diagram) : diagram_(diagram), passing_(diagram.boxes.size() + 1) {
    for (BoxId id = 0; id < diagram.boxes.size(); ++id) {
      const BoxId reader = diagram.boxes[id].last_reader;
      if (reader <= id) continue;
      ++passing_[id + 1];
      --passing_[reader + 1];
    }
    std::partial_sum(passing_.begin(), passing_.end(), passing_.begin());
  }

  std::vector<Layer> parts_of_block(const Frame& block) const {
    std::vector<Item> items;
    for (const BoxId id : block.boxes) {
      items.push_back({{.span = {id, id + 1}}, layer_path_of(diagram_.boxes[id])});
    }
    for (const Frame& frame : block.frames) {
      items.push_back({op_with_regions(frame), layer_path_of(diagram_.boxes[frame.span.first])});
    }
    std::ranges::sort(items, {}, [](const Item& item) { return item.layer.span.first; });
    fill_in_paths(items);
    return group(items, 0);
  }

 private:
  Layer op_with_regions(const Frame& frame) const {
    const auto [first, end] = frame.span;
    std::vector<Layer> parts = {{.span = {first, first + 1}}};
    for (const Frame& block : frame.frames) {
      if (block.span.size() > 0) parts.push_back(layer_of(block.label, parts_of_block(block)));
    }
    parts.push_back({.span = {end - 1, end}});
    return layer_of(diagram_.boxes[first].title, std::move(parts));
  }

  /// `items` agree in the first `depth` names of their paths.
  std::vector<Layer> group(std::span<Item> items, std::size_t depth) const {
    const auto name_of = [depth](const Item& item) {
      return item.path && depth < item.path->size() ? (*item.path)[depth] : std::string_view();
    };
    std::vector<Layer> parts;
    for (auto first = items.begin(); first != items.end();) {
      const std::string_view name = name_of(*first);
      if (name.empty()) {
        parts.push_back(std::move(first->layer));
        ++first;
        continue;
      }
      const auto end =
          std::find_if(first, items.end(), [&](const Item& item) { return name_of(item) != name; });
      parts.push_back(layer_of(std::string(name), group({first, end}, depth + 1)));
      first = end;
    }
    return in_stretches(std::move(parts));
  }

  bool is_port(const Layer& part) const {
    return part.parts.empty() && diagram_.boxes[part.span.first].kind == Box::Kind::Port;
  }

  std::vector<Layer> in_stretches(std::vector<Layer> parts) const {
    if (parts.size() <= kMostParts) return parts;
    // The first few inputs and the last few outputs are not folded.
    std::size_t first = 0;
    std::size_t end = parts.size();
    while (first < kMostStretches / 2 && is_port(parts[first])) {
      ++first;
    }
    while (parts.size() - end < kMostStretches / 2 && is_port(parts[end - 1])) {
      --end;
    }

    const auto take = [&](std::size_t from, std::size_t to) {
      return std::vector<Layer>(std::make_move_iterator(parts.begin() + from),
                                std::make_move_iterator(parts.begin() + to));
    };
    std::vector<Layer> stretches = take(0, first);
    const std::size_t length = std::max(kMostParts / 2, (end - first) / kMostStretches);
    while (first < end) {
      const std::size_t stop =
          end - first <= length * 3 / 2 ? end : narrowest(parts, first + length, length / 3);
      stretches.push_back(layer_of({}, in_stretches(take(first, stop))));
      stretches.back().title = title_of(stretches.back().span);
      first = stop;
    }
    std::ranges::move(take(end, parts.size()), std::back_inserter(stretches));
    return stretches;
  }

  /// Of the parts within `reach` of `near`, the one before which the fewest values pass.
  std::size_t narrowest(const std::vector<Layer>& parts, std::size_t near,
                        std::size_t reach) const {
    return std::ranges::min(std::views::iota(near - reach, near + reach), {},
                            [&](std::size_t index) { return passing_[parts[index].span.first]; });
  }

  std::string title_of(Span stretch) const {
    const Box& last = diagram_.boxes[stretch.end - 1];
    return strformat("up to {}", last.names.empty() ? last.title : last.names.front());
  }

  const Diagram& diagram_;
  // For each box, how many earlier boxes are read by it or by a later one.
  std::vector<std::int64_t> passing_;
};

}  // namespace

Layer layers_of(const Diagram& diagram) {
  return {.span = diagram.top.span, .parts = Grouper(diagram).parts_of_block(diagram.top)};
}

}  // namespace pirkit::view
