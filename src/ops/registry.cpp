#include "pirkit/ops/registry.h"

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>

#include "ops/record_parser.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

constexpr std::string_view kDefaultDialect = "pd_op.";

/// An op's name as records write it.
std::string_view record_name(std::string_view name) {
  return name.starts_with(kDefaultDialect) ? name.substr(kDefaultDialect.size()) : name;
}

}  // namespace

class OpRegistry::Index {
 public:
  explicit Index(Context& context) : context_(context) {
    for (const RecordFile file : embedded_record_files()) {
      for (const RecordText& record : split_records(file)) {
        entries_[record.op_name].texts.push_back(record);
      }
    }
  }

  Context& context() const { return context_; }

  void load(std::string text, std::string file) {
    const std::string_view kept_text = loaded_texts_.emplace_back(std::move(text));
    const std::string_view kept_file = loaded_texts_.emplace_back(std::move(file));
    Entries added;
    for (const RecordText& record : split_records({kept_file, kept_text})) {
      const std::string_view name = record_name(record.op_name);
      if (added.contains(name) || find(context_.identifier(qualified_name(name)))) {
        throw Error(ErrorKind::Format, strformat("op {} has a record already", quote(name)),
                    strformat("line {}", record.line), std::string(kept_file));
      }
      added[name].texts = {record};
      parsed(name, added[name]);
    }
    entries_.merge(added);
    by_identifier_.clear();
    by_clause_.clear();
  }

  const OpDef* find(Identifier name) {
    if (name.index() >= by_identifier_.size()) by_identifier_.resize(2 * name.index() + 1);
    std::optional<const OpDef*>& known = by_identifier_[name.index()];
    if (!known) known = look_up(name);
    return *known;
  }

  std::vector<const OpDef*> find_by_clause(std::string_view keyword, std::string_view word) {
    std::vector<const OpDef*> defs;
    const auto [first, last] = clause_index(keyword).equal_range(word);
    for (auto match = first; match != last; ++match) {
      defs.push_back(&parsed(match->second, entries_.at(match->second)));
    }
    return by_name(std::move(defs));
  }

  std::vector<const OpDef*> all() {
    std::vector<const OpDef*> defs;
    defs.reserve(entries_.size());
    for (auto& [name, entry] : entries_) {
      defs.push_back(&parsed(name, entry));
    }
    return by_name(std::move(defs));
  }

 private:
  struct Entry {
    std::vector<RecordText> texts;
    std::unique_ptr<OpDef> def;
    std::unique_ptr<OpDef> in_place_def;
  };
  using Entries = std::unordered_map<std::string_view, Entry>;
  /// From the first word of a clause to the name of its op.
  using ClauseIndex = std::unordered_multimap<std::string_view, std::string_view>;

  static std::vector<const OpDef*> by_name(std::vector<const OpDef*> defs) {
    std::ranges::sort(defs, {}, [](const OpDef* def) { return def->name.str(); });
    defs.erase(std::ranges::unique(defs).begin(), defs.end());
    return defs;
  }

  const OpDef* look_up(Identifier full_name) {
    const std::string_view name = record_name(full_name);
    if (qualified_name(name) != full_name.str()) return nullptr;
    if (const auto found = entries_.find(name); found != entries_.end()) {
      return &parsed(name, found->second);
    }
    if (!name.ends_with('_')) return nullptr;
    const auto functional = entries_.find(name.substr(0, name.size() - 1));
    if (functional == entries_.end()) return nullptr;
    parsed(functional->first, functional->second);
    return functional->second.in_place_def.get();
  }

  const OpDef& parsed(std::string_view name, Entry& entry) {
    if (entry.def) return *entry.def;
    auto def = std::make_unique<OpDef>();
    def->name = context_.identifier(qualified_name(name));
    for (const RecordText& text : entry.texts) {
      parse_record(context_, text, *def);
    }
    def->views = parse_aliases(*def, "view");
    def->overwrites = parse_aliases(*def, "overwrites");
    if (def->find_clause("inplace")) {
      entry.in_place_def = std::make_unique<OpDef>(*def);
      entry.in_place_def->name = context_.identifier(qualified_name(name) + '_');
      entry.in_place_def->functional = def.get();
      entry.in_place_def->overwrites = parse_aliases(*def, "inplace");
    }
    entry.def = std::move(def);
    return *entry.def;
  }

  const ClauseIndex& clause_index(std::string_view keyword) {
    if (const auto found = by_clause_.find(keyword); found != by_clause_.end()) {
      return found->second;
    }
    ClauseIndex& index = by_clause_[std::string(keyword)];
    for (const auto& [name, entry] : entries_) {
      for (const RecordText& text : entry.texts) {
        for (const Clause& clause : split_clauses(text)) {
          if (clause.keyword == keyword) index.emplace(first_word(clause.text), name);
        }
      }
    }
    return index;
  }

  Context& context_;
  std::deque<std::string> loaded_texts_;
  Entries entries_;
  std::vector<std::optional<const OpDef*>> by_identifier_;
  std::map<std::string, ClauseIndex, std::less<>> by_clause_;
};

OpRegistry& OpRegistry::of(Context& context) {
  return context.extension<OpRegistry>();
}

OpRegistry::OpRegistry(Context& context) : index_(std::make_unique<Index>(context)) {}
OpRegistry::~OpRegistry() = default;

void OpRegistry::load(std::string text, std::string file) {
  index_->load(std::move(text), std::move(file));
}

const OpDef* OpRegistry::find(Identifier name) {
  return index_->find(name);
}

const OpDef* OpRegistry::find(std::string_view name) {
  return index_->find(index_->context().identifier(name));
}

std::vector<const OpDef*> OpRegistry::find_by_clause(std::string_view keyword,
                                                     std::string_view first_word) {
  return index_->find_by_clause(keyword, first_word);
}

std::vector<const OpDef*> OpRegistry::all() {
  return index_->all();
}

const OpDef* definition(const Operation& op) {
  return OpRegistry::of(op.context()).find(op.name());
}

std::string qualified_name(std::string_view name) {
  const bool has_dialect = name.find('.') != std::string_view::npos;
  return std::string(has_dialect ? "" : kDefaultDialect).append(name);
}

}  // namespace pirkit
