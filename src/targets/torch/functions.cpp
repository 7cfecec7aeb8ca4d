#include "targets/torch/functions.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "support/format.h"
#include "support/text.h"

namespace pirkit::torch {
namespace {

using Kind = Statement::Kind;

/// An expression grows by inlining up to about this many characters.
constexpr std::size_t kLongestExpression = 64;

void remove_dead_statements(Body& body, Counts& reads) {
  const auto is_read = [&](Id id) { return reads[id] > 0; };
  Body kept;
  for (Statement& statement : std::views::reverse(body)) {
    remove_dead_statements(statement.otherwise, reads);
    remove_dead_statements(statement.body, reads);
    if (statement.targets.empty() || std::ranges::any_of(statement.targets, is_read)) {
      kept.push_back(std::move(statement));
    } else {
      for_each_mark(statement.code, Mark::Variable, [&](Id id) { --reads[id]; });
    }
  }
  body.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
}

/// It does not depend on the ids, so that blocks that repeat get the same text.
std::size_t estimated_length(const Code& code) {
  Code text = replace_marks(code, Mark::Variable, [](Id) { return "x"; });
  text = replace_marks(text, Mark::SharedMembers, [](Id) { return ""; });
  return replace_marks(text, Mark::Member, [](Id) { return "self.linear1"; }).size();
}

/// Moves a value that is read once into the statement that reads it. That is safe within a block:
/// no statement has a side effect, and a variable is assigned again only at the end of a block.
class Inliner {
 public:
  explicit Inliner(const Body& body) : reads_(count_reads(body)) {
    for_each_statement(body, [this](const Statement& statement) {
      for (const Id target : statement.targets) {
        ++writes_[target];
      }
    });
  }

  void run(Body& body) {
    std::unordered_map<Id, Statement*> movable;
    for (Statement& statement : body) {
      run(statement.body);
      run(statement.otherwise);
      if (statement.kind != Kind::While) take_operands(statement, movable);
      if (statement.targets.size() != 1) continue;
      const Id target = statement.targets.front();
      if (reads_[target] == 1 && writes_[target] == 1) movable[target] = &statement;
    }
    std::erase_if(body, [](const Statement& each) { return each.code.empty(); });
  }

 private:
  static void take_operands(Statement& reader, const std::unordered_map<Id, Statement*>& movable) {
    // The shortest go first, so that it is the long ones that keep a line.
    std::vector<std::pair<std::size_t, Statement*>> sources;
    for_each_mark(reader.code, Mark::Variable, [&](Id id) {
      if (movable.contains(id))
        sources.emplace_back(estimated_length(movable.at(id)->code), movable.at(id));
    });
    std::ranges::stable_sort(sources, {}, [](const auto& each) { return each.first; });
    std::size_t length = estimated_length(reader.code);
    for (const auto& [added, source] : sources) {
      const bool is_copy = length == 1;
      if (!is_copy && length + added > kLongestExpression) break;
      if (source->kind == Kind::ModuleCall && reader.kind == Kind::ModuleCall) continue;
      const Code read = mark(Mark::Variable, source->targets.front());
      const std::string_view code = reader.code;
      const std::size_t at = code.find(read);
      reader.code = python::splice(code.substr(0, at), source->code, code.substr(at + read.size()));
      if (source->kind == Kind::ModuleCall && reader.kind == Kind::Assignment)
        reader.kind = Kind::ModuleCall;
      source->code.clear();
      length += added;
    }
  }

  Counts reads_;
  Counts writes_;
};

/// The names for one kind of variable. The first that is free comes next.
class NamePool {
 public:
  NamePool(std::vector<std::string_view> first, const std::vector<std::string>& taken)
      : first_(std::move(first)), taken_(taken) {}

  std::size_t take() {
    if (!free_.empty()) return free_.extract(free_.begin()).value();
    while (std::ranges::count(taken_, name(count_)) > 0) {
      ++count_;
    }
    return count_++;
  }
  void release(std::size_t index) { free_.insert(index); }
  std::string name(std::size_t index) const {
    if (index < first_.size()) return std::string(first_[index]);
    return strformat("{}{}", first_.front(), index - first_.size() + 2);
  }

 private:
  std::vector<std::string_view> first_;
  const std::vector<std::string>& taken_;
  std::set<std::size_t> free_;
  std::size_t count_ = 0;
};

class FunctionWriter {
 public:
  FunctionWriter(const Body& body, const std::vector<Variable>& variables,
                 const std::vector<std::string>& given_names)
      : variables_(variables),
        reads_(count_reads(body)),
        pools_{NamePool({"x", "y", "z", "u", "v", "w", "a", "b", "c", "d"}, given_names),
               NamePool({"n", "m", "k", "i", "j"}, given_names), NamePool({"items"}, given_names)} {
    find_lifetimes(body);
    for (const auto& [id, life] : lifetimes_) {
      endings_[life.last].push_back(id);
    }
    now_ = 0;
  }

