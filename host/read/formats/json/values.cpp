#include "read/formats/json/values.h"

#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <algorithm>

#include "model/error.h"
#include "model/limits.h"

namespace ticktrail::json {
namespace {

// Numbers stay text, since a double cannot hold a time since 1970 to the nanosecond.
constexpr unsigned kFlags = rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseNanAndInfFlag |
                            rapidjson::kParseNumbersAsStringsFlag |
                            rapidjson::kParseTrailingCommasFlag;
constexpr std::size_t kDeepest = 256;
constexpr std::size_t kLongestPath = 1024;

struct Skipper : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Skipper> {
  void clear() { depth = 0; }
  bool StartObject() { return ++depth < kDeepest; }
  bool EndObject(unsigned /*count*/) { return depth-- > 0; }
  bool StartArray() { return StartObject(); }
  bool EndArray(unsigned count) { return EndObject(count); }

  std::size_t depth = 0;
};

class Flattener : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Flattener> {
 public:
  void clear() {
    used_ = 0;
    path_.clear();
    levels_.clear();
    stored_.clear();
  }

  bool Null() { return add("null", false); }
  bool Bool(bool value) { return add(value ? "true" : "false", false); }
  bool RawNumber(const char* text, unsigned size, bool /*copy*/) {
    return add({text, size}, false);
  }
  bool String(const char* text, unsigned size, bool /*copy*/) { return add({text, size}, true); }
  bool StartObject() { return open(false); }
  bool StartArray() { return open(true); }
  bool EndObject(unsigned /*count*/) { return close(); }
  bool EndArray(unsigned /*count*/) { return close(); }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    path_.resize(levels_.back().path_size);
    if (!path_.empty()) path_ += '.';
    path_.append(text, size);
    return true;
  }

  void list(std::vector<Leaf>& leaves) const {
    leaves.clear();
    const char* at = text_.data();
    for (const Stored& leaf : stored_) {
      leaves.push_back({{at, leaf.path_size}, {at + leaf.path_size, leaf.size}, leaf.is_string});
      at += leaf.path_size + leaf.size;
    }
  }

 private:
  struct Level {
    std::size_t path_size;
    bool is_array;
    std::size_t index = 0;
  };
  struct Stored {
    std::size_t path_size;
    std::size_t size;
    bool is_string;
  };

  void start_value() {
    if (levels_.empty() || !levels_.back().is_array) return;
    path_.resize(levels_.back().path_size);
    path_ += fmt::format("[{}]", levels_.back().index++);
  }
  bool open(bool is_array) {
    start_value();
    levels_.push_back({std::min(path_.size(), kLongestPath), is_array});
    return levels_.size() < kDeepest;
  }
  bool close() {
    levels_.pop_back();
    return true;
  }
  bool add(std::string_view text, bool is_string) {
    start_value();
    const std::size_t end = used_ + path_.size() + text.size();
    if (end + stored_.size() * (sizeof(Stored) + sizeof(Leaf)) > limits::kRecordBytes) return false;
    if (end > text_.size()) text_.resize(end + end / 2);
    std::ranges::copy(text, std::ranges::copy(path_, text_.data() + used_).out);
    used_ = end;
    stored_.push_back({path_.size(), text.size(), is_string});
    return true;
  }

  std::string path_;
  std::vector<Level> levels_;
  std::vector<Stored> stored_;
  std::string text_;
  std::size_t used_ = 0;
};

}  // namespace

struct Values::Parser {
  rapidjson::Reader reader;
  Flattener flattener;
};

Values::Values(Input& input, std::uint64_t offset)
    : input_(input), cursor_(input, offset), parser_(std::make_unique<Parser>()) {}
Values::~Values() = default;

char Values::peek() {
  for (std::string_view bytes; !(bytes = cursor_.peek(1)).empty(); cursor_.skip(1)) {
    if (static_cast<unsigned char>(bytes[0]) > ' ') return bytes[0];
  }
  return 0;
}

bool Values::take(char punctuation) {
  if (peek() != punctuation) return false;
  cursor_.skip(1);
  return true;
}

template <class Handler>
void Values::parse(Handler& handler) {
  for (std::size_t wanted = 16 << 10;; wanted *= 4) {
    const std::string_view bytes = cursor_.peek(wanted);
    rapidjson::MemoryStream stream(bytes.data(), bytes.size());
    handler.clear();
    const rapidjson::ParseResult result = parser_->reader.Parse<kFlags>(stream, handler);
    const bool ran_out = stream.Tell() == bytes.size();
    if (ran_out && bytes.size() >= wanted && wanted < limits::kRecordBytes) continue;
    if (result) return cursor_.skip(stream.Tell());
    // A file that was being written may end in a line break or in zeros.
    const bool at_end = offset() + bytes.size() == input_.size();
    if (at_end && std::all_of(bytes.begin() + stream.Tell(), bytes.end(),
                              [](unsigned char each) { return each <= ' '; })) {
      throw CutShort{};
    }
    if (ran_out || result.Code() == rapidjson::kParseErrorTermination) {
      throw Error("{}: a value is past the limit of {} MiB or {} levels", place(offset()),
                  limits::kRecordBytes >> 20, kDeepest);
    }
    throw Error("{}: it is not valid JSON. {}", place(offset() + result.Offset()),
                rapidjson::GetParseError_En(result.Code()));
  }
}

const std::vector<Leaf>& Values::take_value() {
  parse(parser_->flattener);
  parser_->flattener.list(leaves_);
  return leaves_;
}

void Values::skip_value() {
  Skipper skipper;
  parse(skipper);
}

// The parser is given the string in pieces, each of which ends with a line.
void Values::take_string(ScratchFile& text) {
  take('"');
  for (bool more = true; more;) {
    const std::string_view bytes = cursor_.peek(2 * limits::kLineBytes);
    std::size_t end = 0;
    std::size_t at = 0;
    for (; at < bytes.size() && bytes[at] != '"'; ++at) {
      if (bytes[at] == '\\' && ++at < bytes.size() && bytes[at] == 'n') end = at + 1;
    }
    const bool closed = at < bytes.size();
    if (closed) end = at;
    more = !closed && end > 0;
    if (!closed && !more && offset() + bytes.size() < input_.size()) {
      throw Error("{}: a line in a string is past the limit of {} MiB", place(offset()),
                  limits::kLineBytes >> 20);
    }
    const std::string piece = fmt::format("\"{}\"", bytes.substr(0, end));
    rapidjson::MemoryStream stream(piece.data(), piece.size());
    parser_->flattener.clear();
    if (!parser_->reader.Parse<kFlags>(stream, parser_->flattener)) {
      throw Error("{}: a string is not valid JSON", place(offset()));
    }
    parser_->flattener.list(leaves_);
    text.append(leaves_[0].text);
    cursor_.skip(more || closed ? end + closed : bytes.size());
  }
}

std::string Values::place(std::uint64_t offset) {
  std::uint64_t line = 1;
  for (Cursor cursor(input_); cursor.offset() < std::min(offset, input_.size());) {
    const std::string_view bytes = cursor.peek(1).substr(0, offset - cursor.offset());
    line += std::ranges::count(bytes, '\n');
    cursor.skip(bytes.size());
  }
  return fmt::format("line {} (byte {})", line, offset);
}

}  // namespace ticktrail::json
