#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "capture/clock_check.h"
#include "capture/source.h"
#include "model/batch.h"
#include "model/catalog.h"
#include "read/formats/recorder/capture_frames.h"
#include "read/formats/recorder/decoder.h"
#include "read/formats/recorder/line_buffer.h"

namespace ticktrail {

struct Tally {
  std::uint64_t bytes = 0;
  std::uint64_t frame_bytes = 0;
  std::uint64_t events = 0;
  std::uint64_t lost_events = 0;
  /// The time of the first event; none until there is one.
  std::optional<Nanos> origin;
  /// The time of the latest event, less that of the first.
  Nanos span = 0;
  /// What `span` was at the first trigger.
  std::optional<Nanos> first_trigger;
};

/// From here on, Ctrl-C and SIGTERM end a session and not the program. Call it before a source is
/// opened, so that no target is left halted.
void catch_interrupts();

/// Decodes a source as it comes in.
class Session {
 public:
  /// Any of these may be left empty.
  struct Listeners {
    /// All that came, with the names that it uses and the facts of the capture put in: a .trail
    /// file. Once this has been called, no error of the decoder ends the session.
    std::function<void(std::string_view)> trail;
    /// Whole lines that the firmware printed between frames.
    std::function<void(std::string_view)> line;
    std::function<void(const Batch&)> events;
    /// Each comparison with the host's clock, before any event after its stretch.
    std::function<void(const recorder::ClockComparison&)> clock;
    /// After each wait for the source.
    std::function<void()> progress;
    /// What the user should know at once.
    std::function<void(const std::string&)> tell;
    /// Asked after each frame. If it says so, nothing more is read or stored.
    std::function<bool()> has_enough;
  };

  /// `baud` is that of the source. The clock's verdict is stored only for a serial port, since
  /// another source may be an emulator.
  Session(const Symbols& symbols, unsigned baud, Listeners listeners);

  /// Until the source ends or breaks, the time is up, or the user presses Ctrl-C. Throws Error, but
  /// a source that breaks after the trace has begun becomes a note.
  void run(Source& source, std::optional<Nanos> duration);

  // The steps of `run`. Both throw Error.
  void take(std::string_view bytes, Nanos host_time);
  void finish(recorder::Ending ending, std::string_view cause = {});

  /// Whether there has been a key frame.
  bool has_begun() const { return has_begun_; }
  const Tally& tally() const { return tally_; }
  Catalog& catalog() { return analysis_->catalog; }
  const recorder::Decoder& decoder() const { return analysis_->decoder; }
  /// Measured, or else stored in what came; of several, one that does not agree.
  std::optional<recorder::ClockComparison> clock() const {
    return clock_ ? clock_ : decoder().facts().clock();
  }
  /// The start of what came, for a diagnosis.
  const std::string& sample() const { return sample_; }

 private:
  struct Analysis {
    explicit Analysis(const Symbols& symbols) : decoder(catalog, symbols) {}

    Catalog catalog;
    recorder::Decoder decoder;
  };
  /// How many bytes had come by a time of the host's.
  struct Received {
    Nanos time = 0;
    std::uint64_t bytes = 0;
  };

  bool has_enough() const { return listeners_.has_enough && listeners_.has_enough(); }
  void scan(bool last);
  template <class Step>
  void decode(const Step& step);
  template <class Step>
  bool attempt(const Step& step);
  void restart_analysis(const std::string& cause);
  void observe(std::span<const Event> events);
  void conclude_clock();
  recorder::LinkUse link_use() const;
  void store(const std::string& frame);
  void echo(std::string_view other);
  void deliver();

  const Symbols& symbols_;
  unsigned baud_;
  Listeners listeners_;
  std::unique_ptr<Analysis> analysis_;
  Batch batch_;
  Tally tally_;
  bool has_begun_ = false;
  bool has_written_ = false;
  bool has_restarted_ = false;

  ClockCheck clock_check_;
  std::uint32_t stated_hertz_ = 0;
  std::optional<recorder::ClockComparison> clock_;
  std::optional<Received> first_, first_loss_;
  Received last_, last_loss_;

  std::string unscanned_;
  std::string trail_;
  recorder::LineBuffer line_;
  bool line_is_damaged_ = false;
  std::string sample_;
};

}  // namespace ticktrail
