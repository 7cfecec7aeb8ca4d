#include "import/legacy/prototype.h"

#include <algorithm>

#include "formats/program_desc/fields.h"
#include "ops/record_parser.h"

namespace pirkit::legacy {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kGenerated =
#include "import/legacy/prototypes.inc"
    ;

constexpr std::string_view kOtherReleases =
#include "import/legacy/other_prototypes.inc"
    ;

template <class Proto>
const Proto* find_named(const std::vector<Proto>& protos, std::string_view name) {
  for (const Proto& proto : protos) {
    if (proto.name == name) return &proto;
  }
  return nullptr;
}

/// `name(inputs; attributes) -> (outputs) of forward version 1`
class PrototypeParser {
 public:
  PrototypeParser(Context& context, std::string_view line) : context_(context), lexer_(line) {}

  Prototype parse() {
    Prototype proto;
    proto.name = parse_name();
    lexer_.expect("(");
    proto.inputs = parse_slots();
    for (bool more = lexer_.accept(";"); more; more = lexer_.accept(",")) {
      proto.attributes.push_back(parse_attribute());
    }
    lexer_.expect(")");
    lexer_.expect("->");
    lexer_.expect("(");
    proto.outputs = parse_slots();
    lexer_.expect(")");
    if (lexer_.accept("of")) {
      proto.forward = Prototypes::of(context_).find(lexer_.peek().text);
      if (!proto.forward) lexer_.fail_expected("the name of an op");
      lexer_.take();
      proto.attributes = proto.forward->attributes;
    }
    if (lexer_.accept("version")) proto.version = static_cast<std::int32_t>(lexer_.integer());
    lexer_.expect_end();
    return proto;
  }

 private:
  Identifier parse_name() {
    if (lexer_.at(Token::Kind::String)) return context_.identifier(lexer_.string());
    return context_.identifier(lexer_.word());
  }

  std::vector<SlotProto> parse_slots() {
    std::vector<SlotProto> slots;
    for (bool more = lexer_.at(Token::Kind::Word); more; more = lexer_.accept(",")) {
      SlotProto& slot = slots.emplace_back(SlotProto{parse_name()});
      slot.is_list = lexer_.accept("[");
      if (slot.is_list) lexer_.expect("]");
      slot.is_optional = lexer_.accept("?");
    }
    return slots;
  }

  AttrProto parse_attribute() {
    AttrProto attribute;
    attribute.is_hint = lexer_.accept("~");
    attribute.takes_tensor = lexer_.accept("*");
    attribute.name = parse_name();
    lexer_.expect(":");
    const std::optional<AttrKind> kind = attr_kind_from_name(lexer_.peek().text);
    if (!kind) lexer_.fail_expected("the kind of an attribute");
    lexer_.take();
    attribute.kind = *kind;
    if (lexer_.accept("=")) {
      attribute.default_value = parse_literal(context_, lexer_, value_type(*kind));
    }
    return attribute;
  }

  Context& context_;
  Lexer lexer_;
};

pirkit::AttrKind element_type(AttrKind kind) {
  switch (element_kind(kind)) {
    case AttrKind::Boolean: return pirkit::AttrKind::Bool;
    case AttrKind::Long: return pirkit::AttrKind::I64;
    case AttrKind::Float: return pirkit::AttrKind::F32;
    case AttrKind::Float64: return pirkit::AttrKind::F64;
    case AttrKind::Scalar: return pirkit::AttrKind::Scalar;
    case AttrKind::String:
    case AttrKind::Var: return pirkit::AttrKind::String;
    default: return pirkit::AttrKind::I32;
  }
}

}  // namespace

AttrType value_type(AttrKind kind) {
  return {element_type(kind), is_list(kind)};
}

const SlotProto* Prototype::find_input(std::string_view slot) const {
  return find_named(inputs, slot);
}

const SlotProto* Prototype::find_output(std::string_view slot) const {
  return find_named(outputs, slot);
}

const AttrProto* Prototype::find_attribute(std::string_view attribute) const {
  return find_named(attributes, attribute);
}

Prototypes::Prototypes(Context& context) : context_(context) {
  index(kGenerated);
  index(kOtherReleases);
}

void Prototypes::index(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (!line.empty() && line[0] != '#') entries_[first_word(line)].line = line;
  }
}

const Prototype* Prototypes::find(std::string_view name) {
  Entry* entry = entries_.find(name);
  if (!entry) return nullptr;
  if (!entry->parsed) {
    entry->parsed = std::make_unique<Prototype>(PrototypeParser(context_, entry->line).parse());
  }
  return entry->parsed.get();
}

std::vector<const Prototype*> Prototypes::all() {
  std::vector<const Prototype*> protos;
  entries_.for_each([&](const Entry& entry) { protos.push_back(find(entry.name)); });
  std::ranges::sort(protos, {}, [](const Prototype* proto) { return proto->name.str(); });
  return protos;
}

}  // namespace pirkit::legacy
