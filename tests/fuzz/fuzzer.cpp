// libFuzzer's entry points. $FUZZ_TARGET picks the parser; scripts/fuzz sets up the current folder.
#include <cstdlib>
#include <fstream>
#include <functional>

#include "io/unpack.h"
#include "model/error.h"
#include "read/refusals.h"
#include "symbols/firmware.h"
#include "targets.h"

namespace ticktrail {

extern const InputFormat kTrailInput, kRecorderStream, kRecorderStreamInText, kRecorderDump,
    kRecorderHexDump, kHexListing, kTraceDat, kUBoot, kBootstageStash, kBootLog, kAtrace,
    kFtraceText, kFxtInput, kSystemViewInput, kNuttxInput, kGdbInput, kPerfettoInput,
    kChromeJsonInput;

namespace fuzz {
namespace {

struct Target {
  std::string_view name;
  std::size_t most_bytes;
  std::function<void(std::string_view)> run;
  std::string (*mutator)(std::string, std::size_t) = mutate;
};

auto reading(const InputFormat& format, const char* symbols = "") {
  return [&format, symbols](std::string_view bytes) { read_trace(bytes, format, symbols); };
}

/// The bytes are the file that `--symbols` names for a sound trace.
auto naming(const char* trace, const char* file = "symbols") {
  return [=](std::string_view bytes) {
    write_file(file, bytes);
    Input input(trace);
    Catalog catalog;
    play(input, recognise(input), {{file}}, catalog);
  };
}

void read_elf(std::string_view bytes) {
  if (!ElfFile::recognises(bytes)) return;
  write_file("symbols", bytes);
  Input input("symbols");
  const Firmware firmware{ElfFile(input)};
  for (std::uint32_t number = 0; number < 20; ++number) firmware.interrupt_name(number);
  naming("stream")(bytes);
}

void read_map(std::string_view bytes) {
  if (!ElfFile::recognises(bytes)) naming("uboot")(bytes);
}

void unpack(std::string_view bytes) {
  if (!compression_of(bytes) && !bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) {
    return;
  }
  write_file("input", bytes);
  Input input("input");
  recognise(input);
}

void refuse(std::string_view bytes) {
  refuse_by_magic(bytes);
  refuse_if_altered(bytes);
  refuse_by_content(bytes);
}

const Target& chosen_target() {
  static const Target targets[] = {
      {"stream", 4096, reading(kRecorderStream), mutate_frames},
      {"stream-symbols", 4096, reading(kRecorderStream, "stream.elf"), mutate_frames},
      {"stream-samples", 4096, reading(kRecorderStream, "sampled.elf"), mutate_frames},
      {"serial-log", 4096, reading(kRecorderStreamInText), mutate_frames},
      {"dump", 16384, reading(kRecorderDump), mutate_memory},
      {"dump-symbols", 16384, reading(kRecorderDump, "dump.elf"), mutate_memory},
      {"intel-hex", 32768, reading(kRecorderHexDump), mutate_hex},
      {"hex-listing", 32768, reading(kHexListing)},
      {"trail", 4096, reading(kTrailInput), mutate_trail},
      {"ftrace-text", 4096, reading(kFtraceText)},
      {"atrace-z", 4096, reading(kAtrace)},
      {"trace-dat", 32768, reading(kTraceDat)},
      {"u-boot", 1024, reading(kUBoot)},
      {"bootstage-stash", 1024, reading(kBootstageStash)},
      {"boot-log", 4096, reading(kBootLog)},
      {"systemview", 2048, reading(kSystemViewInput)},
      {"nuttx", 4096, reading(kNuttxInput)},
      {"gdb-history", 4096, reading(kGdbInput)},
      {"json", 4096, reading(kChromeJsonInput)},
      {"fxt", 4096, reading(kFxtInput)},
      {"perfetto", 8192, reading(kPerfettoInput), mutate_perfetto},
      {"compressed-utf16", 1024, unpack},
      {"refusals", 1024, refuse},
      {"elf", 32768, read_elf},
      {"literals", 256, read_literals},
      {"system-map", 1024, read_map},
      {"systemview-names", 1024, naming("systemview", "SYSVIEW_symbols.txt")},
      {"budgets", 1024, [](std::string_view bytes) { read_budgets(bytes, "device"); }},
      {"arguments", 64, [](std::string_view bytes) { read_arguments(bytes, "device"); }},
      {"sources", 64, open_any_source},
      {"gdb-replies", 1024, talk_to_gdb},
      {"openocd-replies", 1024, talk_to_openocd},
      {"probe-memory", 32768, follow_memory, mutate_memory},
      {"linux-pool", 2048, drain_pool},
  };
  const char* const wanted = std::getenv("FUZZ_TARGET");
  for (const Target& target : targets) {
    if (wanted == nullptr) fmt::print("{} {}\n", target.name, target.most_bytes);
    if (wanted != nullptr && target.name == wanted) return target;
  }
  std::exit(wanted == nullptr ? 0 : 2);
}

const Target* target = nullptr;

}  // namespace

void require(bool holds, std::string_view rule) {
  if (holds) return;
  // The commands' own output is closed, and an uncaught exception goes unheard with it.
  write_file("broken-rule", rule);
  std::abort();
}

void write_file(const std::string& name, std::string_view bytes) {
  std::filesystem::remove(name);
  std::ofstream(name, std::ios::binary) << bytes;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  target = &chosen_target();
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most,
                                               unsigned /*seed*/) {
  return target->mutator({data, size}, most).copy(data, most);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    target->run({data, size});
  } catch (const Error&) {
    // A clear refusal is a right answer.
  } catch (const std::exception& error) {
    require(false, error.what());
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace fuzz
}  // namespace ticktrail
