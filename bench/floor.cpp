// What a conversion costs before any of pirkit's own work: bench_floor MODEL.json OUTPUT.json
// It starts a process that is linked as the command is, lets simdjson find the tokens, and writes
// the same bytes out again.

#include <cstdio>

#include <simdjson.h>

#include "support/os/process.h"

int main(int count, char** words) {
  pirkit::os::prepare_heap();
  simdjson::padded_string text;
  if (count != 3 || simdjson::padded_string::load(words[1]).get(text) != simdjson::SUCCESS) {
    std::fputs("usage: bench_floor MODEL.json OUTPUT.json\n", stderr);
    return 2;
  }
  simdjson::ondemand::parser parser;
  if (parser.iterate(text).error() != simdjson::SUCCESS) return 1;
  std::FILE* output = std::fopen(words[2], "w");
  if (!output) return 1;
  std::fwrite(text.data(), 1, text.size(), output);
  return std::fclose(output) == 0 ? 0 : 1;
}
