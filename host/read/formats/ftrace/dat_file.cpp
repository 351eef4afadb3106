#include "read/formats/ftrace/dat_file.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>

#include "io/line_reader.h"
#include "io/unpack.h"
#include "model/error.h"
#include "model/limits.h"
#include "read/text/scan.h"

namespace ticktrail::ftrace {
namespace {

constexpr std::size_t kLongestName = 4096;
// A record's type has 16 bits.
constexpr std::size_t kMostFormats = 1 << 16;

/// Takes the fields of a header, from the file or from bytes already read.
class HeaderReader {
 public:
  HeaderReader(Input& input, std::uint64_t offset, ByteOrder order)
      : cursor_(std::in_place, input, offset, 16 << 10), order_(order), start_(offset) {}
  HeaderReader(std::string_view bytes, const HeaderReader& outer)
      : bytes_(bytes), order_(outer.order_), start_(outer.offset()) {}

  /// The view lasts until the next call.
  std::string_view bytes(std::uint64_t size) {
    check_size(size);
    const std::string_view taken = ahead(size).substr(0, size);
    if (taken.size() < size) fail("it ends too early");
    cursor_ ? cursor_->skip(size) : bytes_.remove_prefix(size);
    return taken;
  }
  std::uint64_t number(std::size_t size) { return order_.read(bytes(size).data(), size); }
  std::uint32_t word() { return static_cast<std::uint32_t>(number(4)); }
  /// Bytes that follow their length.
  std::string_view sized(std::size_t length_size) { return bytes(number(length_size)); }
  std::string text() {
    const std::size_t size = ahead(kLongestName).substr(0, kLongestName).find('\0');
    if (size == kNowhere) fail("a name has no end");
    return std::string(bytes(size + 1).substr(0, size));
  }
  std::uint64_t offset() const { return cursor_ ? cursor_->offset() : start_; }

  void check_size(std::uint64_t size) const {
    if (size <= limits::kRecordBytes) return;
    fail(fmt::format("a section has more than {} MiB, which is the limit",
                     limits::kRecordBytes >> 20));
  }
  [[noreturn]] void fail(std::string_view cause) const {
    throw Error("this trace.dat is damaged or cut short near byte {}: {}", offset(), cause);
  }

 private:
  std::string_view ahead(std::size_t size) { return cursor_ ? cursor_->peek(size) : bytes_; }

  std::optional<Cursor> cursor_;
  std::string_view bytes_;
  ByteOrder order_;
  std::uint64_t start_;
};

class Parser {
 public:
  Parser(Input& input, DatFile& file) : input_(input), file_(file) {}

  void parse() {
    HeaderReader start(input_, kDatMagic.size(), order_);
    const std::string version = start.text();
    if (version != "6" && version != "7") {
      throw Error("it is a trace.dat of version {}, but only 6 and 7 are read", version);
    }
    has_sections_ = version == "7";
    order_ = ByteOrder(start.number(1) != 0 ? std::endian::big : std::endian::little);
    // The size of `long` here is trace-cmd's own, which need not be the kernel's.
    HeaderReader header(input_, start.offset() + 1, order_);
    page_size_ = header.word();
    has_sections_ ? parse_sections(header) : parse_flat(header);
    if (!has_layout_) header.fail("it does not describe its pages");
    for (DatFile::Ring& ring : file_.rings) {
      // proftool's statistics are constants.
      if (file_.kernel.from_proftool) break;
      std::tie(ring.overwritten, ring.dropped) = losses_[{ring.instance, ring.cpu}];
    }
    file_.counts_ticks &= !has_rate_;
  }

 private:
  void parse_flat(HeaderReader& header) {
    for (std::uint16_t part = kHeaderInfo; part <= kCmdlines; ++part) parse_part(part, header);
    cpu_count_ = header.word();
    parse_flat_buffer("", header);
    for (const auto& [name, offset] : std::exchange(instances_, {})) {
      HeaderReader buffer(input_, offset, order_);
      parse_flat_buffer(name, buffer);
    }
  }

