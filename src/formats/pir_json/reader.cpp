#include <algorithm>
#include <unordered_map>

#include "formats/pir_json/pir_json.h"
#include "formats/pir_json/read_constants.h"
#include "formats/pir_json/vocabulary.h"
#include "pirkit/support/limits.h"
#include "support/format.h"
#include "support/intern_table.h"
#include "support/text.h"

namespace pirkit::pir_json {
namespace {

/// Values by their ids in the file. Paddle counts results from 1, but any ids are allowed.
class ValueTable {
 public:
  Value* find(std::int64_t id) const {
    if (id > 0 && id <= std::ssize(counted_)) return counted_[id - 1];
    const auto found = others_.find(id);
    return found == others_.end() ? nullptr : found->second;
  }

  void define(const Node& id_node, Value* value) {
    const std::int64_t id = id_node.integer();
    if (id == 0) id_node.fail("id 0 stands for an omitted operand, and cannot be defined");
    if (find(id)) id_node.fail(strformat("duplicate id: value {} is defined twice", id));
    if (id == std::ssize(counted_) + 1) {
      counted_.push_back(value);
    } else {
      others_.emplace(id, value);
    }
  }

 private:
  std::vector<Value*> counted_;
  std::unordered_map<std::int64_t, Value*> others_;
};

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

struct OpTag {
  std::string_view name;
  Identifier op_name;
};

class ProgramReader {
 public:
  explicit ProgramReader(Program& program) : program_(program), context_(program.context()) {
    for (const bool flag : {false, true}) {
      flag_arrays_.at(flag) = context_.attribute(ArrayAttr{context_.attribute(flag)});
    }
  }

  /// Returns the notes.
  std::vector<std::string> run(const Node& root) {
    if (!root.find("base_code"))
      root.fail("it is JSON, but no PIR program: it has no \"base_code\"");
    program_.header() = read_header(root["base_code"]);
    const Node body = root["program"];
    const Node regions = body["regions"];
    const auto [region] = regions.items<1>();
    const Node blocks = region["blocks"];
    const auto [block] = blocks.items<1>();
    read_block(block, program_.body(), 0);
    if (!lost_keywords_) return {};
    return {
        "Paddle lost the keyword arguments of a block when it saved this file; no op uses them"};
  }

 private:
  void read_block(const Node& node, Block& block, std::size_t depth) {
    if (depth > limits::kRegionDepth) {
      node.fail(strformat("regions are nested past the limit of {}", limits::kRegionDepth));
    }
    const std::size_t block_number = block_count_++;
    node["args"].for_each([&](const Node& argument) {
      values_.define(argument["#"], block.add_argument(read_type(context_, argument["TT"])));
    });
    if (const std::optional<Node> keywords = node.find("kwargs")) read_keywords(*keywords, block);

    node["ops"].for_each([&](const Node& op_node) {
      const std::string_view tag = op_node["#"].string();
      const std::optional<Node> regions = op_node.find("regions");
      Operation& op = tag == kParameterTag ? read_parameter(op_node)
                                           : read_op(op_node, tag, regions ? regions->size() : 0);
      op.set_location(Location::in_block(block_number, block.size()));
      block.push_back(op);
      if (op.num_regions() > 0) read_regions(*regions, op, depth + 1);
    });
  }

  void read_keywords(const Node& node, Block& block) {
    // Paddle puts the positional arguments here a second time, in place of the keyword arguments.
    lost_keywords_ |= node.size() == 0;
    node.for_each([&](const Node& argument) {
      if (!argument.find("key") && values_.find(argument["#"].integer())) {
        lost_keywords_ = true;
        return;
      }
      const Node key = argument["key"];
      if (key.string().empty() || block.find_keyword_argument(key.string())) {
        key.fail_expected("a key that is neither empty nor taken");
      }
      const Type type = read_type(context_, argument["TT"]);
      values_.define(argument["#"], block.add_keyword_argument(key.string(), type));
    });
  }

  void read_regions(const Node& node, const Operation& op, std::size_t depth) {
    std::size_t index = 0;
    node.for_each([&](const Node& region_node) {
      Region& region = op.region(index++);
      region_node["blocks"].for_each(
          [&](const Node& block) { read_block(block, region.add_block(), depth); });
    });
  }

