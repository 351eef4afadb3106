// Keeps a copy of the recorder's memory up to date, and packs frames from that. The target may be
// writing meanwhile, and a sleeping core may read as zeros, so nothing is taken on trust.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>
#include <vector>

#include "capture/probe.h"
#include "model/error.h"
#include "read/formats/recorder/memory_image.h"
#include "symbols/elf_file.h"

namespace ticktrail {
namespace {

using Words = std::vector<std::uint32_t>;

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kStatusInterval{500};
constexpr int kAttempts = 8;
constexpr std::size_t kHeadWords = sizeof(wire::Block) / 4;

template <class Type>
Type load(const Words& words, std::size_t byte_offset = 0) {
  Type value{};
  std::memcpy(&value, words.data() + byte_offset / 4, sizeof value);
  return value;
}

/// Clears what the first `slots` records of a block do not use. False if they cannot be records.
bool trim_block(Words& block, std::uint32_t slots) {
  const std::size_t used = kHeadWords + 2 * std::size_t{slots};
  if (used > block.size()) return false;
  std::size_t payload = 0;
  for (std::size_t tag = kHeadWords; tag < used; tag += 2) {
    if (block[tag] == 0) return false;
    payload += wire::words_of(block[tag]);
  }
  if (used + payload > block.size()) return false;
  std::fill_n(&block[used - 1] + 1, block.size() - used - payload, 0);
  return true;
}

class ProbeSource : public Source {
 public:
  ProbeSource(std::unique_ptr<Probe> probe, MemoryPlace place, bool streams, bool awaits_trigger)
      : probe_(std::move(probe)),
        place_(place),
        streams_(streams),
        awaits_trigger_(awaits_trigger) {}

  std::optional<std::string_view> receive(std::chrono::milliseconds patience) override {
    if (!probe_) return std::nullopt;
    if (awaits_trigger_ && !is_due()) {
      std::this_thread::sleep_for(patience);
      return "";
    }
    if (idle_) std::this_thread::sleep_for(patience / 10);
    frames_.clear();
    const bool fresh = refresh();
    if (!streams_) {
      probe_.reset();
      if (!fresh) {
        throw Error(
            "the recorder's memory is not at {:#x}. Check that ticktrail_start has run, that "
            "--symbols is the ELF that was flashed, and that the core is not asleep",
            address_);
      }
      image_->freeze();
    }
    if (fresh) {
      if (streams_ && Clock::now() - reported_ > kStatusInterval) {
        reported_ = Clock::now();
        image_->request_status();
      }
      for (std::string_view frame; !(frame = image_->next_frame()).empty();) frames_ += frame;
    }
    if (streams_) {
      if (fresh) free_blocks();
      probe_->release();
    }
    idle_ = frames_.size() < wire::kMaxFrame;
    return frames_;
  }

 private:
  Words fetch(std::uint64_t address, std::size_t bytes) {
    Words words(bytes / 4);
    probe_->read(address, words);
    return words;
  }

  /// Looks only now and then, and at little, since a look through GDB halts the target.
  bool is_due() {
    if (Clock::now() - reported_ < kStatusInterval) return false;
    reported_ = Clock::now();
    if (const std::optional<wire::Header> header = fetch_header()) {
      Words head = fetch(address_, sizeof *header + header->cores * sizeof(wire::Core));
      auto& memory = *reinterpret_cast<wire::Header*>(head.data());
      streams_ = header->overwrites == 0;
      awaits_trigger_ =
          !streams_ && !(memory.cores == header->cores && memory.is_frozen_by_trigger());
    }
    if (awaits_trigger_) probe_->release();
    return !awaits_trigger_;
  }

  std::optional<wire::Header> fetch_header() {
    address_ = place_.address;
    if (place_.pointer_size != 0) {
      Words pointer = fetch(address_, place_.pointer_size);
      pointer.push_back(0);
      address_ = load<std::uint64_t>(pointer);
      if (address_ == 0 || address_ % 4 != 0) return std::nullopt;
    }
    const Words head = fetch(address_, sizeof(wire::Header));
    return recorder::read_header(
        {reinterpret_cast<const char*>(head.data()), sizeof(wire::Header)});
  }

