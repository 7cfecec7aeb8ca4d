#include "targets/torch/classes.h"

#include <algorithm>
#include <span>

#include "support/format.h"
#include "support/text.h"
#include "targets/torch/literals.h"

namespace pirkit::torch {
namespace {

constexpr std::string_view kAttributesOfModules =
    "T_destination add_module apply bfloat16 buffers call_super_init children compile cpu cuda "
    "double dump_patches eval extra_repr float forward get_buffer get_extra_state get_parameter "
    "get_submodule half ipu like load_state_dict modules mtia named_buffers named_children "
    "named_modules named_parameters parameters register_backward_hook register_buffer "
    "register_forward_hook register_forward_pre_hook register_full_backward_hook "
    "register_full_backward_pre_hook register_load_state_dict_post_hook "
    "register_load_state_dict_pre_hook register_module register_parameter "
    "register_state_dict_post_hook register_state_dict_pre_hook requires_grad_ set_extra_state "
    "set_submodule share_memory state_dict to to_empty train training type xpu zero_grad";

constexpr std::string_view kSequential = "nn.Sequential";
constexpr std::string_view kMethodMargin = "        ";

struct Class {
  std::vector<Id> instances;
  FunctionText forward;
};

/// Runs of three or more equal items are written once.
std::vector<Code> with_repeats_joined(const std::vector<Code>& items) {
  std::vector<Code> joined;
  for (auto first = items.begin(); first != items.end();) {
    const auto end =
        std::find_if(first, items.end(), [&](const Code& each) { return each != *first; });
    if (end - first < 3) {
      joined.insert(joined.end(), first, end);
    } else {
      joined.push_back(strformat("*({} for _ in range({}))", *first, end - first));
    }
    first = end;
  }
  return joined;
}

class ClassWriter {
 public:
  ClassWriter(Script& script, const std::map<Id, Module>& modules)
      : script_(script), modules_(modules) {}

  Classes run(python::Names& names) && {
    std::map<std::string, std::size_t> by_text;
    std::vector<Class> classes;
    for (const auto& [id, module] : modules_) {
      name_members(id);
      if (is_sequential(id)) {
        script_.members[id].maker = kSequential;
        continue;
      }
      FunctionText forward = forward_of(module);
      const std::string key =
          strformat("{}({})\n{}\n{}", module.layer, join(forward.parameters, ","),
                    join(forward.lines, "\n"), types_in(module));
      const bool is_model = id == modules_.rbegin()->first;
      if (is_model || by_text.emplace(key, classes.size()).second) {
        script_.members[id].maker = is_model ? "Model" : names.claim(module.layer);
        classes.push_back({{id}, std::move(forward)});
      } else {
        std::vector<Id>& instances = classes[by_text.at(key)].instances;
        script_.members[id].maker = script_.members[instances.front()].maker;
        instances.push_back(id);
      }
    }
    Classes result;
    for (const Class& each : classes) {
      result.source += "\n\n" + source_of(each);
    }
    list_members(modules_.rbegin()->first, "", result);
    return result;
  }

 private:
  bool is_sequential(Id id) const {
    if (!modules_.contains(id)) return false;
    const Module& module = modules_.at(id);
    return module.layer == "Sequential" && module.is_chain && module.owned == module.members &&
           module.shared.empty();
  }

  void name_members(Id owner) {
    const std::vector<Id>& owned = modules_.at(owner).owned;
    std::map<std::string_view, std::size_t> counts;
    for (const Id id : owned) {
      ++counts[script_.members[id].stem];
    }
    python::Names names(kAttributesOfModules);
    for (std::size_t i = 0; i < owned.size(); ++i) {
      const std::string& stem = script_.members[owned[i]].stem;
      if (is_sequential(owner)) {
        attributes_[owned[i]] = std::to_string(i);
      } else {
        attributes_[owned[i]] = counts[stem] > 1 ? names.claim_numbered(stem) : names.claim(stem);
      }
    }
  }

  FunctionText forward_of(const Module& module) const {
    FunctionText forward = module.forward;
    std::map<Id, std::string> shared;
    python::Names names("");
    for (const Id id : module.shared) {
      shared[id] =
          forward.parameters.emplace_back(names.claim("shared_" + script_.members[id].stem));
    }
    const auto read = [&](Id id) {
      return shared.contains(id) ? shared.at(id) : "self." + attributes_.at(id);
    };
    const auto pass = [&](Id id) {
      const Module& callee = modules_.at(id);
      const bool follows_others = !callee.shared.empty() && !callee.forward.parameters.empty();
      return (follows_others ? ", " : "") + join(callee.shared, ", ", read);
    };
    for (Code& line : forward.lines) {
      line = replace_marks(replace_marks(line, Mark::SharedMembers, pass), Mark::Member, read);
    }
    return forward;
  }

  /// All that its `__init__` says, but for the values of arguments.
  std::string types_in(const Module& module) const {
    return join(module.owned, " ", [&](Id id) {
      const Member& member = script_.members[id];
      const std::string inner = is_sequential(id) ? types_in(modules_.at(id)) : "";
      return strformat("{} {}({})", static_cast<int>(member.kind), member.maker, inner);
    });
  }

