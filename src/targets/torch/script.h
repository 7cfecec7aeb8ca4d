// A program as Python statements, before it is cut into modules and its variables have names.
#pragma once

#include <optional>

#include "formats/python/syntax.h"
#include "ops/layer_path.h"
#include "pirkit/ir/tensor.h"
#include "pirkit/support/function_ref.h"

namespace pirkit::torch {

using python::call;
using python::Code;
using python::list_of;
using python::tuple_of;

/// A place in `Script::variables` or `Script::members`.
using Id = std::size_t;

/// A mark is a placeholder in code for something that has no name yet. It is one of these control
/// characters, which no literal contains, followed by an id.
enum class Mark : char {
  Variable = '\1',
  Member = '\2',
  SharedMembers = '\3',  ///< The last arguments of a call of that module.
};

Code mark(Mark kind, Id id);
void for_each_mark(std::string_view code, Mark kind, FunctionRef<void(Id)> visit);
Code replace_marks(std::string_view code, Mark kind, FunctionRef<Code(Id)> replacement);

/// An empty tensor in each module that makes tensors. It follows `.to()`, and so tells the device
/// and the float type.
inline constexpr std::string_view kLike = "self.like";

struct Variable {
  enum class Kind : std::uint8_t { Tensor, Number, List };
  Kind kind;
  std::string_view value_name = {};  ///< Of the program's value that it holds, if any.
};

struct Statement;
using Body = std::vector<Statement>;

struct Statement {
  enum class Kind : std::uint8_t {
    Assignment,
    ModuleCall,  ///< An assignment whose value has a call of a module.
    Start,       ///< An assignment of a first value, before a loop.
    Handover,    ///< An assignment of what a branch or a trip gives, at its end.
    If,
    While,
    Return,
  };
  Kind kind = Kind::Assignment;
  std::vector<Id> targets = {};
  Code code = {};  ///< The value, or the condition.
  LayerPath path = {};
  Body body = {};
  Body otherwise = {};
};

/// Each statement, and then those within it.
void for_each_statement(std::span<const Statement> body, FunctionRef<void(const Statement&)> visit);

/// An argument of a constructor.
struct Argument {
  std::string name;
  Code value;
  /// Without a default, the argument is positional. With one, it is passed by keyword, and left out
  /// if it has that value. An empty default makes a keyword that is always written.
  std::optional<Code> default_value = {};
};

/// An entry of the state dict.
struct Entry {
  std::string attribute;  ///< Of the member. Empty if the member is the tensor.
  std::string parameter;  ///< Paddle's name for it.
  Ints dims;
  bool is_transposed = false;
  std::optional<Tensor> constant = {};  ///< For one that is no parameter of the program.
};

/// What a module has as an attribute: a layer, a tensor or another module.
struct Member {
  enum class Kind : std::uint8_t { Layer, Parameter, Buffer, Module };
  Kind kind;
  std::string stem;        ///< Of its name.
  std::string maker = {};  ///< The class of a layer or a module.
  std::vector<Argument> arguments = {};
  std::vector<Entry> entries = {};
  std::string_view value_name = {};  ///< Of the program's value that its first call gives.
};

struct Script {
  std::vector<Variable> variables;
  std::vector<Member> members;
  std::vector<Id> inputs;
  Body body;
  /// The model's main float dtype, which `.half()` changes. Only `__init__` names it, and `forward`
  /// takes it from `kLike`.
  DType float_type = DType::F32;
};

}  // namespace pirkit::torch