  void parse_flat_buffer(const std::string& instance, HeaderReader& header) {
    std::string kind = header.text();
    if (kind == "options  ") {
      for (std::uint64_t id = 0; (id = header.number(2)) != kDone;) {
        const std::string_view data = header.sized(4);
        if (instance.empty()) parse_option(id, data, HeaderReader(data, header));
      }
      kind = header.text();
    }
    if (kind == "latency  ") {
      return file_.texts.push_back({header.offset(), input_.size() - header.offset()});
    }
    if (kind != "flyrecord") header.fail("the list of CPUs is missing");
    for (std::uint32_t cpu = 0; cpu < cpu_count_; ++cpu) {
      add_ring({instance, cpu, page_size_, {header.number(8), header.number(8)}}, header);
    }
    if (lists_clock_ && instance.empty()) use_clock(header.sized(8));
  }

  void parse_sections(HeaderReader& header) {
    const std::string algorithm = header.text();
    header.text();
    if (algorithm == "zstd") {
      compression_ = Compression::kZstd;
    } else if (algorithm == "zlib") {
      compression_ = Compression::kZlib;
    } else if (algorithm != "none") {
      throw Error("it is compressed with {}, but only zstd and zlib are read", algorithm);
    }
    std::set<std::uint64_t> seen;
    for (std::uint64_t next = header.number(8); next != 0;) {
      if (!seen.insert(next).second) header.fail("its options run in a circle");
      const std::string bytes = section_at(next);
      HeaderReader options(bytes, HeaderReader(input_, next, order_));
      for (std::uint64_t id = 0; (id = options.number(2)) != kDone;) {
        const std::string_view data = options.sized(4);
        parse_option(id, data, HeaderReader(data, options));
      }
      next = HeaderReader(options.sized(4), options).number(8);
    }
    for (const auto& [part, offset] : parts_) {
      const std::string bytes = section_at(offset);
      HeaderReader section(bytes, HeaderReader(input_, offset, order_));
      parse_part(part, section);
    }
  }

  Extent extent_of_section(std::uint64_t offset) {
    HeaderReader header(input_, offset, order_);
    header.number(2);
    const bool is_compressed = (header.number(2) & 1) != 0;
    header.word();
    return {offset + kSectionHeaderSize, header.number(8),
            is_compressed ? compression_ : Compression::kNone};
  }

  std::string section_at(std::uint64_t offset) {
    const Extent extent = extent_of_section(offset);
    HeaderReader section(input_, extent.offset, order_);
    if (extent.compression == Compression::kNone) return std::string(section.bytes(extent.size));
    const std::uint32_t packed_size = section.word();
    const std::uint32_t size = section.word();
    section.check_size(size);
    check_unpacked_size(input_.size(), unpacked_bytes_ += size);
    std::string bytes;
    if (!unpack(compression_, section.bytes(packed_size), size, bytes)) {
      section.fail("a section does not unpack");
    }
    return bytes;
  }

  void parse_part(std::uint64_t part, HeaderReader& header) {
    KernelDescription& kernel = file_.kernel;
    const auto parse_formats = [&] {
      for (std::uint32_t count = header.word(); count > 0; --count) {
        const std::string_view format = header.sized(8);
        if (!format.empty()) kernel.formats.emplace_back(format);
        if (kernel.formats.size() > kMostFormats) header.fail("it has more formats than ids");
      }
    };
    switch (part) {
      case kHeaderInfo:
        if (header.text() != "header_page") header.fail("it does not describe its pages");
        kernel.layout = PageLayout::parse(header.sized(8), order_);
        has_layout_ = true;
        header.text();
        header.sized(8);
        break;
      case kFtraceEvents: parse_formats(); break;
      case kEventFormats:
        for (std::uint32_t systems = header.word(); systems > 0; --systems) {
          header.text();
          parse_formats();
        }
        break;
      case kKallsyms: kernel.symbols = header.sized(4); break;
      case kPrintk: kernel.printk_formats = header.sized(4); break;
      default: kernel.task_names = header.sized(8); break;
    }
  }

