#include <deque>

#include "formats/pir_json/cursor.h"
#include "formats/pir_json/json_text.h"
#include "formats/pir_json/pir_json.h"
#include "formats/pir_json/read_constants.h"
#include "formats/pir_json/value_table.h"
#include "formats/pir_json/vocabulary.h"
#include "ir/side_table.h"
#include "pirkit/support/limits.h"
#include "support/format.h"
#include "support/memo.h"
#include "support/text.h"

namespace pirkit::pir_json {
namespace {

PirHeader read_header(const Node& base_code) {
  const Node magic = base_code["magic"];
  if (magic.string() != "pir") magic.fail_expected("\"pir\"");
  const Node version = base_code["version"];
  if (version.integer() < 0) version.fail_expected("a version");
  if (version.integer() > kNewestPirVersion) {
    version.fail(strformat("version {} is newer than any that this pirkit knows (0 to {})",
                           version.integer(), kNewestPirVersion));
  }
  const std::optional<Node> trainable = base_code.find("trainable");
  return {version.integer_of<int>(), trainable && trainable->boolean()};
}

template <class Result, class Decode>
const Result& decode_once(Memo<Result>& memo, Cursor& cursor, Decode decode) {
  return memo.get(cursor.text(), [&] { return decode(cursor.parsed()); });
}

using NamedAttributes = std::vector<NamedAttribute>;

/// What has been read of an op. Its keys come in any order, so the op is made after the last one.
struct OpParts {
  /// The lists "A", "OA", "DA" and "QA". Only a parameter has the last two.
  std::array<NamedAttributes, 4> attrs;
  std::vector<Value*> operands;
  std::vector<std::int64_t> result_ids;
  std::vector<Type> result_types;
  std::vector<Region*> regions;

  void clear() {
    for (NamedAttributes& list : attrs) {
      list.clear();
    }
    operands.clear();
    result_ids.clear();
    result_types.clear();
    regions.clear();
  }
};

class ProgramReader {
 public:
  ProgramReader(Program& program, std::string_view text)
      : program_(program),
        context_(program.context()),
        may_have_keywords_(text.find("kwargs") != std::string_view::npos),
        values_(text.size()) {}

  /// Returns the notes.
  std::vector<std::string> run(Cursor& root) {
    const bool is_pir = root.look_up(
        "base_code", [&](Cursor& header) { program_.header() = read_header(header.parsed()); });
    if (!is_pir) root.fail("it is JSON, but no PIR program: it has no \"base_code\"");
    const auto read_body = [&](Cursor& block) { read_block(block, program_.body(), 0); };
    const auto read_top = [&](Cursor& region) { read_sole_item(region, "blocks", read_body); };
    const auto read_all = [&](Cursor& program) { read_sole_item(program, "regions", read_top); };
    root.read_fields(Field{"program", read_all});
    if (!lost_keywords_) return {};
    return {
        "Paddle lost the keyword arguments of a block when it saved this file; no op uses them"};
  }

 private:
  static void read_sole_item(Cursor& object, std::string_view key,
                             FunctionRef<void(Cursor&)> read) {
    object.read_fields(Field{key, [&](Cursor& list) { list.for_each_of(1, read); }});
  }

  // Blocks.

  void read_block(Cursor& cursor, Block& block, std::size_t depth) {
    if (depth > limits::kRegionDepth) {
      cursor.fail(strformat("regions are nested past the limit of {}", limits::kRegionDepth));
    }
    if (depth == parts_by_depth_.size()) parts_by_depth_.emplace_back();
    if (!cursor.look_up("args", [&](Cursor& list) { read_arguments(list.parsed(), block); })) {
      cursor.path().fail_missing("args");
    }
    // Looking up a key that is absent scans all the ops, so it is avoided where possible.
    if (may_have_keywords_) {
      cursor.look_up("kwargs", [&](Cursor& list) { read_keywords(list.parsed(), block); });
    }

    const std::size_t block_number = block_count_++;
    const auto append_op = [&](Cursor& item) {
      Operation& op = read_op(item, depth);
      op.set_location(Location::in_block(block_number, block.size()));
      block.push_back(op);
    };
    cursor.read_fields(Field{"ops", [&](Cursor& list) { list.for_each(append_op); }});
  }

  void read_arguments(const Node& list, Block& block) {
    list.for_each([&](const Node& argument) {
      define_argument(argument["#"], block.add_argument(read_type(context_, argument["TT"])));
    });
  }

