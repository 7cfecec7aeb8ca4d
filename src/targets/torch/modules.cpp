#include "targets/torch/modules.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "support/text.h"

namespace pirkit::torch {
namespace {

/// A layer without weights needs more statements than this to be worth a class.
constexpr std::size_t kFewStatements = 6;

void keep_common_start(LayerPath& path, const LayerPath& other) {
  path.erase(std::ranges::mismatch(path, other).in1, path.end());
}

/// Paddle numbers the calls of a class within a layer: "Conv2D_1".
std::string_view class_of(std::string_view layer) {
  const std::size_t gap = layer.find_last_not_of("0123456789");
  return gap != std::string_view::npos && gap + 1 < layer.size() && layer[gap] == '_'
             ? layer.substr(0, gap)
             : layer;
}

/// A branch or a loop goes to a layer that holds all of it, and so do the assignments to the
/// variables that it carries.
void place_control_flow(Body& body) {
  for (std::size_t i = 0; i < body.size(); ++i) {
    Statement& statement = body[i];
    if (!statement.targets.empty()) continue;
    for (Body* inner : {&statement.body, &statement.otherwise}) {
      place_control_flow(*inner);
      for (const Statement& each : *inner) {
        keep_common_start(statement.path, each.path);
      }
    }
    for (Body* inner : {&statement.body, &statement.otherwise}) {
      for (Statement& each : *inner) {
        if (each.kind == Statement::Kind::Handover) each.path = statement.path;
      }
    }
    for (std::size_t k = i; k > 0 && body[k - 1].kind == Statement::Kind::Start; --k) {
      body[k - 1].path = statement.path;
    }
  }
}

/// The ids of the marks of this kind, each once, in the order of their first appearance.
std::vector<Id> marks_in(const std::vector<Code>& lines, Mark kind) {
  std::vector<Id> ids;
  std::unordered_set<Id> seen;
  for (const Code& line : lines) {
    for_each_mark(line, kind, [&](Id id) {
      if (seen.insert(id).second) ids.push_back(id);
    });
  }
  return ids;
}

std::vector<Code> codes_of(const Body& body) {
  std::vector<Code> codes;
  for_each_statement(body, [&](const Statement& statement) { codes.push_back(statement.code); });
  return codes;
}

Code variables_code(const std::vector<Id>& ids) {
  return join(ids, ", ", [](Id id) { return mark(Mark::Variable, id); });
}

bool is_chain(const Body& body, const std::vector<Id>& members, std::vector<Id> given,
              const std::vector<Id>& outputs) {
  if (body.size() != members.size()) return false;
  for (std::size_t i = 0; i < body.size(); ++i) {
    const Code code = replace_marks(body[i].code, Mark::SharedMembers, [](Id) { return ""; });
    if (given.size() != 1 || code != call(mark(Mark::Member, members[i]), {variables_code(given)}))
      return false;
    given = body[i].targets;
  }
  return given == outputs;
}

class Cutter {
 public:
  explicit Cutter(Script& script) : script_(script), reads_(count_reads(script.body)) {}

  std::map<Id, Module> run(const std::vector<std::string>& input_names) && {
    Body body = with_modules(std::move(script_.body), depth_of_all());
    const std::vector<Id> members = marks_in(codes_of(body), Mark::Member);
    add({"Model", write_function(std::move(body), script_.inputs, script_.variables, input_names),
         members},
        {});
    give_members_owners();
    return std::move(modules_);
  }

 private:
  /// How many layers are around every statement. The model stands for them.
  std::size_t depth_of_all() const {
    std::optional<LayerPath> common;
    for (const Statement& statement : script_.body) {
      if (statement.kind == Statement::Kind::Return) continue;
      if (!common) common = statement.path;
      keep_common_start(*common, statement.path);
    }
    return common ? common->size() : 0;
  }

  /// `body` lies within `depth` layers. Each run of statements that share a deeper layer becomes a
  /// call of a module.
  Body with_modules(Body body, std::size_t depth) {
    Body result;
    for (auto first = body.begin(); first != body.end();) {
      if (first->path.size() <= depth) {
        first->body = with_modules(std::move(first->body), depth);
        first->otherwise = with_modules(std::move(first->otherwise), depth);
        result.push_back(std::move(*first++));
        continue;
      }
      const std::string_view layer = first->path[depth];
      const auto end = std::find_if(first, body.end(), [&](const Statement& each) {
        return each.path.size() <= depth || each.path[depth] != layer;
      });
      add_run(Body(std::make_move_iterator(first), std::make_move_iterator(end)), depth, result);
      first = end;
    }
    return result;
  }

