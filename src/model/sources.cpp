#include "model/sources.h"

#include <algorithm>

#include "formats/pir_json/pir_json.h"
#include "import/legacy/raise/raise.h"
#include "import/pir/versions.h"
#include "pirkit/text.h"
#include "support/format.h"

namespace pirkit {
namespace {

std::string writer_of(const legacy::ProgramDesc& desc) {
  const std::int64_t release = desc.release;
  if (release <= 0) return "Paddle before 1.6, or a development build";
  return strformat("Paddle {}.{}.{}", release / 1000000, release / 1000 % 1000, release % 1000);
}

std::vector<StoredWeight> stored_weights(Context& context, const legacy::ProgramDesc& desc) {
  std::vector<StoredWeight> stored;
  for (const legacy::BlockDesc& block : desc.blocks) {
    for (const legacy::VarDesc& var : block.vars) {
      if (!legacy::is_stored(var)) continue;
      const bool is_dense = var.kind == legacy::VarKind::Tensor;
      stored.push_back({std::string(var.name), is_dense ? declared_type(context, var) : Type()});
    }
  }
  std::ranges::stable_sort(stored, {}, &StoredWeight::name);
  stored.erase(std::ranges::unique(stored, {}, &StoredWeight::name).begin(), stored.end());
  return stored;
}

}  // namespace

Source read_json_source(Context& context, std::string_view bytes) {
  auto [program, notes] = pir_json::read(context, bytes);
  for (std::string& note : upgrade(*program)) {
    notes.push_back(std::move(note));
  }
  const int version = program->header().version;
  return {.program = std::move(program),
          .writer =
              version == kNoPirVersion ? "a development build of Paddle 3" : release_name(version),
          .notes = std::move(notes)};
}

Source read_text_source(Context& context, std::string_view bytes) {
  return {parse_program(context, bytes), "pirkit"};
}

Source read_legacy_source(Context& context, std::string_view bytes) {
  legacy::ProgramDesc desc = legacy::read_program_desc(context, bytes);
  Source source{std::make_unique<Program>(context), writer_of(desc), stored_weights(context, desc)};
  source.program->header().version = kNoPirVersion;
  legacy::raise(std::move(desc), *source.program);
  adopt_legacy_meanings(*source.program);
  return source;
}

}  // namespace pirkit
