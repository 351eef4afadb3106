#include "read/refusals.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "io/line_reader.h"
#include "model/error.h"
#include "read/alteration.h"
#include "read/text/scan.h"

namespace ticktrail {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kTracealyzer =
    "it is a Percepio Tracealyzer recording, which ticktrail does not read. Record with "
    "ticktrail's recorder, or with SEGGER SystemView";
constexpr std::string_view kTraceX =
    "it is a ThreadX TraceX buffer, which ticktrail does not read. Record with "
    "<ticktrail/threadx.h> in tx_user.h, or with SEGGER SystemView";
constexpr std::string_view kCtf =
    "it is a CTF trace or a part of one, as from LTTng, barectf or Zephyr, which ticktrail writes "
    "but does not read. On Linux record with trace-cmd or ticktrail record; on a microcontroller "
    "with ticktrail's recorder or SEGGER SystemView";
constexpr std::string_view kPerf =
    "it is a perf.data file, which ticktrail does not read. Give it the "
    "output of perf script --ns --show-lost-events. Or record with ticktrail record --system, or "
    "with trace-cmd";
constexpr std::string_view kCompressedTwice = "it is compressed twice; unpack it once first";

struct Signature {
  std::string_view bytes;
  std::string_view refusal;
  std::size_t offset = 0;
};

constexpr Signature kMagicNumbers[] = {
    {"PK\3\4", "it is a zip archive; unpack it, and name the trace inside"},
    {"ustar\0"sv, "it is a tar archive; unpack it, and name the trace inside", 257},
    {"ustar  \0"sv, "it is a tar archive; unpack it, and name the trace inside", 257},
    {"7z\xbc\xaf\x27\x1c", "it is a 7z archive; unpack it, and name the trace inside"},
    {"Rar!\x1a\7", "it is a RAR archive; unpack it, and name the trace inside"},
    {"1AY&SY", "it is compressed with bzip2; unpack it first, as with bunzip2", 4},
    {"\x5d\0\0\x80\0\xff"sv, "it is compressed with LZMA; unpack it first, as with unlzma"},
    // Input has unpacked the outer layer.
    {"\x1f\x8b\x08", kCompressedTwice},
    {"\x28\xb5\x2f\xfd", kCompressedTwice},
    {"\xfd\x37zXZ", kCompressedTwice},
    {"\x04\x22\x4d\x18", "it is compressed with LZ4; unpack it first, as with unlz4"},
    {"PERFILE2", kPerf},
    {"2ELIFREP", kPerf},
    {"\xc1\x1f\xfc\xc1", kCtf},
    {"\xc1\xfc\x1f\xc1", kCtf},
    {"\x57\x1d\xd1\x75", kCtf},
    {"\x75\xd1\x1d\x57", kCtf},
    {"/* CTF 1.", kCtf},
    {"\x1e{", kCtf},
    {"\0FSP"sv, kTracealyzer},
    {"PSF\0"sv, kTracealyzer},
    {"BTXT", kTraceX},
    {"TXTB", kTraceX},
    // The magic number of a trail has CR LF and LF, so that such damage shows.
    {"\x89TTRAIL\n", "its line endings were converted; copy it again in binary mode"},
    {"\x89TTRAIL\r\r", "a CR was added before each LF byte; copy it again in binary mode"},
    {"\x89TTRAIL\r\n\x1a\r", "a CR was added before each LF byte; copy it again in binary mode"},
};

/// These may lie anywhere in a dump of RAM. TraceX's is followed by the mask of its timer.
constexpr Signature kInMemory[] = {
    {"\1\2\3\4\x71\x72\x73\x74\xf1\xf2\xf3\xf4", kTracealyzer},
    {"\0FSP"sv, kTracealyzer},
    {"BTXT\xff\xff", kTraceX},
    {"TXTB\xff\xff", kTraceX},
};

bool is_s_record(std::string_view line) {
  line = trimmed(line);
  return line.size() >= 10 && line.size() % 2 == 0 && line[0] == 'S' && is_digit(line[1]) &&
         std::all_of(line.begin() + 2, line.end(), absl::ascii_isxdigit);
}

// A line of GDB's `x`: `0x404010 <name+16>:`, and values after tabs.
bool is_examined_memory(std::string_view line) {
  return take(line, "0x") && !take_while(line, absl::ascii_isxdigit).empty() &&
         line.find(":\t") != kNowhere && std::ranges::count(line, '\t') > 1;
}

[[noreturn]] void refuse(Alteration alteration) { throw Error("{}", describe(alteration)); }

}  // namespace

void refuse_folder_of_ctf(const std::filesystem::path& path) {
  // LTTng keeps the metadata some levels down.
  constexpr int kMostEntries = 1000;
  std::error_code failure;
  std::filesystem::recursive_directory_iterator entry(path, failure);
  for (int count = 0; count < kMostEntries && !failure && entry != end(entry);
       ++count, entry.increment(failure)) {
    if (entry->path().filename() == "metadata") throw Error("{}: {}", path.string(), kCtf);
  }
}

void refuse_by_magic(std::string_view head) {
  for (const Signature& magic : kMagicNumbers) {
    if (head.substr(std::min(magic.offset, head.size())).starts_with(magic.bytes)) {
      throw Error("{}", magic.refusal);
    }
  }
}

void refuse_if_altered(std::string_view head) {
  const auto alteration = find_alteration_at_newlines(head);
  // PowerShell adds CRs too, but taking them out would not help.
  if (alteration) refuse(was_saved_as_text(head) ? Alteration::kSavedAsText : *alteration);
}

void refuse_by_content(std::string_view head) {
  if (const auto alteration = find_alteration_of_frames(head)) refuse(*alteration);
  if (was_saved_as_text(head)) refuse(Alteration::kSavedAsText);
  for (const Signature& signature : kInMemory) {
    if (head.find(signature.bytes) != kNowhere) throw Error("{}", signature.refusal);
  }
  for (std::string_view rest = without_bom(head); !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (is_examined_memory(line)) {
      throw Error(
          "it is memory as GDB lists it, but too little of it or not in hexadecimal. List all the "
          "memory given to ticktrail_start, as with x/1024xw");
    }
    if (!is_s_record(line)) continue;
    throw Error(
        "it holds Motorola S-records, which ticktrail does not read. Convert it with: objcopy -I "
        "srec -O ihex IN OUT.hex");
  }
}

}  // namespace ticktrail
