#pragma once

// One pass over a document, which is never parsed as a whole. A part that is wanted as a tree is
// parsed by itself. A part that has been seen before is recognised by its text.

#include <bitset>
#include <optional>
#include <string_view>

#include <simdjson.h>

#include "formats/pir_json/node.h"
#include "pirkit/support/function_ref.h"

namespace pirkit::pir_json {

class Cursor;

[[noreturn]] void fail_syntax(const Path& path, simdjson::error_code error);

class Document {
 public:
  explicit Document(std::string_view text) : text_(text) {}

  void read(FunctionRef<void(Cursor&)> read_root);

  /// `part` is a view into this document. The node lasts until the next call.
  Node parse(std::string_view part, const Path& path);

 private:
  simdjson::padded_string text_;
  simdjson::dom::parser part_parser_;
};

inline constexpr bool kOptional = true;

/// A key of an object, and what is done with its value.
template <class Read>
struct Field {
  Field(std::string_view key, Read read, bool is_optional = false)
      : key(key), read(read), is_optional(is_optional) {}

  std::string_view key;
  Read read;
  bool is_optional;
};

inline void already_read(Cursor& /*value*/) {}

/// The value that the pass has reached. Reading consumes it, so it can be read only once.
class Cursor {
 public:
  Cursor(Document& document, simdjson::ondemand::value value, Path path)
      : document_(document), value_(value), path_(path) {}

  const Path& path() const { return path_; }
  /// Its position in its array.
  std::size_t index() const { return path_.step.index; }
  [[noreturn]] void fail(std::string cause) const { path_.fail(std::move(cause)); }

  // Objects.

  /// Reads one field ahead of `read_fields`. Returns whether it is there.
  template <class Read>
  bool look_up(std::string_view key, Read read) {
    simdjson::ondemand::value value;
    const simdjson::error_code error = object().find_field_unordered(key).get(value);
    if (error != simdjson::NO_SUCH_FIELD) {
      check(error);
      Cursor field(document_, value, {&path_, {key}});
      read(field);
    }
    check(object().reset().error());
    return error == simdjson::SUCCESS;
  }

  /// Reads the fields in the document's order. Of two with one key, the first counts.
  template <class... Reads>
  void read_fields(Field<Reads>... wanted) {
    std::bitset<sizeof...(Reads)> was_read;
    for (auto next : object()) {
      simdjson::ondemand::field field;
      check(std::move(next).get(field));
      std::size_t position = 0;
      if (!(read_if_match(field, wanted, was_read[position++]) || ...)) pass_over(field.value());
    }
    std::size_t position = 0;
    (check_presence(wanted, was_read[position++]), ...);
  }

  // Arrays.

  /// Returns the number of items.
  template <class Read>
  std::size_t for_each(Read read) {
    simdjson::ondemand::array array;
    if (value_.get_array().get(array) != simdjson::SUCCESS) parsed().fail_expected("an array");
    std::size_t count = 0;
    for (auto next : array) {
      check(next.error());
      Cursor item(document_, next.value_unsafe(), {&path_, {{}, count++}});
      read(item);
    }
    return count;
  }

  /// For an array that must have exactly `count` items.
  template <class Read>
  void for_each_of(std::size_t count, Read read) {
    const std::size_t found = for_each([&](Cursor& item) {
      if (item.index() < count) read(item);
    });
    if (found != count) path_.fail_size(count, found);
  }

  // Any value.

  std::int64_t integer() {
    std::int64_t number = 0;
    return value_.get_int64().get(number) == simdjson::SUCCESS ? number : parsed().integer();
  }

  std::string_view string() {
    std::string_view text;
    return value_.get_string().get(text) == simdjson::SUCCESS ? text : parsed().string();
  }

  /// As it stands in the document, unchecked. `parsed` may follow.
  std::string_view text();
  Node parsed() { return document_.parse(text(), path_); }

 private:
  simdjson::ondemand::object& object() {
    if (!object_ && value_.get_object().get(object_.emplace()) != simdjson::SUCCESS) {
      parsed().fail_expected("an object");
    }
    return *object_;
  }

  template <class Read, class Flag>
  bool read_if_match(simdjson::ondemand::field& field, const Field<Read>& wanted, Flag was_read) {
    if (was_read || !field.key().unsafe_is_equal(wanted.key)) return false;
    was_read = true;
    Cursor value(document_, field.value(), {&path_, {wanted.key}});
    wanted.read(value);
    return true;
  }

  template <class Read>
  void check_presence(const Field<Read>& wanted, bool was_read) const {
    if (!was_read && !wanted.is_optional) path_.fail_missing(wanted.key);
  }

  /// A value that is skipped is still parsed, so that invalid JSON in it is reported.
  void pass_over(simdjson::ondemand::value value) { Cursor(document_, value, path_).parsed(); }

  void check(simdjson::error_code error) const {
    if (error != simdjson::SUCCESS) fail_syntax(path_, error);
  }

  Document& document_;
  simdjson::ondemand::value value_;
  Path path_;
  std::optional<simdjson::ondemand::object> object_;
  std::string_view text_;
};

}  // namespace pirkit::pir_json