  void read_keywords(const Node& list, Block& block) {
    // Paddle puts the positional arguments here a second time, in place of the keyword arguments.
    lost_keywords_ |= list.size() == 0;
    list.for_each([&](const Node& argument) {
      if (!argument.find("key") && values_.find(argument["#"].integer())) {
        lost_keywords_ = true;
        return;
      }
      const Node key = argument["key"];
      if (key.string().empty() || block.find_keyword_argument(key.string())) {
        key.fail_expected("a key that is neither empty nor taken");
      }
      const Type type = read_type(context_, argument["TT"]);
      define_argument(argument["#"], block.add_keyword_argument(key.string(), type));
    });
  }

  void define_argument(const Node& id, Value* argument) {
    values_.define(values_.claim(id.integer(), id.path()), argument);
  }

  /// The op that will own the region does not exist yet, so a temporary op holds it.
  Region& read_region(Cursor& cursor, std::size_t depth) {
    Region& region = program_.create_op({}, {}, {}, {}, 1).region(0);
    const auto append_block = [&](Cursor& item) { read_block(item, region.add_block(), depth); };
    cursor.read_fields(Field{"blocks", [&](Cursor& list) { list.for_each(append_block); }});
    return region;
  }

  // Ops.

  Operation& read_op(Cursor& cursor, std::size_t depth) {
    Identifier name;
    const auto read_name = [&](Cursor& tag) {
      name = decode_once(op_names_, tag, [&](const Node& node) {
        if (node.string().empty()) node.fail("the op has no name");
        return context_.identifier(op_name_from_tag(node.string()));
      });
    };
    if (!cursor.look_up("#", read_name)) cursor.path().fail_missing("#");

    OpParts& parts = parts_by_depth_[depth];
    parts.clear();
    if (name == parameter_tag_) {
      read_parameter_parts(cursor, parts);
      return make_op(parameter_, parts);
    }
    read_op_parts(cursor, parts, depth);
    return make_op(name, parts);
  }

  void read_op_parts(Cursor& cursor, OpParts& parts, std::size_t depth) {
    const auto add_operand = [&](Cursor& item) {
      item.read_fields(Field{"%", [&](Cursor& id) { parts.operands.push_back(use(id)); }});
    };
    const auto add_result = [&](Cursor& item) { read_result(item, parts); };
    const auto add_region = [&](Cursor& item) {
      parts.regions.push_back(&read_region(item, depth + 1));
    };
    cursor.read_fields(
        Field{"#", already_read},
        Field{"A", [&](Cursor& list) { read_attributes(list, parts.attrs[0]); }},
        Field{"I", [&](Cursor& list) { list.for_each(add_operand); }},
        Field{"O", [&](Cursor& list) { list.for_each(add_result); }},
        Field{"OA", [&](Cursor& list) { read_attributes(list, parts.attrs[1]); }, kOptional},
        Field{"regions", [&](Cursor& list) { list.for_each(add_region); }, kOptional});
  }

  void read_parameter_parts(Cursor& cursor, OpParts& parts) {
    const auto add_flag_or_name = [&](Cursor& item) {
      NamedAttributes& attrs = parts.attrs[0];
      if (item.index() == kParameterFlags.size()) {
        attrs.insert(attrs.begin(), {parameter_name_, context_.string_attribute(item.string())});
        return;
      }
      const auto& [name, when_absent] = kParameterFlags.at(item.index());
      const bool flag = read_flag(item);
      if (flag != when_absent) attrs.push_back(named(name, flag));
    };
    const auto add_training_flag = [&](Cursor& item) {
      parts.attrs[1].push_back(
          named(kParameterTrainingFlags.at(item.index()).name, read_flag(item)));
    };
    cursor.read_fields(
        Field{"#", already_read},
        Field{"A", [&](Cursor& list) { list.for_each_of(4, add_flag_or_name); }},
        Field{"DA", [&](Cursor& list) { read_attributes(list, parts.attrs[2]); }, kOptional},
        Field{"O", [&](Cursor& result) { read_result(result, parts); }},
        Field{"OA", [&](Cursor& list) { list.for_each_of(3, add_training_flag); }, kOptional},
        Field{"QA", [&](Cursor& list) { read_attributes(list, parts.attrs[3]); }, kOptional});
  }

