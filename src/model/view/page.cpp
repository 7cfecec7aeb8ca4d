#include "model/view/page.h"

#include "support/format.h"
#include "support/json_text.h"
#include "support/text.h"

namespace pirkit::view {
namespace {

/// An attribute can hold a whole tensor.
constexpr std::size_t kMostAttributeBytes = 2000;

std::string json_list(const auto& items, auto spell) {
  return '[' + join(items, ",", spell) + ']';
}

std::string inflow_json(const Inflow& inflow) {
  const bool has_elements = inflow.inline_text.starts_with('=');
  return json_object({
      {"role", json_string(inflow.role)},
      {"name", json_string(inflow.value->name())},
      {"type", json_string(to_string(inflow.value->type()))},
      {"elements", json_string(has_elements ? inflow.inline_text : "")},
      {"source", inflow.source ? std::to_string(*inflow.source) : "null"},
  });
}

std::string result_json(const Value* result) {
  return json_object({
      {"name", json_string(result->name())},
      {"type", json_string(to_string(result->type()))},
  });
}

std::string attribute_json(const NamedAttribute& attribute) {
  std::string text = to_string(attribute.value);
  if (text.size() > kMostAttributeBytes) text = text.substr(0, kMostAttributeBytes) + "…";
  return json_array({json_string(attribute.name), json_string(text)});
}

std::string box_json(const Box& box) {
  const Operation* op = box.op;
  return json_object({
      {"title", json_string(box.title)},
      {"op", json_string(op ? op->name().str() : "")},
      {"place", json_string(op ? to_string(op->location()) : "")},
      {"names", json_list(box.names, json_string)},
      {"operands", json_list(box.inflows, inflow_json)},
      {"results", json_list(box.results, result_json)},
      {"attributes", op ? json_list(op->attrs(), attribute_json) : "[]"},
  });
}

std::string sheet_json(const Sheet& sheet) {
  return json_object(
      {{"title", json_string(sheet.title)}, {"parent", std::to_string(sheet.parent)}});
}

/// Graphviz writes a whole document for each graph.
std::string svg_elements(std::string_view documents) {
  constexpr std::string_view kEndTag = "</svg>";
  std::string elements;
  for (std::size_t start = documents.find("<svg"); start != std::string_view::npos;
       start = documents.find("<svg", start + 1)) {
    elements += documents.substr(start, documents.find(kEndTag, start) - start);
    elements += kEndTag;
  }
  return elements;
}

/// Escapes each `<`, so that nothing in `json` can end the script element that holds it.
std::string inert(std::string_view json) {
  std::string text;
  for (const char character : json) {
    text += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
  }
  return text;
}

}  // namespace

std::string to_page(const Diagram& diagram, const std::vector<Sheet>& sheets, std::string_view svg,
                    std::string_view title) {
  constexpr std::string_view kMarker = "<!-- model -->";
  const std::string details = json_object({{"title", json_string(title)},
                                           {"sheets", json_list(sheets, sheet_json)},
                                           {"boxes", json_list(diagram.boxes, box_json)}});
  std::string page(page_template());
  return page.replace(page.find(kMarker), kMarker.size(),
                      strformat(R"({}<script id="model" type="application/json">{}</script>)",
                                svg_elements(svg), inert(details)));
}

}  // namespace pirkit::view
