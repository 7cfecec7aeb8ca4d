#include "model/view/dot.h"

#include <set>

#include "support/format.h"
#include "support/text.h"

namespace pirkit::view {
namespace {

constexpr std::size_t kMostLineBytes = 80;
constexpr std::size_t kMostLines = 8;

/// The limits on iterations keep a large graph to seconds, and a small one stays below them.
constexpr std::string_view kPreamble = R"(digraph model {
graph [fontname=Arial fontsize=11 fontcolor="#6b4fb0" labeljust=l pad=0.25 nodesep=0.3
       ranksep=0.25 newrank=true nslimit=2 mclimit=0.5]
node [fontname=Arial fontsize=12 fontcolor="#1c2430" shape=box style="rounded,filled"
      margin="0.15,0.06" height=0.3]
edge [fontname=Arial fontsize=9 fontcolor="#566273" color="#8793a4" arrowsize=0.6]
)";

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
  // Graphviz expands `\N` and its kin even in such a label, and XML forbids U+FFFE and U+FFFF.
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

/// Neighbours that read the same share a line: "mean, variance f32[64]".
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

class DotWriter {
 public:
  explicit DotWriter(const Diagram& diagram) : diagram_(diagram), text_(kPreamble) {}

  std::string write() && {
    write_contents(diagram_.top);
    for (BoxId id = 0; id < diagram_.boxes.size(); ++id) {
      write_arrows_into(id);
    }
    for (const Step step : diagram_.steps) {
      write_edge(step.from, step.to, R"(style=dashed color="#8b72cc")");
    }
    return std::move(text_) + "}\n";
  }

 private:
  void write_contents(const Frame& frame) {
    for (const BoxId id : frame.boxes) {
      write_box(id);
    }
    for (const Frame& inner : frame.frames) {
      text_ += strformat(
          "subgraph cluster{} {{\n"
          "graph [label=\"{}\" style=\"rounded,filled\" color=\"#c5b7ea\" fillcolor=\"{}\"]\n",
          frames_++, inner.label, inner.label.empty() ? "#f7f4fe" : "#ffffff");
      write_contents(inner);
      text_ += "}\n";
    }
  }

  void write_box(BoxId id) {
    const Box& box = diagram_.boxes[id];
    text_ += strformat(
        "{0} [id=box{0} {1} label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"1\">\n"
        "<tr><td><b>{2}</b></td></tr>\n{3}{4}</table>>]\n",
        id, box_colors(box.kind), label_text(box.title),
        table_rows(box.names, R"(point-size="10")"),
        table_rows(inline_lines(box), R"(point-size="9" color="#566273")"));
  }

  void write_arrows_into(BoxId id) {
    std::set<const Value*> drawn;
    for (const Inflow& inflow : diagram_.boxes[id].inflows) {
      const bool has_arrow = inflow.source && inflow.inline_text.empty();
      if (!has_arrow || !drawn.insert(inflow.value).second) continue;
      std::string label = label_text(to_string(inflow.value->type()));
      if (diagram_.boxes[*inflow.source].names.size() > 1) {
        label = strformat("{}<br/>&#160;{}", label_text(inflow.value->name()), label);
      }
      write_edge(*inflow.source, id, strformat("label=<&#160;{}>", label));
    }
  }

  void write_edge(BoxId from, BoxId to, std::string_view attributes) {
    text_ += strformat("{0} -> {1} [class=\"from{0} to{1}\" {2}]\n", from, to, attributes);
  }

  const Diagram& diagram_;
  std::string text_;
  std::size_t frames_ = 0;
};

}  // namespace

std::string to_dot(const Diagram& diagram) {
  return DotWriter(diagram).write();
}

}  // namespace pirkit::view
