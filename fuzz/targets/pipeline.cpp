// Valid programs, mutated as IR, through the passes and the writer that their first line names.

#include <array>

#include "flags.h"
#include "harness.h"
#include "mutate.h"
#include "pirkit/model/model.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/verify.h"
#include "pirkit/text.h"

namespace pirkit {
namespace {

/// Empty if the result would not verify.
std::string mutated(std::string_view text, fuzz::Chooser& choose) {
  std::string result;
  fuzz::succeeds([&] {
    const auto program = parse_program(choose.context(), text);
    const bool keeps_program = choose.one_in(8);
    if (!keeps_program) fuzz::mutate(*program, choose);
    verify(*program);
    name_values(*program);
    const bool keeps_flags = !keeps_program && !choose.one_in(3);
    const std::string flags = keeps_flags ? std::string(fuzz::flags_line(text))
                                          : fuzz::random_flags_line(*program, choose);
    result = flags + to_text(*program);
  });
  return result;
}

/// Small weights get numbers that also serve as sizes and indexes, and larger ones are zeros.
void invent_weights(Program& program) {
  constexpr std::int64_t kMostVaried = 256;
  constexpr std::int64_t kMostElements = 1 << 21;
  constexpr std::array kNumbers = {1.0, 2.5, 0.0, -1.0, 3.0};
  for (const Port& parameter : parameters_of(program)) {
    const Type type = parameter.value->type();
    const std::int64_t count = element_count(type.dims()).value_or(-1);
    if (count < 0 || count > kMostElements) continue;
    std::vector<double> numbers(count <= kMostVaried ? count : 0);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      numbers[i] = kNumbers.at((i + program.weights().size()) % kNumbers.size());
    }
    std::vector<std::byte> zeros(count * size_of(type.dtype()));
    program.weights().emplace(
        parameter.name, numbers.empty() ? Tensor::from_bytes(type.dtype(), type.dims(), zeros)
                                        : Tensor::from_doubles(type.dtype(), type.dims(), numbers));
  }
}

void convert(const Model& model, const SaveOptions& options) {
  Format format = Format::Text;
  const auto find_format = [&] { format = find_target(*model.context(), *options.target).format; };
  if (options.target && !fuzz::succeeds(find_format)) return;
  if (format == Format::Text) fuzz::succeeds([&] { model.check(); });
  SavedBytes saved;
  if (!fuzz::succeeds([&] { saved = model.to_bytes(format, options); })) return;
  // What was written must open again, so an Error here is a finding.
  if (format == Format::PirJson || format == Format::Text) {
    const LoadOptions loading = {.program_only = saved.weights.empty()};
    Model::from_bytes(saved.program, saved.weights, loading, model.context());
  }
}

}  // namespace
}  // namespace pirkit

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t capacity, unsigned seed) {
  using namespace pirkit;
  constexpr int kTries = 4;
  fuzz::Chooser choose(*fuzz::shared_context(), seed);
  const std::string_view old = fuzz::as_text(data, size);
  for (int i = 0; i < kTries; ++i) {
    const std::string text = mutated(old, choose);
    if (text.empty() || text == old || text.size() > capacity) continue;
    return text.copy(reinterpret_cast<char*>(data), capacity);
  }
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace pirkit;
  const std::string_view text = fuzz::as_text(data, size);
  std::optional<Model> model;
  SaveOptions options;
  const bool is_valid = fuzz::succeeds([&] {
    options = fuzz::parse_flags(fuzz::flags_line(text));
    model = Model::from_bytes(text, {}, {.program_only = true}, fuzz::shared_context());
    invent_weights(model->program());
  });
  if (!is_valid) return -1;
  convert(*model, options);
  return 0;
}
