#include <algorithm>

#include "formats/pir_json/json_text.h"
#include "formats/pir_json/pir_json.h"
#include "formats/pir_json/vocabulary.h"
#include "formats/pir_json/write_constants.h"
#include "ops/obstacles.h"
#include "support/format.h"
#include "support/text_buffer.h"

namespace pirkit::pir_json {
namespace {

/// Under which key of its op an attribute goes.
enum class Section : std::uint8_t {
  Nowhere,
  Plain,         ///< "A"
  Training,      ///< "OA"
  Distribution,  ///< A parameter's "DA".
  Other,         ///< A parameter's "QA".
};

/// How the attributes of one name are written.
struct AttributeName {
  std::string text;  ///< The end of the entry, after the value: `,"N":"axis"}`.
  Section section = Section::Nowhere;
  Section parameter_section = Section::Nowhere;
};

bool is_among(const ParameterFlags& flags, std::string_view name) {
  return std::ranges::count(flags, name, &ParameterFlag::name) > 0;
}

AttributeName classify(std::string_view name) {
  AttributeName entry{R"(,"N":)"};
  append_string(entry.text, name);
  entry.text += '}';
  if (name == "op_callstack" || name.starts_with("pirkit.")) return entry;

  const bool is_training = name == "persistable" || name == "stop_gradient";
  entry.section = is_training ? Section::Training : Section::Plain;
  if (name == "op_dist_attr" || name == "op_role") {
    entry.parameter_section = Section::Distribution;
  } else if (name != "parameter_name" && !is_among(kParameterFlags, name) &&
             !is_among(kParameterTrainingFlags, name)) {
    entry.parameter_section = Section::Other;
  }
  return entry;
}

/// Writes keys in byte order, and numbers values, blocks and regions, as Paddle does.
class ProgramWriter {
 public:
  ProgramWriter(const Program& program, Sink& sink)
      : program_(program),
        out_(sink),
        texts_(program.header().version, unloadable_),
        ids_(program.value_id_limit()) {}

  std::vector<std::string> run() {
    out_ << strformat(R"({{"base_code":{{"magic":"pir","trainable":{},"version":{}}},)",
                      program_.header().trainable, program_.header().version);
    out_ << R"("program":{"regions":[)";
    put_region(program_.region());
    out_ << "]}}";
    obstacles_.throw_if_any("write PIR JSON");
    out_.flush();
    return {unloadable_.begin(), unloadable_.end()};
  }

 private:
  template <class Range, class Put>
  void put_list(const Range& items, Put put_item) {
    out_ << '[';
    bool is_first = true;
    for (const auto& item : items) {
      if (!std::exchange(is_first, false)) out_ << ',';
      put_item(item);
    }
    out_ << ']';
  }

  void put_string(std::string_view text) {
    spelled_.clear();
    append_string(spelled_, text);
    out_ << spelled_;
  }

  void put_region(const Region& region) {
    out_ << R"({"#":"region_)" << region_count_++ << R"(","blocks":)";
    put_list(region.blocks(), [this](const Block* block) { put_block(*block); });
    out_ << '}';
  }

  void put_block(const Block& block) {
    const auto put_one = [this](const Value* argument) { put_argument(*argument); };
    out_ << R"({"#":"block_)" << block_count_++ << R"(","args":)";
    put_list(block.arguments(), put_one);
    if (!block.keyword_arguments().empty()) {
      out_ << R"(,"kwargs":)";
      put_list(block.keyword_arguments(), put_one);
    }
    out_ << R"(,"ops":)";
    put_list(block, [this](const Operation& op) {
      obstacles_.attempt(op, [&] { op.name() == parameter_ ? put_parameter(op) : put_op(op); });
    });
    out_ << '}';
  }

  void put_argument(const Value& argument) {
    ids_[argument.id()] = --last_argument_id_;
    out_ << R"({"#":)" << last_argument_id_ << R"(,"TT":)" << texts_(argument.type());
    if (!argument.keyword().empty()) {
      out_ << R"(,"key":)";
      put_string(argument.keyword());
    }
    out_ << '}';
  }