  /// False if the target has no trace yet, or could not be read steadily just now.
  bool refresh() {
    const std::optional<wire::Header> header = fetch_header();
    if (!header) return false;
    const bool restarts = !image_ || image_->header().check != header->check;
    if (restarts && !restart(*header)) return false;
    image_->header().stopped = header->stopped;

    // Cursors first, so that all before them is there when the blocks are read; names last.
    const Words cores = fetch(address_ + sizeof *header, header->cores * sizeof(wire::Core));
    for (std::uint32_t index = 0; index < header->cores; ++index) {
      if (!refresh_core(index, load<wire::Core>(cores, index * sizeof(wire::Core)))) return false;
    }
    if (lacks_history_ && !fetch_history()) return false;
    return refresh_names();
  }

  bool restart(wire::Header header) {
    std::optional<wire::History> history;
    if (header.has_history != 0 && !(history = fetch_history_head(header))) return false;
    image_.emplace(header, history);
    lacks_history_ = history.has_value();
    granted_.assign(header.cores, std::nullopt);
    names_end_ = 0;
    frees_blocks_ = header.overwrites == 0;
    return true;
  }

  std::optional<wire::History> fetch_history_head(const wire::Header& header) {
    const auto head = load<wire::History>(fetch(address_ + header.size(), sizeof(wire::History)));
    return head.is_sound() ? std::optional(head) : std::nullopt;
  }

  /// It is read once, after the blocks, so that it reaches them. What was committed before the
  /// reading and not freed during it is kept.
  bool fetch_history() {
    const std::uint32_t offset = image_->header().size();
    const std::span<char> copy = image_->bytes().subspan(offset);
    auto before = fetch_history_head(image_->header());
    const Words all = fetch(address_ + offset, copy.size());
    const auto after = fetch_history_head(image_->header());
    if (!before || !after) return false;
    // `written` rises a moment before `end` moves.
    const bool overtaken = after->written != before->written &&
                           after->written - before->written + wire::kMaxFrame >= after->used();
    before->oldest = overtaken ? before->end : after->oldest;
    std::memcpy(copy.data(), all.data(), copy.size());
    std::memcpy(copy.data(), &*before, sizeof *before);
    lacks_history_ = false;
    return true;
  }

  bool refresh_core(std::uint32_t index, wire::Core live) {
    wire::Header& memory = image_->header();
    const std::uint32_t open_bytes = live.window[0] - memory.address -
                                     memory.block_offset(index, live.sequence) -
                                     uint32_t{sizeof(wire::Block)};
    // Between two blocks, the cursor is a moment ahead of the sequence.
    const bool sealed = open_bytes >= memory.block_bytes;
    if (live.sequence == 0 || live.window[0] == 0) return false;

    wire::Core& copy = memory.core(index);
    const std::uint32_t oldest = live.sequence - memory.block_count + 1;
    const bool known = granted_[index].has_value();
    if (known && (static_cast<std::int32_t>(live.sequence - copy.sequence) < 0 ||
                  (live.sequence == copy.sequence && !sealed && live.window[0] < copy.window[0]))) {
      return rebooted();
    }
    // If the firmware reads the trace itself, the cursor is its own.
    if (known && live.unread != *granted_[index] && live.unread != 0) frees_blocks_ = false;
    const std::uint32_t first =
        known && live.sequence - copy.unread < memory.block_count ? copy.unread : oldest;
    for (std::uint32_t sequence = first; sequence != live.sequence + 1; ++sequence) {
      const bool open = sequence == live.sequence && !sealed;
      const auto block = fetch_block(index, sequence, open ? open_bytes / 8 : wire::kOpenBlock);
      if (!block) return false;
      wire::Block& kept = memory.block(index, sequence);
      const auto head = load<wire::Block>(*block);
      if (kept.sequence == sequence && head.sequence == sequence &&
          kept.before.clock != head.before.clock) {
        return rebooted();
      }
      // A ring's name table may have grown into the block.
      if (memory.block_offset(index, sequence) >= names_end_)
        std::memcpy(&kept, block->data(), memory.block_bytes);
    }
    granted_[index] = live.unread;
    live.unread = known ? copy.unread : oldest;
    copy = live;
    return true;
  }