  static bool read_flag(Cursor& cursor) {
    const std::int64_t flag = cursor.integer();
    if (flag != 0 && flag != 1) cursor.fail(strformat("expected 0 or 1, found {}", flag));
    return flag == 1;
  }

  NamedAttribute named(std::string_view name, bool flag) {
    return {context_.identifier(name), flag ? set_flag_ : clear_flag_};
  }

  void read_result(Cursor& cursor, OpParts& parts) {
    const auto decode = [&](const Node& node) { return read_type(context_, node); };
    const auto add_id = [&](Cursor& id) {
      parts.result_ids.push_back(values_.claim(id.integer(), id.path()));
    };
    const auto add_type = [&](Cursor& type) {
      parts.result_types.push_back(decode_once(types_, type, decode));
    };
    cursor.read_fields(Field{"%", add_id}, Field{"TT", add_type});
  }

  void read_attributes(Cursor& list, NamedAttributes& attrs) {
    const auto decode = [&](const Node& entry) -> std::optional<NamedAttribute> {
      const std::string_view name = entry["N"].string();
      // A Python traceback, with the paths of the machine that saved the model.
      if (name == "op_callstack") return std::nullopt;
      return NamedAttribute{context_.identifier(name), read_attribute(context_, entry["AT"])};
    };
    list.for_each([&](Cursor& entry) {
      const std::optional<NamedAttribute>& attr = decode_once(attrs_, entry, decode);
      if (attr) attrs.push_back(*attr);
    });
  }

  Value* use(Cursor& cursor) const {
    const std::int64_t id = cursor.integer();
    Value* value = values_.find(id);
    if (value || id == 0) return value;
    if (id < 0 && lost_keywords_) {
      cursor.fail(strformat(
          "value {} is a keyword argument whose definition is lost: Paddle writes a block's "
          "positional arguments under \"kwargs\", so the file has neither its key nor its type",
          id));
    }
    cursor.fail(strformat("undefined value: id {} is not defined before this use", id));
  }

  Operation& make_op(Identifier name, const OpParts& parts) {
    Operation& op = program_.create_op(name, parts.operands, parts.result_types,
                                       distinct_attributes(parts), parts.regions.size());
    for (Value* result : op.results()) {
      values_.define(parts.result_ids[result->index()], result);
    }
    for (std::size_t i = 0; i < parts.regions.size(); ++i) {
      op.region(i).take_blocks(*parts.regions[i]);
    }
    return op;
  }

  /// As in Paddle, the first of two attributes with one name wins.
  const NamedAttributes& distinct_attributes(const OpParts& parts) {
    const std::uint32_t holder = program_.op_id_limit() + 1;
    distinct_.clear();
    for (const NamedAttributes& list : parts.attrs) {
      for (const NamedAttribute& attr : list) {
        if (std::exchange(last_holder_[attr.name], holder) != holder) distinct_.push_back(attr);
      }
    }
    return distinct_;
  }

  Program& program_;
  Context& context_;
  const Identifier parameter_tag_ = context_.identifier(kParameterTag);
  const Identifier parameter_ = context_.identifier("builtin.parameter");
  const Identifier parameter_name_ = context_.identifier("parameter_name");
  const Attribute set_flag_ = context_.array_attribute({context_.attribute(true)});
  const Attribute clear_flag_ = context_.array_attribute({context_.attribute(false)});
  const bool may_have_keywords_;

  Memo<Identifier> op_names_;
  Memo<Type> types_;
  Memo<std::optional<NamedAttribute>> attrs_;
  ValueTable values_;
  std::size_t block_count_ = 0;
  bool lost_keywords_ = false;

  // Reused from op to op, to save allocations.
  std::deque<OpParts> parts_by_depth_;
  NamedAttributes distinct_;
  // For each attribute name, 1 + the id of the last op that had it.
  SideTable<std::uint32_t> last_holder_;
};

}  // namespace

Decoded read(Context& context, std::string_view bytes) {
  const std::string_view text = without_bom(bytes);
  Decoded decoded{std::make_unique<Program>(context)};
  try {
    Document(text).read(
        [&](Cursor& root) { decoded.notes = ProgramReader(*decoded.program, text).run(root); });
  } catch (const Error&) {
    // A syntax error can show up as any other error, so it is reported first.
    check_syntax(text);
    throw;
  }
  return decoded;
}

}  // namespace pirkit::pir_json
