#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.h"

namespace ticktrail::json {

/// A string, number, boolean or null, with the keys and indexes that lead to it: `args.list[2]`.
struct Leaf {
  std::string_view path;
  std::string_view text;
  bool is_string = false;
};

/// A JSON text of any size, taken a value at a time.
class Values {
 public:
  /// The input ended inside a value.
  struct CutShort {};

  Values(Input& input, std::uint64_t offset);
  Values(const Values&) = delete;
  Values& operator=(const Values&) = delete;
  ~Values();

  /// The next character that is not white space, or 0 at the end.
  char peek();
  bool take(char punctuation);
  /// The leaves of the next value, which last until the next call. Throws Error or CutShort.
  const std::vector<Leaf>& take_value();
  void skip_value();
  /// Takes a string that may be too long for memory. Throws Error.
  void take_string(ScratchFile& text);

  void seek(std::uint64_t offset) { cursor_.seek(offset); }
  std::uint64_t offset() const { return cursor_.offset(); }
  /// "line 12", for a message. It reads the input again.
  std::string place(std::uint64_t offset);

 private:
  template <class Handler>
  void parse(Handler& handler);

  Input& input_;
  Cursor cursor_;
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace ticktrail::json
