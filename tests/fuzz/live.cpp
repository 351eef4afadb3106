// Sources and probes. This file stands in for capture/connection.cpp, so the fuzzer has no code
// that could reach a socket or a port.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "capture/probe.h"
#include "io/line_reader.h"
#include "model/error.h"
#include "read/formats/recorder/decoder.h"
#include "read/formats/recorder/memory_image.h"
#include "targets.h"

namespace ticktrail::fuzz {
namespace {

/// A server that gives one line at a time, in the frame of its protocol unless it starts with `!`.
class Replies : public Connection {
 public:
  using Framer = std::string (*)(std::string_view);

  Replies(std::string_view lines, Framer frame) : lines_(lines), frame_(frame) {}

  std::optional<std::string_view> receive(std::chrono::milliseconds /*patience*/) override {
    if (lines_.empty()) return std::nullopt;
    const std::string_view line = take_line(lines_);
    return reply_ = line.starts_with('!') ? std::string(line.substr(1)) : frame_(line);
  }
  void send(std::string_view /*bytes*/) override {}

 private:
  std::string_view lines_;
  Framer frame_;
  std::string reply_;
};

void use(Probe& probe) {
  for (const std::size_t count : {1, 3, 10}) {
    std::vector<std::uint32_t> words(count);
    probe.read(0x2000'0000, words);
    probe.write(0x2000'0000, words[0]);
    probe.release();
  }
}

/// A target whose memory moves on to its next state each time it is released.
class States : public Probe {
 public:
  States(std::string_view states, std::size_t size) : states_(states), size_(size) {}

  void read(std::uint64_t address, std::span<std::uint32_t> words) override {
    if (address + words.size_bytes() > std::min(size_, states_.size())) throw Error("no memory");
    std::memcpy(words.data(), states_.data() + address, words.size_bytes());
  }
  void write(std::uint64_t address, std::uint32_t /*word*/) override {
    require(address < size_, "a probe writes only to the recorder's memory");
  }
  void release() override {
    if (states_.size() >= 2 * size_) states_.remove_prefix(size_);
    // The host would make room for all that a later header claims.
    const auto header = recorder::read_header(states_);
    if (header && header->size() > size_) throw Error("no memory");
  }

 private:
  std::string_view states_;
  std::size_t size_;
};

}  // namespace

void open_any_source(std::string_view bytes) {
  if (bytes != "-") open_source(std::string(bytes), {.address = 0});
}

void talk_to_gdb(std::string_view bytes) {
  use(*attach_gdb(std::make_unique<Replies>(bytes, [](std::string_view data) {
    return fmt::format("+${}#{:02x}", data, std::accumulate(data.begin(), data.end(), 0) & 0xff);
  })));
}

void talk_to_openocd(std::string_view bytes) {
  use(*attach_openocd(std::make_unique<Replies>(
      bytes, [](std::string_view data) { return std::string(data) + '\x1a'; })));
}

void follow_memory(std::string_view bytes) {
  const auto header = recorder::read_header(bytes);
  if (!header || header->size() > bytes.size()) return;
  const auto source =
      read_through(std::make_unique<States>(bytes, header->size()), {}, bytes.size() % 4 != 1);
  Catalog catalog;
  const Symbols none;
  recorder::Decoder decoder(catalog, none);
  Batch batch;
  for (int round = 0; round < 3; ++round) {
    for (std::string_view link = source->receive({}).value_or(""); !link.empty();) {
      const recorder::Scan scan = recorder::scan_frame(link, true);
      decoder.take(scan, batch);
      link.remove_prefix(scan.size());
    }
  }
  decoder.finish(batch);
}

}  // namespace ticktrail::fuzz

// With qualified names, these stop compiling if the real ones change.
std::unique_ptr<ticktrail::Connection> ticktrail::connect_tcp(const std::string& /*host*/,
                                                              const std::string& /*port*/) {
  return std::make_unique<fuzz::Replies>("", nullptr);
}

std::unique_ptr<ticktrail::Connection> ticktrail::open_serial(const std::string& /*port*/,
                                                              unsigned /*baud*/) {
  return std::make_unique<fuzz::Replies>("", nullptr);
}
