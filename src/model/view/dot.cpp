#include "model/view/dot.h"

#include <algorithm>
#include <map>
#include <set>

#include "support/format.h"
#include "support/text.h"

namespace pirkit::view {
namespace {

constexpr std::size_t kMostLineBytes = 80;
constexpr std::size_t kMostLines = 8;
constexpr std::size_t kMostArrowsOfFolds = 4;  ///< Between one pair of boxes.

/// With `nslimit` and `mclimit`, a large graph takes only seconds. A small one never reaches them.
constexpr std::string_view kPreamble = R"(digraph model {
graph [fontname=Arial fontsize=11 fontcolor="#6b4fb0" labeljust=l pad=0.25 nodesep=0.3
       ranksep=0.25 newrank=true nslimit=2 mclimit=0.5]
node [fontname=Arial fontsize=12 fontcolor="#1c2430" shape=box style="rounded,filled"
      margin="0.15,0.06" height=0.3]
edge [fontname=Arial fontsize=9 fontcolor="#566273" color="#8793a4" arrowsize=0.6]
)";

constexpr std::string_view kNameFont = R"(point-size="10")";
constexpr std::string_view kDetailFont = R"(point-size="9" color="#566273")";
constexpr std::string_view kFoldStyle = R"(fillcolor="#fff3dc" color="#c99a45" penwidth=2)";
constexpr std::string_view kStubStyle = R"(style="rounded,dashed" color="#a3adba" fontsize=10)";

std::string_view box_colors(Box::Kind kind) {
  if (kind == Box::Kind::Port) return R"(fillcolor="#dff5e6" color="#4c9f6b")";
  if (kind == Box::Kind::Control) return R"(fillcolor="#ebe4fb" color="#8b72cc")";
  if (kind == Box::Kind::Weighted) return R"(fillcolor="#e1edfd" color="#5b8bd0")";
  return R"(fillcolor="#f6f7f9" color="#a3adba")";
}

std::string shortened(std::string_view text) {
  if (text.size() <= kMostLineBytes) return std::string(text);
  std::size_t end = kMostLineBytes;
  while (end > 0 && (text[end] & 0xc0) == 0x80) {
    --end;  // To the start of a character.
  }
  return strformat("{}…", text.substr(0, end));
}

/// `raw` as text in an HTML-like label. All that comes from a model goes through here.
std::string label_text(std::string_view raw) {
  // Graphviz expands escapes such as `\N` even in such a label, and XML forbids U+FFFE and U+FFFF.
  constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
      {"&", "&amp;"},
      {"<", "&lt;"},
      {">", "&gt;"},
      {"]", "&#93;"},
      {"\\", R"(\\)"},
      {"\n", R"(\\n)"},
      {"\t", R"(\\t)"},
      {"\xef\xbf\xbe", R"(\\xef\\xbf\\xbe)"},
      {"\xef\xbf\xbf", R"(\\xef\\xbf\\xbf)"}};
  const std::string text = shortened(printable_lines(raw));
  std::string label;
  for (std::string_view rest = text; !rest.empty();) {
    std::pair next = {rest.substr(0, 1), rest.substr(0, 1)};
    for (const auto& escape : kEscapes) {
      if (rest.starts_with(escape.first)) next = escape;
    }
    label += next.second;
    rest.remove_prefix(next.first.size());
  }
  return label.empty() ? " " : label;  // An empty element is a syntax error.
}

/// Adjacent operands with the same text share a line: "mean, variance f32[64]".
std::vector<std::string> inline_lines(const Box& box) {
  std::vector<std::string> lines;
  std::string roles;
  for (std::size_t i = 0; i < box.inflows.size(); ++i) {
    const Inflow& inflow = box.inflows[i];
    if (inflow.inline_text.empty()) continue;
    roles += inflow.role;
    const Inflow* next = i + 1 < box.inflows.size() ? &box.inflows[i + 1] : nullptr;
    if (next && next->inline_text == inflow.inline_text) {
      roles += ", ";
    } else {
      lines.push_back(strformat("{} {}", std::exchange(roles, {}), inflow.inline_text));
    }
  }
  return lines;
}

std::string table_rows(const auto& lines, std::string_view font) {
  std::string rows;
  for (std::size_t i = 0; i < lines.size() && i <= kMostLines; ++i) {
    const std::string text =
        i < kMostLines ? label_text(lines[i]) : strformat("and {} more", lines.size() - i);
    rows += strformat("<tr><td><font {}>{}</font></td></tr>\n", font, text);
  }
  return rows;
}

/// "12 conv2d, 9 relu, 4 add, …"
std::string commonest_titles(std::span<const Box> boxes) {
  constexpr std::size_t kMostTitles = 3;
  std::map<std::string_view, std::size_t> counts;
  for (const Box& box : boxes) {
    ++counts[box.title];
  }
  using Count = std::pair<std::string_view, std::size_t>;
  std::vector<Count> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), &Count::second);
  sorted.resize(std::min(sorted.size(), kMostTitles));
  const auto spell = [](const Count& count) {
    return strformat("{} {}", count.second, count.first);
  };
  return join(sorted, ", ", spell) + (counts.size() > kMostTitles ? ", …" : "");
}

class DotWriter {
 public:
  DotWriter(const Diagram& diagram, const Sheet& sheet)
      : diagram_(diagram), sheet_(sheet), text_(kPreamble) {}

