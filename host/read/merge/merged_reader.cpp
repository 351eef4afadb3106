#include "read/merge/merged_reader.h"

#include <algorithm>
#include <filesystem>

#include "model/error.h"
#include "model/limits.h"
#include "model/notes.h"
#include "read/merge/id_map.h"

namespace ticktrail {
namespace {

/// One input, with its ids and times made those of the whole.
class Part {
 public:
  Part(const std::deque<InputSummary>& inputs, std::size_t index, ClockMap clock,
       const Reopen& reopen, Catalog& whole)
      : summary_(inputs[index]), clock_(clock), whole_(whole), reader_(reopen(index, unused_)) {
    add_devices();
    add_catalog(inputs);
    add_progress(clock_(summary_.begin), Kind::kStart);
  }

  /// The time of its next event; past kMaxTime if there is none.
  Nanos next_time() {
    while (next_ == ready_.size() && reader_) refill();
    return next_ < ready_.size() ? ready_.events()[next_].time : kMaxTime + 1;
  }
  void move_next(Batch& batch) {
    const Event& event = ready_.events()[next_++];
    batch.add(event, ready_.details(event));
  }

 private:
  void add_devices() {
    first_device_ = static_cast<DeviceId>(whole_.devices.size());
    const std::string file = std::filesystem::path(summary_.path).filename().string();
    for (const std::string& own : summary_.catalog.devices) {
      std::string name = own.empty() ? file.substr(0, file.find('.', 1)) : own;
      if (std::ranges::count(whole_.devices, name) != 0) {
        name += fmt::format(" {}", whole_.devices.size() + 1);
      }
      whole_.devices.push_back(name);
    }
    if (whole_.devices.size() > limits::kCores) {
      throw Error("there are more than {} devices, which is the limit", limits::kCores);
    }
  }

  void add_catalog(const std::deque<InputSummary>& inputs) {
    const Catalog& own = summary_.catalog;
    for (const Core& core : own.cores()) {
      ids_.cores.push_back(whole_.intern_core(core.id, device(core.device)));
    }
    for (Task task : own.tasks()) {
      task.device = device(task.device);
      ids_.tasks.push_back(whole_.add_task(std::move(task)));
    }
    for (Object object : own.objects()) {
      object.device = device(object.device);
      ids_.objects.push_back(whole_.add_object(std::move(object)));
    }
    for (const Site& site : own.sites()) {
      const std::string_view name = own.name(site.name);
      const auto has_track = [&](const InputSummary& input) {
        return input.track_names.contains(name);
      };
      ids_.sites.push_back(whole_.intern_site(name, own.name(site.file), site.line));
      // Two devices' counters or states of one name are not one track.
      track_sites_.push_back(
          has_track(summary_) && std::ranges::count_if(inputs, has_track) > 1
              ? whole_.intern_site(fmt::format("{}: {}", whole_.devices[first_device_], name),
                                   own.name(site.file), site.line)
              : ids_.sites.back());
    }
    for (const auto& [key, note] : own.notes()) {
      whole_.copy_note(key, fmt::format("{}: {}", summary_.path, note.text), note.count);
    }
    whole_.damaged_bytes += own.damaged_bytes;
    whole_.overwritten_events += own.overwritten_events;
    if (own.clock.empty()) return;
    if (!whole_.clock.empty()) whole_.clock += "; ";
    if (inputs.size() > 1) whole_.clock += whole_.devices[first_device_] + ": ";
    whole_.clock += own.clock;
  }

  DeviceId device(std::int64_t own) const { return static_cast<DeviceId>(first_device_ + own); }

