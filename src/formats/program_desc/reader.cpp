#include <protozero/pbf_reader.hpp>

#include "formats/program_desc/fields.h"
#include "pirkit/support/limits.h"
#include "support/format.h"
#include "support/memo.h"
#include "support/text.h"

namespace pirkit::legacy {
namespace {

using protozero::pbf_wire_type;

/// The fields of one message. Unlike protozero's own getters, these check the wire type.
class Message {
 public:
  explicit Message(std::string_view bytes) : reader_(bytes.data(), bytes.size()) {}

  bool next() { return reader_.next(); }
  bool next(std::uint32_t number) { return reader_.next(number); }
  template <class Field>
  Field field() const {
    return static_cast<Field>(reader_.tag());
  }
  void skip() { reader_.skip(); }

  bool is_delimited() const { return reader_.wire_type() == pbf_wire_type::length_delimited; }
  std::int64_t int64() { return checked(pbf_wire_type::varint).get_int64(); }
  std::int32_t int32() { return static_cast<std::int32_t>(int64()); }
  bool boolean() { return int64() != 0; }
  float float32() { return checked(pbf_wire_type::fixed32).get_float(); }
  double float64() { return checked(pbf_wire_type::fixed64).get_double(); }
  std::string_view bytes() {
    const protozero::data_view view = checked(pbf_wire_type::length_delimited).get_view();
    return {view.data(), view.size()};
  }
  Message message() { return Message(bytes()); }

  // Paddle never packs a repeated number, but other writers may.
  auto packed_int64() { return reader_.get_packed_int64(); }
  auto packed_float32() { return reader_.get_packed_float(); }
  auto packed_float64() { return reader_.get_packed_double(); }

 private:
  protozero::pbf_reader& checked(pbf_wire_type wanted) {
    if (reader_.wire_type() != wanted) {
      fail_format("field {} has the wrong wire type for a ProgramDesc", reader_.tag());
    }
    return reader_;
  }

  protozero::pbf_reader reader_;
};

void read_dims(Message& message, Ints& dims) {
  if (message.is_delimited()) {
    const auto packed = message.packed_int64();
    dims.insert(dims.end(), packed.begin(), packed.end());
  } else {
    dims.push_back(message.int64());
  }
  if (dims.size() > limits::kRank) fail_format("a rank is over the limit of {}", limits::kRank);
}

void read_tensor(Message message, VarDesc& var) {
  constexpr std::size_t kUsualRank = 4;
  var.dims.reserve(kUsualRank);
  while (message.next()) {
    switch (message.field<TensorField>()) {
      case TensorField::DType:
        var.dtype = dtype_from_paddle_code(message.int64()).value_or(DType::Undefined);
        break;
      case TensorField::Dims: read_dims(message, var.dims); break;
      default: message.skip();
    }
  }
}

void read_lod_tensor(Message message, VarDesc& var) {
  while (message.next()) {
    switch (message.field<LodTensorField>()) {
      case LodTensorField::Tensor: read_tensor(message.message(), var); break;
      case LodTensorField::LodLevel: var.lod_level = message.int32(); break;
      default: message.skip();
    }
  }
}

std::optional<VarTypeField> description_field(VarKind kind) {
  switch (kind) {
    case VarKind::Tensor: return VarTypeField::Tensor;
    case VarKind::TensorArray: return VarTypeField::TensorArray;
    case VarKind::SelectedRows: return VarTypeField::SelectedRows;
    case VarKind::SparseCoo: return VarTypeField::SparseCoo;
    case VarKind::SparseCsr: return VarTypeField::SparseCsr;
    default: return std::nullopt;
  }
}

/// A variable whose kind was changed keeps its old description too, so the kind is read first.
void read_var_type(Message message, VarDesc& var) {
  for (Message kinds = message; kinds.next(static_cast<std::uint32_t>(VarTypeField::Kind));) {
    var.kind = static_cast<VarKind>(kinds.int32());
  }
  const std::optional<VarTypeField> field = description_field(var.kind);
  if (!field || !message.next(static_cast<std::uint32_t>(*field))) return;
  const bool has_lod = var.kind == VarKind::Tensor || var.kind == VarKind::TensorArray;
  if (has_lod) {
    read_lod_tensor(message.message(), var);
  } else {
    read_tensor(message.message(), var);
  }
}

Complex<double> read_complex(Message message) {
  Complex<double> number{};
  while (message.next()) {
    switch (message.field<ComplexField>()) {
      case ComplexField::Real: number.real = message.float64(); break;
      case ComplexField::Imaginary: number.imaginary = message.float64(); break;
      default: message.skip();
    }
  }
  return number;
}

std::int64_t read_sole_number(Message message) {
  return message.next(kSoleField) ? message.int64() : 0;
}

class Reader {
 public:
  explicit Reader(Context& context) : context_(context) {}

