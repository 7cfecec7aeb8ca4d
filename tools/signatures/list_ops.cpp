// Loaded into a running Paddle, to list what its op registry holds.

#include <fstream>

#include "paddle/fluid/pir/dialect/operator/interface/op_yaml_info.h"
#include "paddle/pir/include/core/ir_context.h"

namespace {

/// One line for each fact, with tabs between its fields.
template <class... Fields>
void put(std::ostream& out, const char* kind, const Fields&... fields) {
  ((out << kind) << ... << ("\t" + std::string(fields))) << '\n';
}

const char* flag(bool is_set, const char* name) {
  return is_set ? name : "";
}

void put_signature(std::ostream& out, const OpInfoTuple& signature) {
  const auto& [operands, attributes, results, runtime, origin] = signature;
  for (const auto& operand : operands) {
    put(out, "operands", operand.name, operand.type_name, flag(operand.optional, "optional"),
        flag(operand.is_mutable_attribute, "mutable"));
  }
  for (const auto& attribute : attributes) {
    put(out, "attributes", attribute.name, attribute.type_name);
  }
  for (const auto& result : results) {
    put(out, "results", result.name, result.type_name, flag(result.optional, "optional"),
        flag(result.intermediate, "intermediate"));
  }
  for (const auto& [result, operand] : runtime.inplace) {
    put(out, "inplace", result, operand);
  }
  for (const auto& [result, operand] : runtime.view) {
    put(out, "view", result, operand);
  }
}

}  // namespace

extern "C" void list_ops(const char* path) {
  std::ofstream out(path);
  for (const auto& [name, info] : pir::IrContext::Instance()->registered_op_info_map()) {
    const auto* declared = info.GetInterfaceImpl<paddle::dialect::OpYamlInfoInterface>();
    if (name.rfind("dist_op.", 0) == 0) declared = nullptr;  // Theirs are blank placeholders.
    put(out, declared ? "op" : "undeclared", name);
    if (declared) {
      put_signature(out, declared->get_op_info_(name));
      continue;
    }
    for (const std::string& attribute : info.GetAttributesName()) {
      put(out, "attributes", attribute);
    }
  }
}