  void add_run(Body run, std::size_t depth, Body& caller) {
    const std::string layer = python::camel_case(class_of(run.front().path[depth]), "Block");
    Counts inner_reads = count_reads(run);
    std::unordered_set<Id> written;
    std::vector<Id> outputs;
    for_each_statement(run, [&](const Statement& statement) {
      for (const Id id : statement.targets) {
        if (written.insert(id).second && reads_[id] > inner_reads[id]) outputs.push_back(id);
      }
    });
    std::vector<Id> inputs = marks_in(codes_of(run), Mark::Variable);
    std::erase_if(inputs, [&](Id id) { return written.contains(id); });

    Body body = with_modules(std::move(run), depth + 1);
    const std::vector<Code> codes = codes_of(body);
    const std::vector<Id> members = marks_in(codes, Mark::Member);
    const bool is_worth_a_class = codes.size() > (members.empty() ? kFewStatements : 1);
    if (outputs.empty() || !is_worth_a_class) {
      std::ranges::move(body, std::back_inserter(caller));
      return;
    }
    const bool chains = is_chain(body, members, inputs, outputs);
    body.push_back({.kind = Statement::Kind::Return, .code = variables_code(outputs)});
    Module module = {layer, write_function(std::move(body), inputs, script_.variables), members,
                     chains};
    const std::string key = layer + '\n' + join(module.forward.lines, "\n");
    const bool runs_again = !members.empty() && by_text_.contains(key);
    if (!runs_again) by_text_[key] = add(std::move(module), outputs);
    const Id id = by_text_.at(key);
    const Code arguments = variables_code(inputs) + mark(Mark::SharedMembers, id);
    caller.push_back(
        {Statement::Kind::ModuleCall, outputs, call(mark(Mark::Member, id), {arguments})});
  }

  Id add(Module module, const std::vector<Id>& outputs) {
    const Id id = script_.members.size();
    script_.members.push_back({Member::Kind::Module, python::snake_case(module.layer, "block")});
    if (outputs.size() == 1)
      script_.members[id].value_name = script_.variables[outputs[0]].value_name;
    modules_.emplace(id, std::move(module));
    return id;
  }

  /// The owner of a member is the innermost module that holds all which read it.
  std::map<Id, Id> find_owners() const {
    std::map<Id, Id> owners;
    for (const auto& [id, module] : std::views::reverse(modules_)) {
      for (const Id member : module.members) {
        Id& owner = owners.try_emplace(member, id).first->second;
        // Find their common ancestor. An owner has a higher id than what it owns, so the lower of
        // the two moves up until they meet.
        for (Id other = id; other != owner;) {
          Id& inner = other < owner ? other : owner;
          inner = owners.at(inner);
        }
      }
    }
    return owners;
  }

  /// A module needs the members that it reads, and those that it passes to the modules that it
  /// calls. It either owns such a member, or gets it from its caller.
  void give_members_owners() {
    const std::map<Id, Id> owners = find_owners();
    for (auto& [id, module] : modules_) {
      std::vector<Id> needed;
      for (const Id member : module.members) {
        needed.push_back(member);
        if (modules_.contains(member))
          std::ranges::copy(modules_.at(member).shared, std::back_inserter(needed));
      }
      std::unordered_set<Id> seen;
      for (const Id member : needed) {
        if (!seen.insert(member).second) continue;
        (owners.at(member) == id ? module.owned : module.shared).push_back(member);
      }
    }
  }

  Script& script_;
  Counts reads_;
  std::map<Id, Module> modules_;
  std::unordered_map<std::string, Id> by_text_;
};

}  // namespace

std::map<Id, Module> cut_into_modules(Script& script, const std::vector<std::string>& input_names) {
  remove_dead_statements(script.body);
  place_control_flow(script.body);
  return Cutter(script).run(input_names);
}

}  // namespace pirkit::torch
