#include "formats/program_desc/writer.h"

#include <string>

#include <protozero/pbf_writer.hpp>

#include "formats/program_desc/fields.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::legacy {
namespace {

/// A message that is being written. A nested one must end before its parent goes on.
class MessageWriter {
 public:
  explicit MessageWriter(std::string& bytes) : writer_(bytes) {}
  MessageWriter(MessageWriter& parent, auto field) : writer_(parent.writer_, number(field)) {}

  /// Any integer, bool or enum. A negative number takes ten bytes whatever its declared width.
  void add_integer(auto field, auto value) {
    writer_.add_int64(number(field), static_cast<std::int64_t>(value));
  }
  void add_float(auto field, double value) {
    writer_.add_float(number(field), static_cast<float>(value));
  }
  void add_double(auto field, double value) { writer_.add_double(number(field), value); }
  void add_text(auto field, std::string_view text) {
    writer_.add_string(number(field), text.empty() ? "" : text.data(), text.size());
  }

 private:
  static std::uint32_t number(auto field) { return static_cast<std::uint32_t>(field); }

  protozero::pbf_writer writer_;
};

enum class ScalarKind : std::uint8_t { Boolean = 1, Long, Float64, Complex };

void write_scalar(MessageWriter scalar, Attribute value) {
  if (const auto* complex = value.get_if<Complex<double>>()) {
    scalar.add_integer(ScalarField::Kind, ScalarKind::Complex);
    MessageWriter parts(scalar, ScalarField::Complex);
    parts.add_double(ComplexField::Real, complex->real);
    parts.add_double(ComplexField::Imaginary, complex->imaginary);
  } else if (value.is<bool>()) {
    scalar.add_integer(ScalarField::Kind, ScalarKind::Boolean);
    scalar.add_integer(ScalarField::Boolean, value.as_bool());
  } else if (value.is_integral()) {
    scalar.add_integer(ScalarField::Kind, ScalarKind::Long);
    scalar.add_integer(ScalarField::Long, value.as_int());
  } else {
    scalar.add_integer(ScalarField::Kind, ScalarKind::Float64);
    scalar.add_double(ScalarField::Float64, value.as_double());
  }
}

void write_element(MessageWriter& message, AttrKind kind, Attribute value) {
  const std::uint32_t field = value_field(kind);
  switch (element_kind(kind)) {
    case AttrKind::Float: message.add_float(field, value.as_double()); break;
    case AttrKind::Float64: message.add_double(field, value.as_double()); break;
    case AttrKind::String:
    case AttrKind::Var: message.add_text(field, value.as_string()); break;
    case AttrKind::Scalar: write_scalar({message, field}, value); break;
    default: message.add_integer(field, value.as_int());
  }
}

void write_attribute(MessageWriter message, const AttrDesc& attr) {
  message.add_text(AttrField::Name, attr.name);
  message.add_integer(AttrField::Kind, attr.kind);
  if (!is_list(attr.kind)) return write_element(message, attr.kind, attr.value);
  for (const Attribute element : attr.value.as_array()) {
    write_element(message, attr.kind, element);
  }
}

void write_slots(MessageWriter& op, OpField field, const std::vector<SlotDesc>& slots) {
  for (const SlotDesc& slot : slots) {
    MessageWriter message(op, field);
    message.add_text(SlotField::Name, slot.name);
    for (const Identifier variable : slot.variables) {
      message.add_text(SlotField::Variables, variable);
    }
  }
}

void write_op(MessageWriter message, const OpDesc& op) {
  write_slots(message, OpField::Inputs, op.inputs);
  write_slots(message, OpField::Outputs, op.outputs);
  message.add_text(OpField::Type, op.type);
  for (const AttrDesc& attr : op.attrs) {
    write_attribute({message, OpField::Attrs}, attr);
  }
}

void write_tensor(MessageWriter message, const VarDesc& var) {
  const std::optional<int> code = paddle_code(var.dtype);
  if (!code) refuse("variable {} cannot hold {}", quote(var.name), long_name(var.dtype));
  message.add_integer(TensorField::DType, *code);
  for (const std::int64_t size : var.dims) {
    message.add_integer(TensorField::Dims, size);
  }
}

void write_lod_tensor(MessageWriter message, const VarDesc& var) {
  write_tensor({message, LodTensorField::Tensor}, var);
  message.add_integer(LodTensorField::LodLevel, var.lod_level);
}

void write_type(MessageWriter message, const VarDesc& var) {
  message.add_integer(VarTypeField::Kind, var.kind);
  switch (var.kind) {
    case VarKind::Tensor: write_lod_tensor({message, VarTypeField::Tensor}, var); break;
    case VarKind::TensorArray: write_lod_tensor({message, VarTypeField::TensorArray}, var); break;
    case VarKind::SelectedRows: write_tensor({message, VarTypeField::SelectedRows}, var); break;
    case VarKind::SparseCoo: write_tensor({message, VarTypeField::SparseCoo}, var); break;
    case VarKind::SparseCsr: write_tensor({message, VarTypeField::SparseCsr}, var); break;
    default: break;
  }
}

void write_variable(MessageWriter message, const VarDesc& var) {
  message.add_text(VarField::Name, var.name);
  write_type({message, VarField::Type}, var);
  message.add_integer(VarField::Persistable, var.persistable);
  if (var.need_check_feed) message.add_integer(VarField::NeedCheckFeed, true);
  if (var.is_parameter) message.add_integer(VarField::IsParameter, true);
  if (var.stop_gradient) message.add_integer(VarField::StopGradient, true);
}

void write_block(MessageWriter message, const BlockDesc& block, std::size_t index) {
  message.add_integer(BlockField::Index, index);
  message.add_integer(BlockField::Parent, block.parent);
  for (const VarDesc& var : block.vars) {
    write_variable({message, BlockField::Vars}, var);
  }
  for (const OpDesc& op : block.ops) {
    write_op({message, BlockField::Ops}, op);
  }
  if (block.forward_block >= 0) message.add_integer(BlockField::ForwardBlock, block.forward_block);
}

void write_op_versions(MessageWriter message, const std::vector<OpVersion>& versions) {
  for (const OpVersion& version : versions) {
    MessageWriter pair(message, kSoleField);
    pair.add_text(OpVersionField::Type, version.type);
    MessageWriter(pair, OpVersionField::Version).add_integer(kSoleField, version.version);
  }
}

}  // namespace

void write_program_desc(const ProgramDesc& program, Sink& sink) {
  std::string bytes;
  MessageWriter message(bytes);
  for (std::size_t i = 0; i < program.blocks.size(); ++i) {
    write_block({message, ProgramField::Blocks}, program.blocks[i], i);
  }
  MessageWriter(message, ProgramField::Version).add_integer(kSoleField, program.release);
  write_op_versions({message, ProgramField::OpVersionMap}, program.op_versions);
  sink.write(bytes);
}

}  // namespace pirkit::legacy