  Operation& read_op(const Node& node, std::string_view tag, std::size_t num_regions) {
    attrs_.clear();
    operands_.clear();
    result_types_.clear();
    read_named_attributes(node["A"]);
    if (const std::optional<Node> flags = node.find("OA")) read_named_attributes(*flags);
    node["I"].for_each([&](const Node& operand) { operands_.push_back(use(operand["%"])); });
    const Node results = node["O"];
    results.for_each(
        [&](const Node& result) { result_types_.push_back(read_type(context_, result["TT"])); });

    Identifier& name = op_names_[tag].op_name;
    if (name.empty()) name = context_.identifier(op_name_from_tag(tag));
    if (name.empty()) node.fail("the op has no name");
    Operation& op = program_.create_op(name, operands_, result_types_, attrs_, num_regions);
    std::size_t index = 0;
    results.for_each([&](const Node& result) { values_.define(result["%"], op.result(index++)); });
    return op;
  }

  Operation& read_parameter(const Node& node) {
    attrs_.clear();
    const Node fields = node["A"];
    const std::array<Node, 4> flags_and_name = fields.items<4>();
    add_attribute(parameter_name_, context_.string_attribute(flags_and_name.back().string()));
    read_flags(flags_and_name, kParameterFlags, /*keep_usual=*/false);
    if (const std::optional<Node> flags = node.find("OA")) {
      read_flags(flags->items<3>(), kParameterTrainingFlags, /*keep_usual=*/true);
    }
    for (const std::string_view key : {"DA", "QA"}) {
      if (const std::optional<Node> more = node.find(key)) read_named_attributes(*more);
    }
    const Node result = node["O"];
    Operation& op = program_.create_op(parameter_, {}, {read_type(context_, result["TT"])}, attrs_);
    values_.define(result["%"], op.result());
    return op;
  }

  void read_flags(std::span<const Node> nodes, const ParameterFlags& flags, bool keep_usual) {
    for (std::size_t i = 0; i < flags.size(); ++i) {
      const std::int64_t flag = nodes[i].integer();
      if (flag != 0 && flag != 1) nodes[i].fail_expected("0 or 1");
      if (!keep_usual && (flag == 1) == flags[i].when_absent) continue;
      add_attribute(context_.identifier(flags[i].name), flag_arrays_.at(flag));
    }
  }

  void read_named_attributes(const Node& list) {
    list.for_each([&](const Node& entry) {
      const std::string_view name = entry["N"].string();
      // A Python traceback, with the paths of the machine that saved the model.
      if (name == "op_callstack") return;
      add_attribute(context_.identifier(name), read_attribute(context_, entry["AT"]));
    });
  }

  /// As in Paddle, the first of two attributes with one name wins.
  void add_attribute(Identifier name, Attribute value) {
    if (name.index() >= last_holder_.size()) last_holder_.resize(2 * name.index() + 1);
    const std::uint32_t holder = program_.op_id_limit() + 1;
    if (std::exchange(last_holder_[name.index()], holder) != holder)
      attrs_.push_back({name, value});
  }

  Value* use(const Node& id_node) const {
    const std::int64_t id = id_node.integer();
    Value* value = values_.find(id);
    if (value || id == 0) return value;
    if (id < 0 && lost_keywords_) {
      id_node.fail(strformat(
          "value {} is a keyword argument whose definition is lost: Paddle writes a block's "
          "positional arguments under \"kwargs\", so the file has neither its key nor its type",
          id));
    }
    id_node.fail(strformat("undefined value: id {} is not defined before this use", id));
  }

  Program& program_;
  Context& context_;
  const Identifier parameter_ = context_.identifier("builtin.parameter");
  const Identifier parameter_name_ = context_.identifier("parameter_name");
  std::array<Attribute, 2> flag_arrays_;  // [false] and [true].
  NameTable<OpTag> op_names_;
  ValueTable values_;
  std::size_t block_count_ = 0;
  bool lost_keywords_ = false;

  // The op in hand.
  std::vector<NamedAttribute> attrs_;
  std::vector<Value*> operands_;
  std::vector<Type> result_types_;
  std::vector<std::uint32_t> last_holder_;  // By attribute name, 1 + the id of an op.
};

}  // namespace

Decoded read(Context& context, std::string_view bytes) {
  simdjson::dom::parser parser;
  auto program = std::make_unique<Program>(context);
  std::vector<std::string> notes = ProgramReader(*program).run(parse(parser, bytes));
  return {std::move(program), std::move(notes)};
}

}  // namespace pirkit::pir_json
