// The text of `--image`.

#include <algorithm>

#include "pirkit/passes/surgery.h"
#include "support/format.h"
#include "support/numbers.h"
#include "support/text.h"

namespace pirkit {
namespace {

[[noreturn]] void fail_on_setting(std::string_view setting) {
  fail(ErrorKind::Usage,
       "--image has no setting {}; it takes NAME[:layout=nhwc|nchw][:dtype=uint8|float32][:swap]"
       "[:scale=S][:mean=A,B,C][:std=A,B,C]",
       quote(setting));
}

/// A decimal, or a quotient such as 1/255.
double parse_quotient(std::string_view text, std::string_view setting) {
  const auto decimal = [&](std::string_view digits) {
    digits.remove_prefix(std::min(digits.size(), digits.find_first_not_of(' ')));
    const std::optional<double> value = parse_number<double>(digits);
    if (!value) fail_on_setting(setting);
    return *value;
  };
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return decimal(text);
  return decimal(text.substr(0, slash)) / decimal(text.substr(slash + 1));
}

std::vector<double> parse_numbers(std::string_view text, std::string_view setting) {
  std::vector<double> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    numbers.push_back(parse_quotient(text.substr(start, end - start), setting));
    start = end + 1;
  }
  return numbers;
}

void apply_setting(Surgery::Image& image, std::string_view setting) {
  const std::string_view key = setting.substr(0, setting.find('='));
  const std::string_view value = setting.substr(std::min(key.size() + 1, setting.size()));
  if (setting == "swap") {
    image.swaps_red_and_blue = true;
  } else if (key == "layout" && (value == "nhwc" || value == "nchw")) {
    image.channels_last = value == "nhwc";
  } else if (key == "dtype" && (value == "uint8" || value == "float32")) {
    image.dtype = value == "uint8" ? DType::U8 : DType::F32;
  } else if (key == "scale") {
    image.scale = parse_quotient(value, setting);
  } else if (key == "mean" || key == "std") {
    (key == "mean" ? image.mean : image.std) = parse_numbers(value, setting);
  } else {
    fail_on_setting(setting);
  }
}

}  // namespace

Surgery::Image Surgery::Image::parse(std::string_view text) {
  Image image;
  std::vector<std::string_view> keys;
  // From the end, since a name may have a colon in it, as "input:0" has.
  for (std::size_t colon = text.rfind(':'); colon != std::string_view::npos;
       colon = text.rfind(':')) {
    const std::string_view setting = text.substr(colon + 1);
    if (setting != "swap" && setting.find('=') == std::string_view::npos) break;
    keys.push_back(setting.substr(0, setting.find('=')));
    if (std::ranges::count(keys, keys.back()) > 1) {
      fail(ErrorKind::Usage, "--image is given {} twice", quote(keys.back()));
    }
    apply_setting(image, setting);
    text = text.substr(0, colon);
  }
  image.input = text;
  return image;
}

}  // namespace pirkit
