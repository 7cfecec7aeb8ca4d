#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "formats/text/syntax.h"
#include "ops/record_parser.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "pirkit/text.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace text {
namespace {

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

bool is_word(std::string_view name) {
  const auto fits = [](char c) { return is_letter(c) || is_digit(c) || c == '.' || c == '@'; };
  return !name.empty() && name != "_" && is_letter(name[0]) && std::ranges::all_of(name, fits);
}

std::string word_or_quoted(std::string_view name) {
  return is_word(name) ? std::string(name) : quote(name);
}

AttrKind number_kind(Attribute attribute) {
  for (const AttrKind kind : {AttrKind::I32, AttrKind::I64, AttrKind::F32, AttrKind::F64}) {
    if (AttrType{kind}.admits(attribute)) return kind;
  }
  return AttrKind::Any;
}

/// A number shows its width where that is not the one implied.
std::string spell_single(Attribute attribute, AttrKind implied) {
  std::string text = to_string(attribute);
  const AttrKind kind = number_kind(attribute);
  if (kind == AttrKind::Any || implied == AttrKind::Any) return text;
  text.resize(std::min(text.find(':'), text.size()));
  return kind == implied ? text : strformat("{}:{}", text, attr_kind_name(kind));
}

std::string spell(Attribute attribute, AttrType declared) {
  const auto* elements = attribute.get_if<ArrayAttr>();
  if (declared.kind == AttrKind::IntArray) {
    if (elements) return "any" + to_string(attribute);
    if (attribute.is<IntArray>()) return to_string(attribute).substr(sizeof("ints") - 1);
  }
  AttrKind implied = implied_number_kind(declared);
  if (!elements) return spell_single(attribute, implied);

  std::string prefix;
  for (const AttrKind wide : {AttrKind::I64, AttrKind::F64}) {
    if (implied == wide || elements->empty() || !AttrType{wide, true}.admits(attribute)) continue;
    implied = wide;
    prefix = attr_kind_name(wide);
  }
  const auto spell_element = [&](Attribute element) { return spell_single(element, implied); };
  return prefix + '[' + join(*elements, ", ", spell_element) + ']';
}

/// Whether an attribute is one of those that hold a bool for each result.
bool is_flag(const Operation& op, std::string_view name) {
  if (name == "stop_gradient" || name == "persistable") return true;
  return op.is("builtin.parameter") && (name == "trainable" || name == "need_clip" ||
                                        name == "is_parameter" || name == "is_distributed");
}

std::string spell_flag(const Operation& op, const NamedAttribute& flag) {
  const auto* bits = flag.value.get_if<ArrayAttr>();
  for (const bool bit : {true, false}) {
    const auto is_bit = [bit](Attribute one) { return one.is<bool>() && one.as_bool() == bit; };
    if (bits && bits->size() == op.num_results() && std::ranges::all_of(*bits, is_bit)) {
      return std::string(bit ? "" : "!").append(flag.name);
    }
  }
  return strformat("{} = {}", flag.name.str(), to_string(flag.value));
}

class Printer {
 public:
  std::string take_text() { return std::move(out_); }

  void print_program(const Program& program) {
    const PirHeader& header = program.header();
    out_ += strformat("pir {}", kFormatVersion);
    if (header.version != kNewestPirVersion) {
      out_ += strformat(", json_version = {}", header.version);
    }
    if (!header.trainable) out_ += ", trainable = false";
    print_blocks(program.region(), 0);
    out_ += '\n';
  }

  void print_op(const Operation& op, std::size_t depth) {
    print_each(op.results(), [this](const Value* result) { print_value(result); });
    if (op.num_results() > 0) out_ += " = ";
    const OpDef* def = definition(op);
    print_op_name(op, def);
    print_operands_and_attributes(op, def);
    if (op.num_results() > 0) out_ += " : ";
    print_each(op.results(), [this](const Value* result) { print_type(result->type()); });
    print_flags(op);
    for (const Region* region : op.regions()) {
      out_ += " {";
      print_blocks(*region, depth + 1);
      start_line(depth);
      out_ += '}';
    }
  }

 private:
  template <class Range, class Print>
  void print_each(const Range& items, Print print_item) {
    std::string_view separator;
    for (const auto& item : items) {
      out_ += std::exchange(separator, ", ");
      print_item(item);
    }
  }

  /// Goes before each item of a list in parentheses.
  void separate() {
    if (out_.back() != '(') out_ += ", ";
  }

  void start_line(std::size_t depth) { out_.append("\n").append(2 * depth, ' '); }

  void print_blocks(const Region& region, std::size_t depth) {
    if (region.blocks().empty()) {
      start_line(depth);
      out_ += "^none";
    }
    for (const Block* block : region.blocks()) {
      const bool has_arguments = !block->arguments().empty() || !block->keyword_arguments().empty();
      if (has_arguments || region.blocks().size() > 1) {
        start_line(depth);
        print_arguments(*block);
      }
      for (const Operation& op : *block) {
        start_line(depth);
        print_op(op, depth);
      }
    }
  }

  void print_arguments(const Block& block) {
    out_ += "^(";
    for (const ValueRange arguments : {block.arguments(), block.keyword_arguments()}) {
      for (const Value* argument : arguments) {
        separate();
        if (!argument->keyword().empty()) out_ += word_or_quoted(argument->keyword()) + " = ";
        print_value(argument);
        out_ += ": ";
        print_type(argument->type());
      }
    }
    out_ += ')';
  }

  void print_op_name(const Operation& op, const OpDef* def) {
    if (op.dialect().empty()) {
      out_ += quote(op.name());
    } else {
      out_ += def && op.dialect() == "pd_op" ? op.short_name() : word_or_quoted(op.name());
    }
  }

  void print_operands_and_attributes(const Operation& op, const OpDef* def) {
    out_ += '(';
    print_each(op.operands(), [this](const Value* operand) { print_value(operand); });
    for (const auto& [name, value] : op.attrs()) {
      if (is_flag(op, name)) continue;
      separate();
      std::string& text = attributes_[{def, name.index(), value.storage()}];
      if (text.empty()) {
        text = word_or_quoted(name) + " = " + spell(value, declared_type(def, name));
      }
      out_ += text;
    }
    out_ += ')';
  }

  void print_flags(const Operation& op) {
    bool is_first = true;
    for (const NamedAttribute& attr : op.attrs()) {
      if (!is_flag(op, attr.name)) continue;
      out_.append(std::exchange(is_first, false) ? " (" : ", ").append(spell_flag(op, attr));
    }
    if (!is_first) out_ += ')';
  }

  void print_value(const Value* value) {
    if (!value) {
      out_ += '_';
      return;
    }
    if (value->name().empty()) name_values(value->program());
    const std::string_view name = value->name();
    const bool is_number = !name.empty() && std::ranges::all_of(name, is_digit);
    out_.append("%").append(is_number || is_word(name) ? name : quote(name));
  }

  void print_type(Type type) {
    std::string& text = types_[type];
    if (text.empty()) text = to_string(type);
    out_ += text;
  }

  std::string out_;
  // Spelled once each: a program has few distinct ones.
  std::unordered_map<Type, std::string> types_;
  std::map<std::tuple<const OpDef*, std::uint32_t, const AttributeStorage*>, std::string>
      attributes_;
};

}  // namespace
}  // namespace text

std::string to_text(Program& program) {
  name_values(program);
  text::Printer printer;
  printer.print_program(program);
  return printer.take_text();
}

std::string to_text(const Operation& op) {
  text::Printer printer;
  printer.print_op(op, 0);
  return printer.take_text();
}

}  // namespace pirkit