  void put_result(const Value& result) {
    ids_[result.id()] = ++last_result_id_;
    out_ << R"({"%":)" << last_result_id_ << R"(,"TT":)" << texts_(result.type()) << '}';
  }

  void put_op(const Operation& op) {
    out_ << opening_of(op) << R"(,"A":)";
    put_attributes(op, &AttributeName::section, Section::Plain);
    out_ << R"(,"I":)";
    put_list(op.operands(), [this](const Value* operand) {
      out_ << R"({"%":)" << (operand ? ids_[operand->id()] : 0) << '}';
    });
    out_ << R"(,"O":)";
    put_list(op.results(), [this](const Value* result) { put_result(*result); });
    if (program_.header().trainable) {
      out_ << R"(,"OA":)";
      put_attributes(op, &AttributeName::section, Section::Training);
    }
    if (op.num_regions() > 0) {
      out_ << R"(,"regions":)";
      put_list(op.regions(), [this](const Region* region) { put_region(*region); });
    }
    out_ << '}';
  }

  void put_parameter(const Operation& op) {
    out_ << R"({"#":"p","A":[)";
    put_flags(op, kParameterFlags);
    out_ << ',';
    put_string(op.attr("parameter_name").as_string());
    out_ << R"(],"DA":)";
    put_attributes(op, &AttributeName::parameter_section, Section::Distribution);
    out_ << R"(,"O":)";
    put_result(*op.result());
    if (program_.header().trainable) {
      out_ << R"(,"OA":[)";
      put_flags(op, kParameterTrainingFlags);
      out_ << ']';
    }
    out_ << R"(,"QA":)";
    put_attributes(op, &AttributeName::parameter_section, Section::Other);
    out_ << '}';
  }

  void put_flags(const Operation& op, const ParameterFlags& flags) {
    for (const ParameterFlag& flag : flags) {
      const Attribute given = op.find_attr(flag.name);
      const bool is_absent = !given || given.as_array().empty();
      const bool is_set = is_absent ? flag.when_absent : given.as_array()[0].as_bool();
      if (&flag != flags.data()) out_ << ',';
      out_ << (is_set ? '1' : '0');
    }
  }

  void put_attributes(const Operation& op, Section AttributeName::* field, Section section) {
    out_ << '[';
    bool is_first = true;
    for (const auto& [name, value] : op.attrs()) {
      const AttributeName& entry = attribute_name(name);
      if (entry.*field != section) continue;
      if (!std::exchange(is_first, false)) out_ << ',';
      out_ << R"({"AT":)" << texts_(value) << entry.text;
    }
    out_ << ']';
  }

  const AttributeName& attribute_name(Identifier name) {
    AttributeName& entry = attribute_names_[name];
    if (entry.text.empty()) entry = classify(name);
    return entry;
  }

  const std::string& opening_of(const Operation& op) {
    std::string& opening = openings_[op.name()];
    if (!opening.empty()) return opening;
    if (op.dialect() == "dist_op") unloadable_.emplace(op.name());
    opening = R"({"#":)";
    append_string(opening, op_tag(op.name()));
    return opening;
  }

  const Program& program_;
  TextBuffer out_;
  std::string spelled_;  // Reused, to save allocations.
  Obstacles obstacles_;
  std::set<std::string> unloadable_;

  const Identifier parameter_ = program_.context().identifier("builtin.parameter");
  ConstantTexts texts_;
  SideTable<AttributeName> attribute_names_;
  SideTable<std::string> openings_;

  std::vector<std::int64_t> ids_;
  std::int64_t last_result_id_ = 0;
  std::int64_t last_argument_id_ = 0;
  std::int64_t region_count_ = 0;
  std::int64_t block_count_ = 0;
};

}  // namespace

std::vector<std::string> write(const Program& program, Sink& sink, bool readable) {
  if (!readable) return ProgramWriter(program, sink).run();
  std::string compact;
  StringSink compact_sink(compact);
  std::vector<std::string> unloadable = ProgramWriter(program, compact_sink).run();
  sink.write(indent(compact));
  return unloadable;
}

}  // namespace pirkit::pir_json