  const std::string& name_as(Id id, std::string name) { return names_[id] = std::move(name); }

  const std::string& name(Id id) {
    if (names_.contains(id)) return names_.at(id);
    places_[id] = pool_of(id).take();
    return name_as(id, pool_of(id).name(places_[id]));
  }

  void write(const Body& body, const std::string& margin, std::vector<Code>& lines) {
    const std::size_t count_before = lines.size();
    for (const Statement& statement : body) {
      const Code code =
          replace_marks(statement.code, Mark::Variable, [&](Id id) { return name(id); });
      advance();
      if (statement.kind == Kind::Return) {
        lines.push_back(strformat("{}return {}", margin, code));
      } else if (!statement.targets.empty()) {
        const Code targets = join(statement.targets, ", ", [&](Id id) {
          return reads_.contains(id) ? name(id) : std::string("_");
        });
        if (targets != code) lines.push_back(strformat("{}{} = {}", margin, targets, code));
      } else {
        write_compound(statement, code, margin, lines);
      }
    }
    if (lines.size() == count_before) lines.push_back(margin + "pass");
  }

 private:
  /// Positions, counted in statements from the start. The end of a loop counts as a statement.
  struct Lifetime {
    std::size_t first;
    std::size_t last;
  };

  NamePool& pool_of(Id id) { return pools_.at(static_cast<std::size_t>(variables_[id].kind)); }

  void find_lifetimes(std::span<const Statement> body) {
    for (const Statement& statement : body) {
      const std::size_t start = ++now_;
      for_each_mark(statement.code, Mark::Variable, [&](Id id) { extend(id, 0, now_); });
      // A statement may reuse the name of a variable that it is the last to read. Its own targets
      // live at least until the next statement, so that no two of them get one name.
      for (const Id target : statement.targets) {
        extend(target, now_, now_ + 1);
      }
      find_lifetimes(statement.body);
      find_lifetimes(statement.otherwise);
      if (statement.kind != Kind::While) continue;
      ++now_;
      for (const auto& [id, count] : count_reads({&statement, 1})) {
        if (lifetimes_.at(id).first < start) extend(id, 0, now_);
      }
    }
  }

  void extend(Id id, std::size_t first, std::size_t last) {
    Lifetime& life = lifetimes_.try_emplace(id, Lifetime{first, last}).first->second;
    life.last = std::max(life.last, last);
  }

  void advance() {
    for (const Id id : endings_[++now_]) {
      if (places_.contains(id)) pool_of(id).release(places_.at(id));
    }
  }

  void write_compound(const Statement& statement, const Code& condition, const std::string& margin,
                      std::vector<Code>& lines) {
    const bool is_loop = statement.kind == Kind::While;
    lines.push_back(strformat("{}{} {}:", margin, is_loop ? "while" : "if", condition));
    write(statement.body, margin + "    ", lines);
    if (is_loop) advance();
    if (statement.otherwise.empty()) return;
    lines.push_back(margin + "else:");
    write(statement.otherwise, margin + "    ", lines);
  }

  const std::vector<Variable>& variables_;
  Counts reads_;
  std::array<NamePool, 3> pools_;  // In the order of `Variable::Kind`.
  std::unordered_map<Id, Lifetime> lifetimes_;
  std::unordered_map<std::size_t, std::vector<Id>> endings_;
  std::unordered_map<Id, std::string> names_;
  std::unordered_map<Id, std::size_t> places_;  // In its pool.
  std::size_t now_ = 0;
};

}  // namespace

Counts count_reads(std::span<const Statement> body) {
  Counts reads;
  for_each_statement(body, [&](const Statement& statement) {
    for_each_mark(statement.code, Mark::Variable, [&](Id id) { ++reads[id]; });
  });
  return reads;
}

void remove_dead_statements(Body& body) {
  Counts reads = count_reads(body);
  remove_dead_statements(body, reads);
}

FunctionText write_function(Body body, const std::vector<Id>& parameters,
                            const std::vector<Variable>& variables,
                            const std::vector<std::string>& names) {
  Inliner(body).run(body);
  // A parameter called x is the pool's own, so that the code can go on with that name.
  const bool starts_with_x = !names.empty() && names.front() == "x" &&
                             variables[parameters.front()].kind == Variable::Kind::Tensor;
  const std::size_t first_given = starts_with_x ? 1 : 0;
  const std::vector<std::string> given(names.begin() + static_cast<int>(first_given), names.end());
  FunctionWriter writer(body, variables, given);
  FunctionText text;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const bool is_given = i >= first_given && i < names.size();
    text.parameters.push_back(is_given ? writer.name_as(parameters[i], names[i])
                                       : writer.name(parameters[i]));
  }
  writer.write(body, "", text.lines);
  return text;
}

}  // namespace pirkit::torch
