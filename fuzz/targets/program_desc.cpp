// A ProgramDesc, translated to a verified program.

#include "formats/program_desc/writer.h"
#include "harness.h"
#include "model/sources.h"
#include "mutate.h"
#include "pirkit/ops/verify.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

// Changed bytes try the reader, but seldom get past it. Changed structures try the translator.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t capacity, unsigned seed) {
  using namespace pirkit;
  std::string bytes;
  const auto change_structure = [&] {
    fuzz::Chooser choose(*fuzz::shared_context(), seed);
    legacy::ProgramDesc desc =
        legacy::read_program_desc(choose.context(), fuzz::as_text(data, size));
    fuzz::mutate(desc, choose);
    StringSink sink(bytes);
    legacy::write_program_desc(desc, sink);
  };
  const bool is_changed = seed % 8 != 0 && fuzz::succeeds(change_structure);
  return is_changed ? bytes.copy(reinterpret_cast<char*>(data), capacity)
                    : LLVMFuzzerMutate(data, size, capacity);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace pirkit;
  fuzz::succeeds([&] {
    verify(*read_legacy_source(*fuzz::shared_context(), fuzz::as_text(data, size)).program);
  });
  return 0;
}
