#include "formats/yaml/yaml.h"

#include <map>

#include <yaml.h>

#include "pirkit/support/limits.h"
#include "support/format.h"
#include "support/json_text.h"
#include "support/text.h"

namespace pirkit::yaml {
namespace {

using Kind = Node::Kind;

std::string to_string(const yaml_char_t* text) {
  return text ? reinterpret_cast<const char*>(text) : "";
}

/// Builds the tree from libyaml's events, since its own loader has no limits.
class Parser {
 public:
  explicit Parser(std::string_view text) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()),
                                 text.size());
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  std::shared_ptr<const Node> document() {
    advance();  // To the start of the stream.
    if (advance() == YAML_STREAM_END_EVENT) return std::make_shared<Node>();
    advance();
    std::shared_ptr<const Node> root = node(0);
    advance();  // Text after the root is a fault.
    return root;
  }

 private:
  /// A node, with the size and height that it would have if its aliases were expanded.
  struct Anchored {
    std::shared_ptr<const Node> node;
    std::size_t bytes;
    std::size_t height;
  };

  [[noreturn]] static void fail_at(const yaml_mark_t& mark, std::string cause) {
    throw Error(ErrorKind::Format, std::move(cause),
                strformat("line {}, column {}", mark.line + 1, mark.column + 1));
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    if (!parser_.problem) throw std::bad_alloc();
    if (parser_.error != YAML_READER_ERROR) fail_at(parser_.problem_mark, parser_.problem);
    throw Error(ErrorKind::Format, parser_.problem, strformat("byte {}", parser_.problem_offset));
  }

  void count(std::size_t bytes, std::size_t depth) {
    bytes_ += bytes;
    deepest_ = std::max(deepest_, depth);
    if (bytes_ > limits::kYamlBytes) {
      fail_at(event_.start_mark,
              strformat("it expands past the limit of {} MiB", limits::kYamlBytes >> 20));
    }
    if (depth > limits::kYamlDepth) {
      fail_at(event_.start_mark,
              strformat("it is nested past the limit of {} levels", limits::kYamlDepth));
    }
  }

  std::shared_ptr<const Node> alias(std::size_t depth) {
    const auto found = anchors_.find(to_string(event_.data.alias.anchor));
    if (found == anchors_.end()) fail_at(event_.start_mark, "this alias has no anchor before it");
    count(found->second.bytes, depth + found->second.height);
    return found->second.node;
  }

  /// Reads the node that starts with the current event.
  std::shared_ptr<const Node> node(std::size_t depth) {
    // Each node counts for something, so that very many empty ones reach the limit too.
    constexpr std::size_t kBytesOfANode = 16;
    if (event_.type == YAML_ALIAS_EVENT) return alias(depth);
    const std::size_t bytes_before = bytes_;
    const std::size_t deepest_before = std::exchange(deepest_, depth);
    count(kBytesOfANode, depth);
    const std::string anchor = current_anchor();
    auto made = std::make_shared<Node>();
    if (event_.type == YAML_SCALAR_EVENT) {
      read_scalar(*made);
      count(made->text.size(), depth);
    } else {
      read_collection(*made, depth);
    }
    if (!anchor.empty()) anchors_[anchor] = {made, bytes_ - bytes_before, deepest_ - depth};
    deepest_ = std::max(deepest_, deepest_before);
    return made;
  }

  std::string current_anchor() const {
    if (event_.type == YAML_SCALAR_EVENT) return to_string(event_.data.scalar.anchor);
    return to_string(event_.type == YAML_SEQUENCE_START_EVENT ? event_.data.sequence_start.anchor
                                                              : event_.data.mapping_start.anchor);
  }

  void read_scalar(Node& node) const {
    const auto& scalar = event_.data.scalar;
    node.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const bool spells_null = node.text.empty() || node.text == "null" || node.text == "~";
    node.kind = scalar.style == YAML_PLAIN_SCALAR_STYLE && spells_null ? Kind::Null : Kind::Scalar;
  }

  void read_collection(Node& collection, std::size_t depth) {
    const bool is_mapping = event_.type == YAML_MAPPING_START_EVENT;
    collection.kind = is_mapping ? Kind::Mapping : Kind::Sequence;
    while (advance() != (is_mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
      if (is_mapping) {
        collection.keys.push_back(node(depth + 1));
        advance();
      }
      collection.values.push_back(node(depth + 1));
    }
  }

  yaml_parser_t parser_ = {};
  yaml_event_t event_ = {};
  std::map<std::string, Anchored> anchors_;
  std::size_t bytes_ = 0;
  std::size_t deepest_ = 0;
};

/// JSON and YAML's flow style differ only in how they spell a scalar.
std::string spell(const Node& node, std::string (*spell_scalar)(std::string_view)) {
  if (node.kind == Kind::Null) return "null";
  if (node.kind == Kind::Scalar) return spell_scalar(node.text);
  std::vector<std::string> items;
  for (std::size_t i = 0; i < node.values.size(); ++i) {
    const std::string key = node.keys.empty() ? "" : spell_scalar(node.keys[i]->text) + ": ";
    items.push_back(key + spell(*node.values[i], spell_scalar));
  }
  return node.kind == Kind::Mapping ? '{' + join(items, ", ") + '}' : json_array(items);
}

}  // namespace

const Node& Node::operator[](std::string_view key) const {
  static const Node kAbsent;
  // Of two equal keys, the later one counts.
  for (std::size_t i = keys.size(); i-- > 0;) {
    if (keys[i]->text == key) return *values[i];
  }
  return kAbsent;
}

std::shared_ptr<const Node> parse(std::string_view text) {
  if (text.size() > limits::kYamlBytes) {
    fail_format("it is past the limit of {} MiB", limits::kYamlBytes >> 20);
  }
  return Parser(text).document();
}

std::string to_json(const Node& node) {
  return spell(node, json_string);
}

std::string to_flow_text(const Node& node) {
  return spell(node, printable);
}

}  // namespace pirkit::yaml
