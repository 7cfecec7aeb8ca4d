#include "import/pir/history.h"

#include <algorithm>
#include <array>
#include <limits>

#include "ops/record_parser.h"
#include "pirkit/ir/builder.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace versions {
namespace {

constexpr int kNever = std::numeric_limits<int>::max();

/// The form of `def` that is in place exactly if `model` is.
const OpDef* matching_form(Context& context, const OpDef& def, const OpDef& model) {
  if (!model.functional) return &def;
  return OpRegistry::of(context).find(std::string(def.name) + '_');
}

class HistoryParser {
 public:
  HistoryParser(Context& context, const OpDef& def) : context_(context), def_(def) {}

  History parse() {
    if (def_.name.str().starts_with("pirkit.")) history_.since = kNever;
    // The clauses that are written by hand refer to those that are generated, wherever they stand.
    each("added", &HistoryParser::parse_since);
    if (def_.functional) each("inplace_added", &HistoryParser::parse_since);
    each("widened", &HistoryParser::parse_widened);
    each("gained", &HistoryParser::parse_gained);
    each("changed", &HistoryParser::parse_changed);
    each("threshold", &HistoryParser::parse_threshold);
    each("neutral", &HistoryParser::parse_neutral);
    each("migrate", &HistoryParser::parse_migrate);
    each("displaces", &HistoryParser::parse_displaces);
    each("diverges", &HistoryParser::parse_diverges);
    history_.is_patched = !def_.functional && def_.find_clause("patched");

    // Changes from before the op took over its name belong to the op that had the name then.
    if (history_.displaces && !history_.displaces->only_when)
      history_.since = history_.displaces->version;
    std::erase_if(history_.changes,
                  [this](const Change& change) { return change.version <= history_.since; });
    std::ranges::sort(history_.changes, {}, &Change::version);
    std::ranges::for_each(history_.changes, [this](const Change& one) { check_is_complete(one); });
    return std::move(history_);
  }

 private:
  void each(std::string_view keyword, void (HistoryParser::*parse_clause)(Lexer&)) {
    for (const Clause& clause : def_.clauses) {
      if (clause.keyword != keyword) continue;
      Lexer lexer = lex(clause);
      (this->*parse_clause)(lexer);
      lexer.expect_end();
    }
  }

  static int parse_version(Lexer& lexer) {
    const Token token = lexer.peek();
    const std::int64_t version = lexer.integer();
    if (version <= kOldestPirVersion || version > kNewestPirVersion) {
      lexer.fail_at(token, "no version with this number follows another");
    }
    return static_cast<int>(version);
  }

  Change& parse_change(Lexer& lexer) {
    const int version = parse_version(lexer);
    const auto found = std::ranges::find(history_.changes, version, &Change::version);
    if (found != history_.changes.end()) return *found;
    return history_.changes.emplace_back(Change{version});
  }

  /// The entry, in some change's `list`, for the attribute whose name comes next.
  template <class Entry>
  Entry& parse_entry(Lexer& lexer, std::vector<Entry> Change::* list, std::string_view wanted) {
    for (Change& change : history_.changes) {
      for (Entry& entry : change.*list) {
        if (lexer.accept(entry.attribute->name)) return entry;
      }
    }
    lexer.fail_expected(wanted);
  }

  void parse_since(Lexer& lexer) { history_.since = parse_version(lexer); }
  void parse_changed(Lexer& lexer) { parse_change(lexer).is_irregular = true; }

  void parse_widened(Lexer& lexer) {
    Change& change = parse_change(lexer);
    do {
      const AttrDef* attribute = def_.find_attribute(lexer.peek().text);
      const AttrKind kind = attribute ? attribute->type.kind : AttrKind::Any;
      if (kind != AttrKind::I64 && kind != AttrKind::F64) lexer.fail_expected("a wide attribute");
      const AttrKind narrow = kind == AttrKind::I64 ? AttrKind::I32 : AttrKind::F32;
      change.widened.push_back({attribute, {narrow, attribute->type.is_array}});
      lexer.take();
    } while (lexer.accept(","));
  }

  void parse_gained(Lexer& lexer) {
    Change& change = parse_change(lexer);
    do {
      const std::string_view name = lexer.peek().text;
      if (const AttrDef* attribute = def_.find_attribute(name)) {
        change.attributes.push_back({attribute, attribute->default_value});
      } else if (const std::optional<std::size_t> index = def_.operand_index(name)) {
        change.operands.push_back(*index);
      } else if (def_.result_index(name)) {
        ++change.results;
      } else {
        lexer.fail_expected("an attribute, an operand or a result");
      }
      lexer.take();
    } while (lexer.accept(","));
  }