  std::string write() && {
    write_contents(diagram_.top);
    for (BoxId id = sheet_.span.first; id < sheet_.span.end; ++id) {
      write_arrows_into(id);
      if (diagram_.boxes[id].last_reader >= sheet_.span.end) write_exit(id);
    }
    for (const Step step : diagram_.steps) {
      if (!sheet_.span.contains(step.from) || !sheet_.span.contains(step.to)) continue;
      write_edge(step.from, step.to, nullptr, R"(style=dashed color="#8b72cc")");
    }
    return std::move(text_) + "}\n";
  }

 private:
  const Fold* fold_of(BoxId id) const {
    const auto holds = [id](const Fold& fold) { return fold.span.contains(id); };
    const auto found = std::ranges::find_if(sheet_.folds, holds);
    return found == sheet_.folds.end() ? nullptr : &*found;
  }

  /// The name in the graph of what shows this box.
  std::string node_of(BoxId id) const {
    if (const Fold* fold = fold_of(id)) return strformat("fold{}", fold->sheet);
    return strformat("{}{}", sheet_.span.contains(id) ? "box" : "entry", id);
  }

  void write_contents(const Frame& frame) {
    const auto first = std::ranges::lower_bound(frame.boxes, sheet_.span.first);
    for (auto id = first; id != frame.boxes.end() && *id < sheet_.span.end; ++id) {
      write_node(*id);
    }
    for (const Frame& inner : frame.frames) {
      const Fold* fold = inner.span.size() > 0 ? fold_of(inner.span.first) : nullptr;
      if (fold && fold->span.contains(inner.span)) {
        write_node(inner.span.first);
      } else if (sheet_.span.contains(inner.span)) {
        write_frame(inner);
      } else if (inner.span.contains(sheet_.span)) {
        write_contents(inner);
      }
    }
  }

  void write_frame(const Frame& frame) {
    text_ += strformat(
        "subgraph cluster{} {{\n"
        "graph [label=\"{}\" style=\"rounded,filled\" color=\"#c5b7ea\" fillcolor=\"{}\"]\n",
        frames_++, frame.label, frame.label.empty() ? "#f7f4fe" : "#ffffff");
    write_contents(frame);
    text_ += "}\n";
  }

  void write_node(BoxId id) {
    const std::string node = node_of(id);
    if (!nodes_.insert(node).second) return;
    if (const Fold* fold = fold_of(id)) {
      const std::span boxes =
          std::span(diagram_.boxes).subspan(fold->span.first, fold->span.size());
      std::vector<std::string> details = {
          strformat("{}: {}", count_of(boxes.size(), "op"), commonest_titles(boxes))};
      if (!fold->place.empty()) details.insert(details.begin(), "in " + fold->place);
      write_table(node, kFoldStyle, fold->title, table_rows(details, kDetailFont));
      return;
    }
    const Box& box = diagram_.boxes[id];
    write_table(node, box_colors(box.kind), box.title,
                table_rows(box.names, kNameFont) + table_rows(inline_lines(box), kDetailFont));
  }

  void write_table(std::string_view node, std::string_view style, std::string_view title,
                   std::string_view rows) {
    text_ += strformat(
        "{0} [id={0} {1} label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"1\">\n"
        "<tr><td><b>{2}</b></td></tr>\n{3}</table>>]\n",
        node, style, label_text(title), rows);
  }

  /// Stands for the part of the model that is on other sheets, and leads to the box `beyond`.
  void write_stub(const std::string& node, BoxId beyond, std::string_view text) {
    if (!nodes_.insert(node).second) return;
    text_ += strformat("{} [class=\"beyond{}\" {} label=<{}>]\n", node, beyond, kStubStyle,
                       label_text(text));
  }

  static std::string_view name_of(const Box& box) {
    return box.names.empty() ? box.title : box.names.front();
  }

  void write_exit(BoxId id) {
    const BoxId reader = diagram_.boxes[id].last_reader;
    const std::string exit = strformat("exit{}", id);
    write_stub(exit, reader, name_of(diagram_.boxes[id]));
    text_ += strformat("{} -> {}\n", node_of(id), exit);
  }

  void write_arrows_into(BoxId id) {
    for (const Inflow& inflow : diagram_.boxes[id].inflows) {
      if (!inflow.source || !inflow.inline_text.empty()) continue;
      const Box& source = diagram_.boxes[*inflow.source];
      if (!sheet_.span.contains(*inflow.source)) {
        write_stub(node_of(*inflow.source), *inflow.source, name_of(source));
      }
      std::string label = label_text(to_string(inflow.value->type()));
      if (source.names.size() > 1 || fold_of(*inflow.source)) {
        label = strformat("{}<br/>&#160;{}", label_text(inflow.value->name()), label);
      }
      write_edge(*inflow.source, id, inflow.value, strformat("label=<&#160;{}>", label));
    }
  }

  void write_edge(BoxId from, BoxId to, const Value* value, std::string_view attributes) {
    const std::string tail = node_of(from);
    const std::string head = node_of(to);
    std::set<const Value*>& drawn = edges_[{tail, head}];
    const bool is_crowded = drawn.size() >= kMostArrowsOfFolds && (fold_of(from) || fold_of(to));
    if (tail == head || is_crowded || !drawn.insert(value).second) return;
    text_ += strformat("{} -> {} [class=\"from{} to{}\" {}]\n", tail, head, from, to, attributes);
  }

  const Diagram& diagram_;
  const Sheet& sheet_;
  std::string text_;
  std::size_t frames_ = 0;
  std::set<std::string> nodes_;
  std::map<std::pair<std::string, std::string>, std::set<const Value*>> edges_;
};

}  // namespace

std::string to_dot(const Diagram& diagram, const Sheet& sheet) {
  return DotWriter(diagram, sheet).write();
}

}  // namespace pirkit::view
