#include <vector>

#include "model/error.h"
#include "read/formats/recorder/decoder.h"
#include "read/reader.h"
#include "read/refusals.h"

namespace ticktrail {

extern const InputFormat kTrailInput;
extern const InputFormat kRecorderStream;
extern const InputFormat kRecorderHexDump;
extern const InputFormat kRecorderDump;
extern const InputFormat kRecorderStreamInText;
extern const InputFormat kHexListing;
extern const InputFormat kTraceDat;
extern const InputFormat kUBoot;
extern const InputFormat kBootstageStash;
extern const InputFormat kBootLog;
extern const InputFormat kAtrace;
extern const InputFormat kNuttxInput;
extern const InputFormat kFtraceText;
extern const InputFormat kFxtInput;
extern const InputFormat kSystemViewInput;
extern const InputFormat kGdbInput;
extern const InputFormat kPerfettoInput;
extern const InputFormat kChromeJsonInput;

namespace {

// The first match wins, so formats with a magic number come before those that are searched for.
const std::vector<const InputFormat*> kFormats = {
    &kTrailInput,           &kFxtInput,      &kTraceDat,        &kUBoot,           &kBootstageStash,
    &kRecorderStream,       &kPerfettoInput, &kSystemViewInput, &kChromeJsonInput, &kAtrace,
    &kNuttxInput,           &kFtraceText,    &kGdbInput,        &kRecorderHexDump, &kRecorderDump,
    &kRecorderStreamInText, &kBootLog,       &kHexListing,
};

constexpr std::size_t kHeadBytes = 256 << 10;

}  // namespace

const InputFormat* find_format(Input& input) {
  Cursor cursor(input);
  const std::string_view head = cursor.peek(kHeadBytes);
  for (const InputFormat* format : kFormats) {
    if (format->recognises(head, input)) return format;
  }
  return nullptr;
}

const InputFormat& recognise(Input& input) {
  if (input.size() == 0) throw Error("it is empty; check that the capture or copy finished");
  Cursor cursor(input);
  const std::string_view head = cursor.peek(kHeadBytes);
  // First, since a reader would find a trace inside an archive and take the rest for damage.
  refuse_by_magic(head);
  const InputFormat* const format = find_format(input);
  // The recorder's frames have checks, so those that are whole can be trusted.
  if (format == &kRecorderStream || format == &kRecorderStreamInText) return *format;
  refuse_if_altered(head);
  if (format != nullptr) return *format;
  refuse_by_content(head);

  std::string names;
  for (const InputFormat* each : kFormats) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", each->name);
  }
  throw UnknownFormat(
      "it is not a trace in a known format ({}){}", names,
      recorder::is_text(head)
          ? ""
          : ". If it came from a serial link, check the baud rate and that it was saved as binary");
}

}  // namespace ticktrail