  void parse_threshold(Lexer& lexer) {
    parse_entry(lexer, &Change::widened, "an attribute that was widened").is_threshold = true;
  }

  void parse_neutral(Lexer& lexer) {
    do {
      Change::Gained& gained = parse_entry(lexer, &Change::attributes, "a gained attribute");
      lexer.expect("=");
      gained.neutral = parse_literal(context_, lexer, gained.attribute->type);
    } while (lexer.accept(","));
  }

  void parse_migrate(Lexer& lexer) {
    Change& change = parse_change(lexer);
    change.migration = parse_hook<const Migration>(lexer, std::array{migrations()});
  }

  void parse_displaces(Lexer& lexer) {
    const OpDef* other = OpRegistry::of(context_).find(qualified_name(lexer.peek().text));
    if (other) other = matching_form(context_, *other, def_);
    if (!other) lexer.fail_expected("the name of an op");
    lexer.take();
    history_.displaces = {parse_version(lexer), other};
    if (!lexer.accept("when")) return;
    history_.displaces->only_when =
        parse_hook<const SpecialCase>(lexer, std::array{special_cases()});
  }

  void parse_diverges(Lexer& lexer) {
    history_.diverges_at = parse_version(lexer);
    history_.bridge = parse_hook<Bridge>(lexer, std::array{bridges()});
    history_.is_bridged_one_way = lexer.accept("one_way");
  }

  void check_is_complete(const Change& change) const {
    if (change.migration) return;
    if (change.is_irregular) {
      fail_format("{} changed in version {}, and needs a migrate clause", def_.name.str(),
                  change.version);
    }
    for (const auto& [attribute, neutral] : change.attributes) {
      if (neutral) continue;
      fail_format("{} needs a neutral clause for {}", def_.name.str(), quote(attribute->name));
    }
  }

  Context& context_;
  const OpDef& def_;
  History history_;
};

}  // namespace

History parse_history(Context& context, const OpDef& def) {
  return HistoryParser(context, def).parse();
}

const History& Histories::of(const OpDef& def) {
  if (!by_name_[def.name])
    by_name_[def.name] = std::make_unique<History>(parse_history(context_, def));
  return *by_name_[def.name];
}

Identifier Histories::name_in(const OpDef& def, int version) {
  if (of(def).since <= version) return def.name;
  std::string_view name = def.functional ? def.functional->name : def.name;
  if (name.starts_with("pd_op.")) name.remove_prefix(name.find('.') + 1);
  for (const OpDef* holder : OpRegistry::of(context_).find_by_clause("displaces", name)) {
    if (version < of(*holder).displaces->version)
      return matching_form(context_, *holder, def)->name;
  }
  return {};
}

Operation& with_result_types(Operation& op, ListRef<Type> types) {
  Operation& copy = Builder(op).create(op.name(), op.operands(), types, op.attrs());
  std::vector<Value*> replacements = copy.results().to_vector();
  replacements.resize(op.num_results());
  op.replace_with(replacements);

  // These flags have an entry for each result.
  for (const std::string_view name : {"persistable", "stop_gradient"}) {
    const auto* flags = copy.find_attr(name).get_if<ArrayAttr>();
    if (!flags) continue;
    ArrayAttr resized = *flags;
    resized.resize(types.size(), copy.context().attribute(false));
    copy.set_attr(name, copy.context().attribute(std::move(resized)));
  }
  return copy;
}

}  // namespace versions

std::string release_name(int version) {
  return strformat("Paddle 3.{}", version - kOldestPirVersion);
}

bool version_has_op(Context& context, int version, const OpDef& def) {
  return !context.extension<versions::Histories>().name_in(def, version).empty();
}

bool was_narrower(Context& context, const OpDef& def, const AttrDef& attribute) {
  using versions::Change;
  const auto widens_it = [&](const Change& change) {
    return std::ranges::count(change.widened, &attribute, &Change::Widened::attribute) > 0;
  };
  return std::ranges::any_of(context.extension<versions::Histories>().of(def).changes, widens_it);
}

const versions::History& versions::history_of(const Operation& op) {
  return op.context().extension<Histories>().of(*definition(op));
}

}  // namespace pirkit