  /// The arguments of all that the `__init__` of `owner` makes.
  std::vector<Argument> arguments_in(Id owner) const {
    std::vector<Argument> all;
    for (const Id id : modules_.at(owner).owned) {
      std::ranges::copy(is_sequential(id) ? arguments_in(id) : script_.members[id].arguments,
                        std::back_inserter(all));
    }
    return all;
  }

  /// The code for each of `arguments_in` an instance. An argument on which the instances differ
  /// becomes a parameter of the class, and each instance passes its own value.
  std::vector<Code> share_arguments(const std::vector<Id>& instances) {
    std::vector<std::vector<Argument>> rows;
    for (const Id id : instances) {
      rows.push_back(arguments_in(id));
    }
    std::vector<Code> codes;
    std::map<std::vector<Code>, std::string> parameters;  // By their value for each instance.
    python::Names names("");
    for (std::size_t i = 0; i < rows.front().size(); ++i) {
      std::vector<Code> values;
      for (const std::vector<Argument>& row : rows) {
        values.push_back(row[i].value);
      }
      const bool varies = std::ranges::count(values, values.front()) < std::ssize(values);
      if (varies && !parameters.contains(values)) {
        const std::string& name = parameters[values] = names.claim(rows.front()[i].name);
        for (std::size_t k = 0; k < instances.size(); ++k) {
          script_.members[instances[k]].arguments.push_back({name, values[k], ""});
        }
      }
      codes.push_back(varies ? parameters.at(values) : values.front());
    }
    return codes;
  }

  /// Takes the codes of its arguments from the front of `values`.
  Code construction(Id id, std::span<const Code>& values) const {
    const Member& member = script_.members[id];
    std::vector<Code> arguments;
    if (is_sequential(id)) {
      for (const Id part : modules_.at(id).owned) {
        arguments.push_back(construction(part, values));
      }
      return call(kSequential, with_repeats_joined(arguments));
    }
    for (const Argument& argument : member.arguments) {
      const Code& value = values.front();
      arguments.push_back(
          argument.default_value ? keyword(argument.name, value, *argument.default_value) : value);
      values = values.subspan(1);
    }
    return call(member.maker.empty() ? "torch.zeros" : member.maker, arguments);
  }

  std::vector<Code> init_lines(const Class& each) {
    const std::vector<Code> codes = share_arguments(each.instances);
    std::span<const Code> values = codes;
    std::vector<Code> lines;
    for (const Id id : modules_.at(each.instances.front()).owned) {
      const Member::Kind kind = script_.members[id].kind;
      const std::string& name = attributes_.at(id);
      const Code made = construction(id, values);
      if (kind == Member::Kind::Buffer) {
        lines.push_back(call("self.register_buffer", {python::string_literal(name), made}));
      } else {
        const bool is_parameter = kind == Member::Kind::Parameter;
        lines.push_back(
            strformat("self.{} = {}", name, is_parameter ? call("nn.Parameter", {made}) : made));
      }
    }
    if (python::mentions(join(each.forward.lines, "\n"), strformat("{}.", kLike))) {
      const Code dtype = keyword("dtype", dtype_literal(script_.float_type), "torch.float32");
      lines.push_back(call("self.register_buffer",
                           {"\"like\"", call("torch.empty", {"0", dtype}), "persistent=False"}));
    }
    return lines;
  }

  static std::string method(std::string_view name, std::vector<std::string> parameters,
                            const std::vector<Code>& lines) {
    parameters.insert(parameters.begin(), "self");
    std::string source = python::wrapped(strformat("    def {}:", call(name, parameters)));
    for (const Code& line : lines) {
      source += python::wrapped(strformat("{}{}", kMethodMargin, line));
    }
    return source;
  }

  std::string source_of(const Class& each) {
    std::vector<Code> init = init_lines(each);
    const Member& first = script_.members[each.instances.front()];
    std::string source = strformat("class {}(nn.Module):\n", first.maker);
    if (!init.empty()) {
      std::vector<std::string> parameters;
      std::ranges::transform(first.arguments, std::back_inserter(parameters), &Argument::name);
      init.insert(init.begin(), "super().__init__()");
      source += method("__init__", parameters, init) + '\n';
    }
    return source + method("forward", each.forward.parameters, each.forward.lines);
  }

  void list_members(Id owner, const std::string& prefix, Classes& result) const {
    for (const Id id : modules_.at(owner).owned) {
      const std::string path = prefix + attributes_.at(id);
      result.members.emplace_back(path, &script_.members[id]);
      if (modules_.contains(id)) list_members(id, path + '.', result);
    }
  }

  Script& script_;
  const std::map<Id, Module>& modules_;
  std::map<Id, std::string> attributes_;  // The name of each member in its owner.
};

}  // namespace

Classes write_classes(Script& script, const std::map<Id, Module>& modules, python::Names& names) {
  return ClassWriter(script, modules).run(names);
}

}  // namespace pirkit::torch
