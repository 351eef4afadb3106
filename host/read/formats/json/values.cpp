#include "read/formats/json/values.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <deque>

#include "model/error.h"
#include "model/limits.h"

namespace ticktrail::json {
namespace {

// Numbers stay text, since a double cannot hold a time since 1970 to the nanosecond.
constexpr unsigned kFlags = rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseNanAndInfFlag |
                            rapidjson::kParseNumbersAsStringsFlag |
                            rapidjson::kParseTrailingCommasFlag | rapidjson::kParseInsituFlag;
constexpr std::size_t kUsualBytes = 16 << 10;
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

/// The parser unescapes each string where it lies, so a leaf needs no copy of its text.
class Flattener : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Flattener> {
 public:
  void clear() {
    if (bytes_ > kUsualBytes) joined_.clear();
    bytes_ = joined_count_ = 0;
    path_ = {};
    levels_.clear();
    leaves.clear();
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
    path_ = {text, size};
    if (!levels_.back().path.empty()) join(".", path_, "");
    return true;
  }

  std::vector<Leaf> leaves;

 private:
  struct Level {
    std::string_view path;
    bool is_array;
    std::size_t index = 0;
  };

  void join(std::string_view before, std::string_view step, std::string_view after) {
    if (joined_count_ == joined_.size()) joined_.emplace_back();
    std::string& path = joined_[joined_count_++];
    path_ = path.assign(levels_.back().path).append(before).append(step).append(after);
    bytes_ += sizeof(std::string) + path.size();
  }
  void start_value() {
    if (levels_.empty() || !levels_.back().is_array) return;
    join("[", fmt::format_int(levels_.back().index++).c_str(), "]");
  }
  bool open(bool is_array) {
    start_value();
    levels_.push_back({path_.substr(0, kLongestPath), is_array});
    return levels_.size() < kDeepest && bytes_ <= limits::kRecordBytes;
  }
  bool close() {
    levels_.pop_back();
    return true;
  }
  bool add(std::string_view text, bool is_string) {
    start_value();
    // In place, since a copy would read whole what has just been stored in pieces.
    Leaf& leaf = leaves.emplace_back();
    leaf.path = path_;
    leaf.text = text;
    leaf.is_string = is_string;
    bytes_ += sizeof leaf + text.size();
    return bytes_ <= limits::kRecordBytes;
  }

  std::string_view path_;
  std::vector<Level> levels_;
  /// The paths of more than one step. Their storage serves the next value too.
  std::deque<std::string> joined_;
  std::size_t joined_count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

struct Values::Parser {
  rapidjson::Reader reader;
  Flattener flattener;

  /// A copy of `bytes`, which lie at `offset`, for the parser to write in. One serves many values.
  char* copy_of(std::string_view bytes, std::uint64_t offset) {
    if (offset < unread || offset + bytes.size() != end) {
      copy = bytes;
      end = offset + bytes.size();
    }
    unread = end;
    return copy.data() + copy.size() - bytes.size();
  }

  std::string copy;
  /// The offsets in the input of the part of `copy` that the parser has not touched.
  std::uint64_t unread = 0;
  std::uint64_t end = 0;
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
  for (std::size_t wanted = kUsualBytes;; wanted *= 4) {
    const std::string_view bytes = cursor_.peek(wanted);
    rapidjson::InsituStringStream stream(parser_->copy_of(bytes, offset()));
    handler.clear();
    const rapidjson::ParseResult result = parser_->reader.Parse<kFlags>(stream, handler);
    const bool ran_out = stream.Tell() == bytes.size();
    if (ran_out && bytes.size() >= wanted && wanted < limits::kRecordBytes) continue;
    if (result) {
      cursor_.skip(stream.Tell());
      parser_->unread = offset();
      return;
    }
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
  return parser_->flattener.leaves;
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
    std::string piece = fmt::format("\"{}\"", bytes.substr(0, end));
    rapidjson::InsituStringStream stream(piece.data());
    parser_->flattener.clear();
    if (!parser_->reader.Parse<kFlags>(stream, parser_->flattener)) {
      throw Error("{}: a string is not valid JSON", place(offset()));
    }
    text.append(parser_->flattener.leaves[0].text);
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
