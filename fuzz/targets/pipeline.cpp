// Valid programs, mutated as IR, through every pass and every writer.

#include "harness.h"
#include "mutate.h"
#include "pirkit/model/model.h"
#include "pirkit/ops/verify.h"
#include "pirkit/text.h"

namespace pirkit {
namespace {

void write(const Model& model, Target target, SaveOptions options) {
  options.target = target;
  fuzz::succeeds([&] { model.to_bytes(format_of(target), options); });
}

/// What was written from a model without faults must open again.
void write_and_reopen(const Model& model) {
  const bool is_sound = fuzz::succeeds([&] { model.check(); });
  SavedBytes saved;
  const bool is_written =
      fuzz::succeeds([&] { saved = model.to_bytes(Format::PirJson, {.optimize = true}); });
  if (is_sound && is_written) Model::from_bytes(saved.program, saved.weights, {}, model.context());
}

}  // namespace
}  // namespace pirkit

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t capacity, unsigned seed) {
  using namespace pirkit;
  std::string text;
  const bool is_valid = fuzz::succeeds([&] {
    const auto program = parse_program(*fuzz::shared_context(), fuzz::as_text(data, size));
    fuzz::mutate(*program, seed);
    verify(*program);
    text = to_text(*program);
  });
  return is_valid && text.size() <= capacity ? text.copy(reinterpret_cast<char*>(data), capacity)
                                             : size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace pirkit;
  std::optional<Model> model;
  const bool is_valid = fuzz::succeeds([&] {
    const std::string_view text = fuzz::as_text(data, size);
    model = Model::from_bytes(text, {}, {.program_only = true}, fuzz::shared_context());
    fuzz::invent_weights(model->program());
  });
  if (!is_valid) return -1;

  write_and_reopen(*model);
  write(*model, Target::Onnx, {});
  write(*model, Target::Onnx, {.optimize = false, .opset = 11, .fp16 = true});
  for (const Target target : {Target::Paddle30, Target::Paddle26, Target::OpenVino, Target::Lite}) {
    write(*model, target, {});
  }
  return 0;
}
