// What `atrace -z` prints: the line `TRACE:`, then ftrace's text in a zlib stream.
#include <absl/strings/str_replace.h>

#include "io/unpack.h"
#include "model/error.h"
#include "model/notes.h"
#include "read/formats/ftrace/text_reader.h"
#include "read/text/scan.h"

namespace ticktrail {
namespace {

struct Start {
  std::size_t offset = 0;  ///< 0 if there is no stream.
  /// An old `adb shell` puts a CR, or two, before each LF, even in binary output.
  std::string newline;
};

Start find_stream(std::string_view head) {
  std::string_view rest = head.substr(0, 4096);
  std::string_view before;
  if (!take_until(rest, "TRACE:", before)) return {};
  const std::string_view returns = take_while(rest, [](char each) { return each == '\r'; });
  if (!take(rest, '\n') || rest.size() < 2 || rest[0] != 0x78 ||
      (0x7800 + static_cast<unsigned char>(rest[1])) % 31 != 0) {
    return {};
  }
  return {static_cast<std::size_t>(rest.data() - head.data()), std::string(returns) + '\n'};
}

bool recognises(std::string_view head, Input& /*input*/) { return find_stream(head).offset != 0; }

std::unique_ptr<Reader> open(const ReadContext& context) {
  Cursor cursor(context.input);
  const Start start = find_stream(cursor.peek(4096));
  cursor.skip(start.offset);
  std::string packed;
  Unpacked text;
  try {
    text = unpack_all(Compression::kGzipOrZlib, [&]() -> std::string_view {
      std::string_view bytes = cursor.peek(16);
      // Returns at the end may belong to the next piece's newline.
      if (const std::size_t last = bytes.find_last_not_of('\r'); last != kNowhere) {
        bytes = bytes.substr(0, last + 1);
      }
      cursor.skip(bytes.size());
      return packed = absl::StrReplaceAll({bytes.data(), bytes.size()}, {{start.newline, "\n"}});
    });
  } catch (const Error& error) {
    throw Error("{}. Save a trace with `adb exec-out`, which leaves its bytes alone", error.what());
  }
  if (text.cut_short) {
    context.catalog.note(NoteKind::kCutShort, "the file ends before its compressed trace does");
  }
  return ftrace::open_text(std::make_unique<Input>(context.input.name(), std::move(text.contents)),
                           context.catalog);
}

}  // namespace

extern const InputFormat kAtrace{"atrace -z", recognises, open};

}  // namespace ticktrail