  ProgramDesc read_program(Message message) {
    ProgramDesc program;
    while (message.next()) {
      switch (message.field<ProgramField>()) {
        case ProgramField::Blocks:
          program.blocks.push_back(read_block(message.message(), program.blocks.size()));
          break;
        case ProgramField::Version: program.release = read_sole_number(message.message()); break;
        case ProgramField::OpVersionMap:
          for (Message map = message.message(); map.next(kSoleField);) {
            program.op_versions.push_back(read_op_version(map.message()));
          }
          break;
        default: message.skip();
      }
    }
    if (program.blocks.empty()) fail_format("the program has no block");
    return program;
  }

 private:
  Identifier read_name(Message& message) { return context_.identifier(message.bytes()); }

  OpVersion read_op_version(Message message) {
    OpVersion entry;
    while (message.next()) {
      switch (message.field<OpVersionField>()) {
        case OpVersionField::Type: entry.type = read_name(message); break;
        case OpVersionField::Version:
          entry.version = static_cast<std::int32_t>(read_sole_number(message.message()));
          break;
        default: message.skip();
      }
    }
    return entry;
  }

  BlockDesc read_block(Message message, std::size_t index) {
    BlockDesc block;
    try {
      while (message.next()) {
        switch (message.field<BlockField>()) {
          case BlockField::Parent: block.parent = message.int32(); break;
          case BlockField::ForwardBlock: block.forward_block = message.int32(); break;
          case BlockField::Vars: block.vars.push_back(read_var(message.message())); break;
          case BlockField::Ops: block.ops.push_back(read_op(message.message())); break;
          default: message.skip();
        }
      }
    } catch (Error& error) {
      error.add_place(strformat("block {}, after {} and {}", index,
                                count_of(block.vars.size(), "variable"),
                                count_of(block.ops.size(), "op")));
      throw;
    }
    return block;
  }

  VarDesc read_var(Message message) {
    VarDesc var;
    while (message.next()) {
      switch (message.field<VarField>()) {
        case VarField::Name: var.name = read_name(message); break;
        case VarField::Type: read_var_type(message.message(), var); break;
        case VarField::Persistable: var.persistable = message.boolean(); break;
        case VarField::NeedCheckFeed: var.need_check_feed = message.boolean(); break;
        case VarField::IsParameter: var.is_parameter = message.boolean(); break;
        case VarField::StopGradient: var.stop_gradient = message.boolean(); break;
        default: message.skip();
      }
    }
    if (var.name.empty()) fail_format("a variable has no name");
    return var;
  }

  OpDesc read_op(Message message) {
    OpDesc op;
    inputs_.clear();
    outputs_.clear();
    attrs_.clear();
    while (message.next()) {
      switch (message.field<OpField>()) {
        case OpField::Type: op.type = read_name(message); break;
        case OpField::Inputs: inputs_.push_back(read_slot(message.message())); break;
        case OpField::Outputs: outputs_.push_back(read_slot(message.message())); break;
        case OpField::Attrs: add_attr(message.bytes()); break;
        default: message.skip();
      }
    }
    if (op.type.empty()) fail_format("an op has no type");
    op.inputs.assign(std::move_iterator(inputs_.begin()), std::move_iterator(inputs_.end()));
    op.outputs.assign(std::move_iterator(outputs_.begin()), std::move_iterator(outputs_.end()));
    op.attrs = attrs_;
    return op;
  }

  SlotDesc read_slot(Message message) {
    SlotDesc slot;
    while (message.next()) {
      switch (message.field<SlotField>()) {
        case SlotField::Name: slot.name = read_name(message); break;
        case SlotField::Variables: slot.variables.push_back(read_name(message)); break;
        default: message.skip();
      }
    }
    return slot;
  }

  void add_attr(std::string_view bytes) {
    const auto decode = [&] { return read_attr(Message(bytes)); };
    const std::optional<AttrDesc>& attr = known_attrs_.get(bytes, decode);
    if (attr) attrs_.push_back(*attr);
  }

