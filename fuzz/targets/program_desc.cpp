// A ProgramDesc, translated to a verified program.

#include "formats/program_desc/writer.h"
#include "harness.h"
#include "model/routes.h"
#include "mutate.h"
#include "pirkit/ops/verify.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

// Changed bytes try the reader, but seldom get past it. Changed structures try the translator.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t capacity, unsigned seed) {
  using namespace pirkit;
  std::string bytes;
  const bool is_changed = seed % 4 != 0 && fuzz::succeeds([&] {
                            Context& context = *fuzz::shared_context();
                            legacy::ProgramDesc desc =
                                legacy::read_program_desc(context, fuzz::as_text(data, size));
                            fuzz::mutate(context, desc, seed);
                            StringSink sink(bytes);
                            legacy::write_program_desc(desc, sink);
                          });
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
