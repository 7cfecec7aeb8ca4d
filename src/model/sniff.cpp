#include "model/sniff.h"

#include <algorithm>
#include <array>

#include "formats/archive/archive.h"
#include "formats/onnx/inspect.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

using namespace std::string_view_literals;

struct Lookalike {
  std::string_view magic;
  std::string_view explanation;
};

constexpr std::string_view kWebPage = "this is a web page, not the file that it links to";
constexpr std::string_view kUtf16 = "this text is UTF-16; save it as UTF-8";

constexpr auto kLookalikes = std::to_array<Lookalike>({
    {"version https://git-lfs",
     "this is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`"},
    {"BZh", "this is a bzip2 archive; unpack it first"},
    {"\xfd"
     "7zXZ",
     "this is an xz archive; unpack it first"},
    {"7z\xbc\xaf", "this is a 7z archive; unpack it first"},
    {"Rar!", "this is a RAR archive; unpack it first"},
    {"\x28\xb5\x2f\xfd", "this is a zstd archive; unpack it first"},
    {"<!DOCTYPE", kWebPage},
    {"<!doctype", kWebPage},
    {"<html", kWebPage},
    {"\xff\xfe", kUtf16},
    {"\xfe\xff", kUtf16},
});

/// A ProgramDesc starts with the tag of its first block, a length, and the tag of that block's
/// `idx`.
bool is_program_desc(std::string_view bytes) {
  if (!bytes.starts_with('\x0a')) return false;
  const auto ends_varint = [](char byte) { return (byte & 0x80) == 0; };
  bytes.remove_prefix(1);
  const auto last = std::ranges::find_if(bytes, ends_varint);
  return last != bytes.end() && std::string_view(last + 1, bytes.end()).starts_with('\x08');
}

/// From the first character that is not a BOM, white space or a comment.
std::string_view without_preamble(std::string_view text) {
  text = without_bom(text);
  while (true) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
    if (!text.starts_with('#')) return text;
    text.remove_prefix(std::min(text.size(), text.find('\n')));
  }
}

}  // namespace

std::optional<Format> sniff_program(std::string_view bytes) {
  if (is_program_desc(bytes)) return Format::ProgramDesc;
  const std::string_view text = without_preamble(bytes);
  if (text.starts_with("pir") && text.find_first_of(" \t\r\n#") == 3) return Format::Text;
  const auto has = [&](std::string_view key) { return text.find(key) != std::string_view::npos; };
  if (text.starts_with('{') && (has("\"base_code\"") || has("\"regions\""))) return Format::PirJson;
  return std::nullopt;
}

bool is_pickle(std::string_view bytes) {
  // The PROTO opcode, and a protocol from 2 to 5. Older protocols have no such opcode.
  return bytes.size() > 1 && bytes[0] == '\x80' && bytes[1] >= 2 && bytes[1] <= 5;
}

void reject_lookalikes(std::string_view bytes) {
  if (bytes.empty()) fail_format("the file is empty");
  if (is_archive(bytes)) fail_format("this is an archive where a file of the model belongs");
  if (is_pickle(bytes)) {
    fail_format(
        "this is pickled Python data, such as a .pdparams checkpoint. The Python package's "
        "pirkit command takes it with --weights, beside a program that has the same names; "
        "otherwise export the model with paddle.jit.save");
  }
  for (const auto& [magic, explanation] : kLookalikes) {
    if (bytes.starts_with(magic)) fail_format("{}", explanation);
  }
}

Format require_program(std::string_view bytes) {
  if (const std::optional<Format> format = sniff_program(bytes)) return *format;
  reject_lookalikes(bytes);
  // The JSON reader says best what is wrong with JSON.
  if (without_preamble(bytes).starts_with('{')) return Format::PirJson;
  if (bytes.starts_with("\0\0\0\0"sv)) {
    fail_format("this looks like a weights file; name the program (.json or .pdmodel) instead");
  }
  if (looks_like_onnx(bytes)) {
    fail_format("this looks like an ONNX model, which pirkit writes but does not read");
  }
  fail_format("this is no Paddle program: not PIR JSON, a ProgramDesc or PIR text");
}

}  // namespace pirkit