  std::optional<AttrDesc> read_attr(const Message whole) {
    std::string_view name;
    std::optional<std::int64_t> number;
    for (Message message = whole; (name.empty() || !number) && message.next();) {
      switch (message.field<AttrField>()) {
        case AttrField::Name: name = message.bytes(); break;
        case AttrField::Kind: number = message.int64(); break;
        default: message.skip();
      }
    }
    if (name == "op_callstack") return std::nullopt;
    if (name.empty()) fail_format("an attribute has no name");
    if (!number || *number < 0 || *number > static_cast<int>(AttrKind::Scalars)) {
      fail_format("attribute {} is of no known kind", quote(name));
    }
    const auto kind = static_cast<AttrKind>(*number);
    return AttrDesc{context_.identifier(name), kind, read_value(whole, kind)};
  }

  Attribute read_value(Message message, AttrKind kind) {
    const AttrKind element = element_kind(kind);
    elements_.clear();
    while (message.next(value_field(kind))) {
      read_elements(message, element);
    }
    if (is_list(kind)) return context_.array_attribute(elements_);
    return elements_.empty() ? zero_of(kind) : elements_.back();
  }

  void read_elements(Message& message, AttrKind kind) {
    if (kind == AttrKind::String || kind == AttrKind::Var) {
      elements_.push_back(context_.string_attribute(message.bytes()));
    } else if (kind == AttrKind::Scalar) {
      elements_.push_back(read_scalar(message.message()));
    } else if (message.is_delimited()) {
      read_packed(message, kind);
    } else if (kind == AttrKind::Float) {
      elements_.push_back(context_.attribute(message.float32()));
    } else if (kind == AttrKind::Float64) {
      elements_.push_back(context_.attribute(message.float64()));
    } else {
      elements_.push_back(integer(message.int64(), kind));
    }
  }

  void read_packed(Message& message, AttrKind kind) {
    if (kind == AttrKind::Float) {
      for (const float value : message.packed_float32()) {
        elements_.push_back(context_.attribute(value));
      }
    } else if (kind == AttrKind::Float64) {
      for (const double value : message.packed_float64()) {
        elements_.push_back(context_.attribute(value));
      }
    } else {
      for (const std::int64_t value : message.packed_int64()) {
        elements_.push_back(integer(value, kind));
      }
    }
  }

  Attribute read_scalar(Message message) {
    Attribute value = zero_of(AttrKind::Scalar);
    while (message.next()) {
      switch (message.field<ScalarField>()) {
        case ScalarField::Boolean: value = context_.attribute(message.boolean()); break;
        case ScalarField::Long: value = context_.attribute(message.int64()); break;
        case ScalarField::Float64: value = context_.attribute(message.float64()); break;
        case ScalarField::Complex:
          value = context_.attribute(read_complex(message.message()));
          break;
        default: message.skip();
      }
    }
    return value;
  }

  Attribute integer(std::int64_t value, AttrKind kind) {
    if (kind == AttrKind::Boolean) return context_.attribute(value != 0);
    if (kind == AttrKind::Long || kind == AttrKind::Scalar) return context_.attribute(value);
    return context_.attribute(static_cast<std::int32_t>(value));
  }

  /// What protobuf gives for a field that is absent.
  Attribute zero_of(AttrKind kind) {
    if (kind == AttrKind::String || kind == AttrKind::Var) return context_.string_attribute("");
    if (kind == AttrKind::Float) return context_.attribute(0.0F);
    return kind == AttrKind::Float64 ? context_.attribute(0.0) : integer(0, kind);
  }

  Context& context_;
  Memo<std::optional<AttrDesc>> known_attrs_;

  // The parts of the current op and attribute. They are reused, to save allocations.
  std::vector<SlotDesc> inputs_;
  std::vector<SlotDesc> outputs_;
  std::vector<AttrDesc> attrs_;
  ArrayAttr elements_;
};

}  // namespace

ProgramDesc read_program_desc(Context& context, std::string_view bytes) {
  try {
    return Reader(context).read_program(Message(bytes));
  } catch (const protozero::end_of_buffer_exception&) {
    fail_format("the program is cut off: a field runs past the end");
  } catch (const protozero::exception& error) {
    fail_format("the program is not a ProgramDesc: {}", error.what());
  }
}

}  // namespace pirkit::legacy