  bool rebooted() {
    image_.reset();
    return false;
  }

  /// A block that is no longer, or not yet, of this sequence comes back as zeros.
  std::optional<Words> fetch_block(std::uint32_t index, std::uint32_t sequence,
                                   std::uint32_t open_slots) {
    const wire::Header& memory = image_->header();
    const std::uint64_t address = address_ + memory.block_offset(index, sequence);
    Words last;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      Words block = fetch(address, memory.block_bytes);
      if (block[0] == sequence) {
        const std::uint32_t slots = open_slots != wire::kOpenBlock ? open_slots : block[1];
        if (open_slots != wire::kOpenBlock) block[1] = wire::kOpenBlock;
        if (!trim_block(block, slots)) continue;
      } else if (block[0] != 0 || is_awake()) {
        std::fill(block.begin(), block.end(), 0);
      } else {
        continue;
      }
      // Only a second reading shows that it was not overwritten, or partly zeros, in the first.
      if (block == last) return block;
      last = std::move(block);
    }
    return std::nullopt;
  }

  bool is_awake() { return fetch(address_, 4)[0] == wire::kMemoryMagic; }

  bool refresh_names() {
    wire::Header& memory = image_->header();
    wire::NameTable& copy = memory.names(memory.cores);
    const auto offset =
        static_cast<std::uint32_t>(reinterpret_cast<std::uint8_t*>(&copy) - memory.at(0));
    const Words head = fetch(address_ + offset, sizeof copy);
    if (std::memcmp(head.data(), &copy, sizeof copy) == 0) return true;
    const std::size_t bytes = sizeof copy + 4 * std::size_t{load<wire::NameTable>(head).used};
    if (bytes > memory.size() - offset) return false;
    const Words table = fetch(address_ + offset, bytes);
    if (table != fetch(address_ + offset, bytes) || !is_awake()) return false;
    std::memcpy(&copy, table.data(), bytes);
    names_end_ = offset + bytes;
    return true;
  }

  void free_blocks() {
    wire::Header& memory = image_->header();
    for (std::uint32_t index = 0; frees_blocks_ && index < memory.cores; ++index) {
      std::uint32_t& unread = memory.core(index).unread;
      if (static_cast<std::int32_t>(unread - *granted_[index]) <= 0) continue;
      probe_->write(address_ + (reinterpret_cast<std::uint8_t*>(&unread) - memory.at(0)), unread);
      granted_[index] = unread;
    }
  }

  std::unique_ptr<Probe> probe_;
  MemoryPlace place_;
  bool streams_;
  bool awaits_trigger_;
  bool idle_ = false;
  bool frees_blocks_ = false;
  bool lacks_history_ = false;
  std::uint64_t address_ = 0;
  std::size_t names_end_ = 0;
  std::optional<recorder::MemoryImage> image_;
  /// By core: what the target's `unread` should be, once the core has been read.
  std::vector<std::optional<std::uint32_t>> granted_;
  Clock::time_point reported_;
  std::string frames_;
};

}  // namespace

MemoryPlace locate_memory(const SourceOptions& options) {
  if (options.address) return {*options.address};
  for (const std::filesystem::path& path : options.symbols.paths) {
    if (std::filesystem::is_directory(path)) continue;
    Input input(path.string());
    const ElfFile elf(input);
    for (const ElfFile::Symbol& symbol : elf.symbols()) {
      if (symbol.name == "ticktrail_memory") return {symbol.address, elf.pointer_size()};
    }
  }
  throw Error(
      "a probe must be told where the recorder is: give --symbols the firmware's unstripped ELF, "
      "or --address that of the memory passed to ticktrail_start");
}

std::unique_ptr<Source> read_through(std::unique_ptr<Probe> probe, MemoryPlace place, bool streams,
                                     bool awaits_trigger) {
  return std::make_unique<ProbeSource>(std::move(probe), place, streams, awaits_trigger);
}

}  // namespace ticktrail
