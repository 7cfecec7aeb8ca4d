#include <algorithm>

#include "formats/pir_json/json_text.h"
#include "formats/pir_json/pir_json.h"
#include "formats/pir_json/vocabulary.h"
#include "formats/pir_json/write_constants.h"
#include "ops/obstacles.h"
#include "support/format.h"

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

/// What an identifier comes to as the name of an attribute.
struct AttributeName {
  std::string text;  ///< All of an entry that follows its value.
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
        sink_(sink),
        texts_(program.header().version, unloadable_),
        ids_(program.value_id_limit()) {
    out_.reserve(2 * kFlushSize);
  }

  std::vector<std::string> run() {
    out_ += strformat(R"({{"base_code":{{"magic":"pir","trainable":{},"version":{}}},)",
                      program_.header().trainable, program_.header().version);
    out_ += R"("program":{"regions":[)";
    put_region(program_.region());
    out_ += "]}}";
    obstacles_.throw_if_any("write PIR JSON");
    sink_.write(out_);
    return {unloadable_.begin(), unloadable_.end()};
  }

 private:
  static constexpr std::size_t kFlushSize = std::size_t{1} << 15;

  template <class Range, class Put>
  void put_list(std::string_view key, const Range& items, Put put_item) {
    out_.append(key) += '[';
    bool is_first = true;
    for (const auto& item : items) {
      if (!std::exchange(is_first, false)) out_ += ',';
      put_item(item);
    }
    out_ += ']';
  }

  void put_region(const Region& region) {
    out_ += strformat(R"({{"#":"region_{}")", region_count_++);
    put_list(R"(,"blocks":)", region.blocks(), [this](const Block* block) { put_block(*block); });
    out_ += '}';
  }

  void put_block(const Block& block) {
    const auto put_one = [this](const Value* argument) { put_argument(*argument); };
    out_ += strformat(R"({{"#":"block_{}")", block_count_++);
    put_list(R"(,"args":)", block.arguments(), put_one);
    if (!block.keyword_arguments().empty()) {
      put_list(R"(,"kwargs":)", block.keyword_arguments(), put_one);
    }
    put_list(R"(,"ops":)", block, [this](const Operation& op) {
      obstacles_.attempt(op, [&] { op.name() == parameter_ ? put_parameter(op) : put_op(op); });
      if (out_.size() < kFlushSize) return;
      sink_.write(out_);
      out_.clear();
    });
    out_ += '}';
  }

  void put_argument(const Value& argument) {
    put_definition(R"({"#":)", argument, --last_argument_id_);
    if (!argument.keyword().empty()) append_string(out_.append(R"(,"key":)"), argument.keyword());
    out_ += '}';
  }

  void put_result(const Value& result) {
    put_definition(R"({"%":)", result, ++last_result_id_);
    out_ += '}';
  }

  void put_definition(std::string_view opening, const Value& value, std::int64_t id) {
    ids_[value.id()] = id;
    append_integer(out_.append(opening), id);
    out_.append(R"(,"TT":)").append(texts_(value.type()));
  }

  void put_op(const Operation& op) {
    out_ += opening_of(op);
    put_attributes(R"(,"A":)", op, &AttributeName::section, Section::Plain);
    put_list(R"(,"I":)", op.operands(), [this](const Value* operand) {
      append_integer(out_.append(R"({"%":)"), operand ? ids_[operand->id()] : 0);
      out_ += '}';
    });
    put_list(R"(,"O":)", op.results(), [this](const Value* result) { put_result(*result); });
    if (program_.header().trainable) {
      put_attributes(R"(,"OA":)", op, &AttributeName::section, Section::Training);
    }
    if (op.num_regions() > 0) {
      put_list(R"(,"regions":)", op.regions(), [this](const Region* one) { put_region(*one); });
    }
    out_ += '}';
  }

  void put_parameter(const Operation& op) {
    out_ += R"({"#":"p","A":[)";
    put_flags(op, kParameterFlags);
    append_string(out_ += ',', op.attr("parameter_name").as_string());
    put_attributes(R"(],"DA":)", op, &AttributeName::parameter_section, Section::Distribution);
    out_ += R"(,"O":)";
    put_result(*op.result());
    if (program_.header().trainable) {
      out_ += R"(,"OA":[)";
      put_flags(op, kParameterTrainingFlags);
      out_ += ']';
    }
    put_attributes(R"(,"QA":)", op, &AttributeName::parameter_section, Section::Other);
    out_ += '}';
  }

  void put_flags(const Operation& op, const ParameterFlags& flags) {
    for (const ParameterFlag& flag : flags) {
      const Attribute given = op.find_attr(flag.name);
      const bool is_absent = !given || given.as_array().empty();
      if (&flag != flags.data()) out_ += ',';
      out_ += (is_absent ? flag.when_absent : given.as_array()[0].as_bool()) ? '1' : '0';
    }
  }

  void put_attributes(std::string_view key, const Operation& op, Section AttributeName::* field,
                      Section section) {
    out_.append(key) += '[';
    for (const auto& [name, value] : op.attrs()) {
      const AttributeName& entry = attribute_name(name);
      if (entry.*field != section) continue;
      if (out_.back() != '[') out_ += ',';
      out_.append(R"({"AT":)").append(texts_(value)).append(entry.text);
    }
    out_ += ']';
  }

  const AttributeName& attribute_name(Identifier name) {
    const auto [entry, is_new] = attribute_names_.try_emplace(name.index());
    if (is_new) entry->second = classify(name);
    return entry->second;
  }

  const std::string& opening_of(const Operation& op) {
    std::string& opening = openings_[op.name().index()];
    if (!opening.empty()) return opening;
    if (op.dialect() == "dist_op") unloadable_.emplace(op.name());
    append_string(opening = R"({"#":)", op_tag(op.name()));
    return opening;
  }

  const Program& program_;
  Sink& sink_;
  std::string out_;
  Obstacles obstacles_;
  std::set<std::string> unloadable_;

  const Identifier parameter_ = program_.context().identifier("builtin.parameter");
  ConstantTexts texts_;
  std::unordered_map<std::uint32_t, AttributeName> attribute_names_;  // By identifier.
  std::unordered_map<std::uint32_t, std::string> openings_;           // Likewise.

  std::vector<std::int64_t> ids_;
  std::int64_t last_result_id_ = 0;
  std::int64_t last_argument_id_ = 0;
  std::size_t region_count_ = 0;
  std::size_t block_count_ = 0;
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