  void refill() {
    ready_.clear();
    next_ = 0;
    read_.clear();
    const bool more = reader_->read(read_);
    if (unused_.sites().size() > ids_.sites.size() || unused_.cores().size() > ids_.cores.size() ||
        unused_.tasks().size() > summary_.catalog.tasks().size() ||
        unused_.objects().size() > summary_.catalog.objects().size()) {
      throw Error("{}: it changed while it was read", summary_.path);
    }
    for (const Event& event : read_.events()) translate(event);
    if (more) return;
    reader_.reset();
    for (std::size_t own = 0; own < summary_.catalog.devices.size(); ++own) {
      ready_.add({.time = last_time_,
                  .value = device(static_cast<std::int64_t>(own)),
                  .kind = Kind::kStop});
    }
  }

  void translate(const Event& own) {
    Event event = ids_(own);
    event.time = clock_(own.time);
    if (has_named_track(own) && own.subject != kNone) event.subject = track_sites_[own.subject];
    if (own.kind == Kind::kStop) {
      event.value = device(own.value);
    } else if (own.kind == Kind::kEnd && !has_named_track(own) && own.value > 0) {
      event.value = clock_.stretch(std::min(own.value, kMaxTime));
    }
    if (own.kind == Kind::kGap && own.core == kNoCore) {
      add_gap_of_all_cores(event, read_.details(own));
    } else {
      ids_.add(event, own, read_, ready_);
    }
    last_time_ = std::max(last_time_, event.time);
  }

  // Without a core, it would be a gap of every device.
  void add_gap_of_all_cores(Event gap, Details details) {
    if (ids_.cores.empty()) ids_.cores.push_back(whole_.intern_core(0, first_device_));
    add_progress(last_time_);
    for (const CoreId core : ids_.cores) {
      gap.core = core;
      ready_.add(gap, details);
      gap.value = 0;
    }
  }

  void add_progress(Nanos time, Kind kind = Kind::kProgress) {
    last_time_ = time;
    for (const CoreId core : ids_.cores) ready_.add({.time = time, .core = core, .kind = kind});
  }

  const InputSummary& summary_;
  ClockMap clock_;
  Catalog& whole_;
  /// Reading again gives the same ids, and the summary's catalog has their final names.
  Catalog unused_;
  std::unique_ptr<Reader> reader_;

  DeviceId first_device_ = 0;
  IdMap ids_;
  std::vector<SiteId> track_sites_;

  Batch read_, ready_;
  std::size_t next_ = 0;
  Nanos last_time_ = 0;
};

class MergedReader final : public Reader {
 public:
  bool read(Batch& batch) override {
    while (!batch.full()) {
      // Of equal times the current part goes on, which keeps an initial state in one piece.
      Nanos others = kMaxTime + 1;
      for (std::size_t index = 0; index < parts.size(); ++index) {
        if (parts[index].next_time() < parts[current_].next_time()) current_ = index;
      }
      for (std::size_t index = 0; index < parts.size(); ++index) {
        if (index != current_) others = std::min(others, parts[index].next_time());
      }
      Part& part = parts[current_];
      if (part.next_time() > kMaxTime) return false;
      while (!batch.full() && part.next_time() <= std::min(others, kMaxTime)) part.move_next(batch);
    }
    return true;
  }

  std::deque<Part> parts;

 private:
  std::size_t current_ = 0;
};

}  // namespace

std::unique_ptr<Reader> merge(const std::deque<InputSummary>& inputs,
                              std::span<const ClockMap> clocks, const Reopen& reopen,
                              Catalog& catalog) {
  const auto counts_instructions = [](const InputSummary& input) {
    return input.catalog.counts_instructions;
  };
  catalog.counts_instructions = std::ranges::all_of(inputs, counts_instructions);
  if (!catalog.counts_instructions && std::ranges::any_of(inputs, counts_instructions)) {
    catalog.note(NoteKind::kInstructionsBesideTime,
                 "an input has no clock, and each of its instructions is shown as a nanosecond");
  }
  catalog.devices.clear();
  auto reader = std::make_unique<MergedReader>();
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    reader->parts.emplace_back(inputs, index, clocks[index], reopen, catalog);
  }
  return reader;
}

}  // namespace ticktrail