  void parse_option(std::uint64_t id, std::string_view data, HeaderReader option) {
    const std::string text(data.substr(0, data.find('\0')));
    const auto add_offset = [&](std::uint64_t unit) {
      file_.offset = static_cast<std::int64_t>(static_cast<std::uint64_t>(file_.offset) +
                                               std::strtoull(text.c_str(), nullptr, 0) * unit);
    };
    switch (id) {
      case kDate: add_offset(1000); break;
      case kOffset: add_offset(1); break;
      case kCpuStat: parse_statistics(text); break;
      case kTraceClock: lists_clock_ = true; break;
      case kUname: file_.kernel.from_proftool = text == "U-Boot"; break;
      case kTscToNanos: parse_rate(option); break;
      case kBuffer:
      case kBufferText: parse_buffer(id == kBufferText, option); break;
      default:
        if (id >= kHeaderInfo && id <= kCmdlines) parts_[id] = option.number(8);
    }
  }

  void parse_rate(HeaderReader& option) {
    file_.multiplier = option.word();
    const std::uint32_t shift = option.word();
    if (file_.multiplier == 0 || shift > 63) option.fail("its clock has no rate");
    file_.shift = static_cast<int>(shift);
    has_rate_ = true;
  }

  void parse_buffer(bool is_text, HeaderReader& option) {
    const std::uint64_t offset = option.number(8);
    const std::string instance = option.text();
    if (++buffer_count_ > limits::kCores) refuse_rings();
    if (!has_sections_) {
      instances_.emplace_back(instance, offset);
      return;
    }
    const std::string clock = option.text();
    const Extent section = extent_of_section(offset);
    if (is_text) return file_.texts.push_back(section);
    const std::uint32_t page_size = option.word();
    for (std::uint32_t count = option.word(); count > 0; --count) {
      add_ring({instance,
                option.word(),
                page_size,
                {option.number(8), option.number(8), section.compression}},
               option);
      use_clock(clock);
    }
  }

  void add_ring(DatFile::Ring ring, const HeaderReader& header) {
    if (ring.page_size < 64 || ring.page_size > limits::kTraceDatChunkBytes) {
      header.fail("its page size makes no sense");
    }
    if (ring.cpu >= limits::kCores || file_.rings.size() >= limits::kCores) refuse_rings();
    if (ring.pages.size > 0) file_.rings.push_back(std::move(ring));
  }

  [[noreturn]] static void refuse_rings() {
    throw Error("it has more than {} ring buffers, which is the limit", limits::kCores);
  }

  // Either one name, or a list with the one in use in brackets.
  void use_clock(std::string_view clock) {
    clock.remove_prefix(clock.find('[') + 1);
    clock = clock.substr(0, clock.find(']'));
    file_.clocks.emplace(clock);
    for (const std::string_view raw : {"counter", "uptime", "x86-tsc", "ppc-tb"}) {
      file_.counts_ticks |= clock == raw;
    }
  }

  // The statistics of an instance's CPUs follow a line that names it.
  void parse_statistics(std::string_view text) {
    std::uint32_t cpu = 0;
    for (std::uint64_t count = 0; !text.empty();) {
      std::string_view line = take_line(text);
      if (take(line, "Buffer: ")) statistics_instance_ = line;
      if (take(line, "CPU: ")) take_number(line, cpu);
      if (take(line, "overrun: ") && take_number(line, count)) {
        losses_[{statistics_instance_, cpu}].first = count;
      }
      if ((take(line, "commit overrun: ") || take(line, "dropped events: ")) &&
          take_number(line, count)) {
        losses_[{statistics_instance_, cpu}].second += count;
      }
    }
  }

  Input& input_;
  DatFile& file_;
  ByteOrder order_;
  Compression compression_ = Compression::kNone;
  std::uint32_t page_size_ = 0;
  std::uint32_t cpu_count_ = 0;
  std::size_t buffer_count_ = 0;
  std::uint64_t unpacked_bytes_ = 0;
  bool has_sections_ = false;
  bool has_layout_ = false;
  bool has_rate_ = false;
  bool lists_clock_ = false;
  std::map<std::uint64_t, std::uint64_t> parts_;
  std::vector<std::pair<std::string, std::uint64_t>> instances_;
  std::string statistics_instance_;
  std::map<std::pair<std::string, std::uint32_t>, std::pair<std::uint64_t, std::uint64_t>> losses_;
};

}  // namespace

DatFile::DatFile(Input& input) { Parser(input, *this).parse(); }

}  // namespace ticktrail::ftrace
