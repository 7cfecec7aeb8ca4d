#include "pirkit/ops/registry.h"

#include <algorithm>
#include <deque>
#include <map>
#include <ranges>

#include "ir/side_table.h"
#include "ops/record_parser.h"
#include "support/format.h"
#include "support/intern_table.h"
#include "support/text.h"

namespace pirkit {
namespace {

constexpr std::string_view kDefaultDialect = "pd_op.";

/// An op's name as records write it.
std::string_view record_name(std::string_view name) {
  return name.starts_with(kDefaultDialect) ? name.substr(kDefaultDialect.size()) : name;
}

[[noreturn]] void fail_at(const RecordText& record, std::string_view complaint) {
  throw Error(ErrorKind::Format,
              strformat("op {} {}", quote(record_name(record.op_name)), complaint),
              strformat("line {}", record.line), std::string(record.file));
}

}  // namespace

class OpRegistry::Index {
 public:
  explicit Index(Context& context) : context_(context) {
    std::vector<RecordText> extensions;
    for (const RecordFile file : embedded_record_files()) {
      for (const RecordText& record : split_records(file)) {
        if (record.is_extension) {
          extensions.push_back(record);
        } else {
          add(record);
        }
      }
    }
    for (const RecordText& extension : extensions) {
      add(extension);
    }
  }

  Context& context() const { return context_; }

  void load(std::string text, std::string file, const std::function<void(const OpDef&)>& check) {
    const std::string_view kept_text = loaded_texts_.emplace_back(std::move(text));
    const std::string_view kept_file = loaded_texts_.emplace_back(std::move(file));
    std::vector<Entry> before;
    try {
      for (RecordText record : split_records({kept_file, kept_text})) {
        record.is_builtin = false;
        const std::string_view name = record_name(record.op_name);
        before.push_back(entries_[name]);
        // A user's record replaces a built-in custom op of the same name. Anyone can choose the
        // name of a custom op, so the two may be unrelated.
        if (!record.is_extension && name.starts_with("custom_op.") &&
            entries_[name].record.is_builtin) {
          entries_[name].record = {};
        }
        if (!record.is_extension && look_up(context_.identifier(qualified_name(name)))) {
          fail_at(record, kRepeated);
        }
        parsed(add(record));
      }
      forget_look_ups();
      for (const Entry& entry : before) {
        if (check) check(parsed(entries_[entry.name]));
      }
    } catch (const Error&) {
      for (const Entry& entry : std::views::reverse(before)) {
        entries_[entry.name] = entry;
      }
      forget_look_ups();
      throw;
    }
  }

  const OpDef* find(Identifier name) {
    std::optional<const OpDef*>& known = by_identifier_[name];
    if (!known) known = look_up(name);
    return *known;
  }

  std::vector<const OpDef*> find_by_clause(std::string_view keyword, std::string_view word) {
    std::vector<const OpDef*> defs;
    for (const auto& [indexed_word, entry] : clause_index(keyword)) {
      if (indexed_word == word) defs.push_back(&parsed(*entry));
    }
    return by_name(std::move(defs));
  }

  std::vector<const OpDef*> all() {
    std::vector<const OpDef*> defs;
    entries_.for_each([&](Entry& entry) {
      if (entry.exists()) defs.push_back(&parsed(entry));
    });
    return by_name(std::move(defs));
  }

 private:
  static constexpr std::string_view kRepeated = R"(has a record already; "extend" adds to that)";

  struct Entry {
    std::string_view name;
    RecordText record = {};
    std::vector<RecordText> extensions = {};
    const OpDef* def = nullptr;
    const OpDef* in_place_def = nullptr;

    bool exists() const { return !record.text.empty(); }
  };

  /// The first word of each clause that has some keyword, and its op.
  using ClauseIndex = std::vector<std::pair<std::string_view, Entry*>>;

  static std::vector<const OpDef*> by_name(std::vector<const OpDef*> defs) {
    std::ranges::sort(defs, {}, [](const OpDef* def) { return def->name.str(); });
    defs.erase(std::ranges::unique(defs).begin(), defs.end());
    return defs;
  }

  Entry& add(const RecordText& record) {
    Entry& entry = entries_[record_name(record.op_name)];
    if (record.is_extension != entry.exists()) {
      fail_at(record, record.is_extension ? "has no record to extend" : kRepeated);
    }
    if (record.is_extension) {
      entry.extensions.push_back(record);
    } else {
      entry.record = record;
    }
    entry.def = entry.in_place_def = nullptr;
    return entry;
  }

  void forget_look_ups() {
    by_identifier_ = {};
    by_clause_.clear();
  }

  // Out of line, so that `find`, which every op goes through many times, stays small.
  [[gnu::noinline]] const OpDef* look_up(Identifier full_name) {
    const std::string_view name = record_name(full_name);
    if (qualified_name(name) != full_name.str()) return nullptr;
    if (Entry* entry = entries_.find(name); entry && entry->exists()) return &parsed(*entry);
    if (!name.ends_with('_')) return nullptr;
    Entry* functional = entries_.find(name.substr(0, name.size() - 1));
    if (!functional || !functional->exists()) return nullptr;
    parsed(*functional);
    return functional->in_place_def;
  }

  const OpDef& parsed(Entry& entry) {
    if (entry.def) return *entry.def;
    OpDef& def = defs_.emplace_back();
    def.name = context_.identifier(qualified_name(entry.name));
    parse_record(context_, entry.record, def);
    for (const RecordText& extension : entry.extensions) {
      parse_record(context_, extension, def);
    }
    def.views = parse_aliases(def, "view");
    def.overwrites = parse_aliases(def, "overwrites");
    if (def.find_clause("inplace")) {
      OpDef& in_place = defs_.emplace_back(def);
      in_place.name = context_.identifier(qualified_name(entry.name) + '_');
      in_place.functional = &def;
      in_place.overwrites = parse_aliases(def, "inplace");
      entry.in_place_def = &in_place;
    }
    entry.def = &def;
    return def;
  }

  const ClauseIndex& clause_index(std::string_view keyword) {
    if (const auto found = by_clause_.find(keyword); found != by_clause_.end()) {
      return found->second;
    }
    ClauseIndex& index = by_clause_[std::string(keyword)];
    entries_.for_each([&](Entry& entry) {
      const auto note = [&](std::string_view word) { index.emplace_back(word, &entry); };
      if (entry.exists()) for_each_clause_head(entry.record, keyword, note);
      for (const RecordText& extension : entry.extensions) {
        // The tables of the targets have no clause that is looked up in this way.
        if (!extension.is_builtin) for_each_clause_head(extension, keyword, note);
      }
    });
    return index;
  }

  Context& context_;
  std::deque<std::string> loaded_texts_;
  std::deque<OpDef> defs_;  // Outdated definitions stay, since pointers to them may remain.
  NameTable<Entry> entries_;
  SideTable<std::optional<const OpDef*>> by_identifier_;
  std::map<std::string, ClauseIndex, std::less<>> by_clause_;
};

OpRegistry& OpRegistry::of(Context& context) {
  return context.extension<OpRegistry>();
}

OpRegistry::OpRegistry(Context& context) : index_(std::make_unique<Index>(context)) {}
OpRegistry::~OpRegistry() = default;

void OpRegistry::load(std::string text, std::string file,
                      const std::function<void(const OpDef&)>& check) {
  index_->load(std::move(text), std::move(file), check);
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
