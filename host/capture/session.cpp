#include "capture/session.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <limits>
#include <utility>

#include "model/error.h"
#include "model/lifetimes.h"

namespace ticktrail {
namespace {

using recorder::Ending;

constexpr std::size_t kSampleBytes = 1 << 16;
constexpr Nanos kSecond = 1'000'000'000;

volatile std::sig_atomic_t interrupted = 0;

std::uint32_t saturated(double number) {
  return static_cast<std::uint32_t>(
      std::clamp<double>(number, 0, std::numeric_limits<std::uint32_t>::max()));
}

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted = 1; });
}

Session::Session(const Symbols& symbols, unsigned baud, Listeners listeners)
    : symbols_(symbols),
      baud_(baud),
      listeners_(std::move(listeners)),
      analysis_(std::make_unique<Analysis>(symbols)),
      clock_check_(baud) {
  // The end frame that `finish` adds must not be taken for that of a capture inside the source.
  analysis_->decoder.take(recorder::scan_frame(recorder::make_begin_frame(), true), batch_);
}

void Session::run(Source& source, std::optional<Nanos> duration) {
  const auto passed = [start = std::chrono::steady_clock::now()] {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  };
  while (interrupted == 0 && (!duration || passed() < *duration) && !has_enough()) {
    std::optional<std::string_view> bytes;
    try {
      bytes = source.receive(std::chrono::milliseconds(50));
    } catch (const Error& error) {
      if (!has_begun_) throw;
      return finish(Ending::kSourceBroke, error.what());
    }
    if (!bytes) return finish(Ending::kSourceEnded);
    if (!bytes->empty()) take(*bytes, passed());
    if (listeners_.progress) listeners_.progress();
  }
  // A user who unplugs a board whose recorder has stopped, and presses Ctrl-C, has lost nothing.
  const bool is_complete = interrupted != 0 && decoder().is_stopped();
  const std::string outage = source.outage();
  if (!outage.empty() && !is_complete) return finish(Ending::kSourceBroke, outage);
  finish(interrupted != 0 ? Ending::kInterrupted : Ending::kDurationPassed);
}

void Session::take(std::string_view bytes, Nanos host_time) {
  tally_.bytes += bytes.size();
  last_ = {host_time, tally_.bytes};
  if (!first_) first_ = last_;
  clock_check_.add_bytes(host_time, bytes.size());
  sample_ += bytes.substr(0, kSampleBytes - sample_.size());
  unscanned_ += bytes;
  scan(false);
  if (clock_check_.is_due()) conclude_clock();
  deliver();
}

void Session::finish(Ending ending, std::string_view cause) {
  // A frame that the user's own ending cuts in two is not damage.
  if (ending == Ending::kDurationPassed || ending == Ending::kInterrupted) unscanned_.clear();
  scan(true);
  conclude_clock();
  if (baud_ != 0 && first_loss_) store(recorder::make_link_frame(link_use()));
  const std::string end = recorder::make_end_frame(ending, cause);
  decode([&](recorder::Decoder& decoder) {
    decoder.take(recorder::scan_frame(end, true), batch_);
    decoder.finish(batch_);
  });
  trail_ += end;
  deliver();
}

void Session::scan(bool last) {
  std::string_view rest = unscanned_;
  for (recorder::Scan scan; (scan = recorder::scan_frame(rest, last)).size() != 0;) {
    if (listeners_.line) echo(scan.other);
    if (!scan.frame.bytes.empty() && std::exchange(line_is_damaged_, false)) line_ = {};
    decode([&](recorder::Decoder& decoder) { decoder.take(scan, batch_); });
    tally_.frame_bytes += scan.frame.bytes.size();
    trail_ += rest.substr(0, scan.size());
    rest.remove_prefix(scan.size());
    if (batch_.full()) deliver();
    if (has_enough()) return unscanned_.clear();
  }
  unscanned_.erase(0, unscanned_.size() - rest.size());
}

template <class Step>
void Session::decode(const Step& step) {
  const std::size_t known = batch_.size();
  if (!attempt([&] { step(analysis_->decoder); })) return;
  recorder::SymbolTable& symbol_table = analysis_->decoder.symbol_table();
  trail_ += symbol_table.take_news();
  has_begun_ |= decoder().has_begun();
  observe(batch_.events().subspan(known));
  // The first events must be those of the ELF's build. The target may be flashed anew after that.
  if (tally_.events != 0) symbol_table.outlive_mismatches();
}

template <class Step>
bool Session::attempt(const Step& step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    if (!has_written_) throw;
    restart_analysis(error.what());
    return false;
  }
}

/// The bytes matter more than their analysis. A new decoder takes up the trace at the next key.
void Session::restart_analysis(const std::string& cause) {
  if (!std::exchange(has_restarted_, true) && listeners_.tell) {
    listeners_.tell(cause + ". The capture goes on and keeps every byte");
  }
  trail_ += analysis_->decoder.symbol_table().take_news();
  batch_.clear();
  const std::unique_ptr<Analysis> old =
      std::exchange(analysis_, std::make_unique<Analysis>(symbols_));
  analysis_->decoder.symbol_table().outlive_mismatches();
  for (const auto& [key, note] : old->catalog.notes())
    catalog().copy_note(key, note.text, note.count);
  catalog().damaged_bytes = old->catalog.damaged_bytes;
  clock_check_ = ClockCheck(baud_);
  // The new decoder's times start at 0.
  tally_.origin = -tally_.span;
}

void Session::observe(std::span<const Event> events) {
  bool was_overtaken = false;
  for (const Event& event : events) {
    tally_.events += is_counted(event) ? 1 : 0;
    if (event.kind == Kind::kTrigger && !tally_.first_trigger) {
      tally_.first_trigger = event.time - tally_.origin.value_or(events.front().time);
    }
    if (event.kind != Kind::kGap) continue;
    tally_.lost_events += static_cast<std::uint64_t>(event.value);
    switch (event.flavor_as<GapCause>()) {
      case GapCause::kOverwritten: was_overtaken = true; [[fallthrough]];
      case GapCause::kDropped:
        last_loss_ = last_;
        if (!first_loss_) first_loss_ = last_;
        break;
      case GapCause::kPaused:
      case GapCause::kBetweenSnapshots:
      case GapCause::kRebooted:
      case GapCause::kClockStopped: conclude_clock(); break;
      case GapCause::kRefused:
      case GapCause::kDamaged: break;
    }
  }
  if (!events.empty()) {
    if (!tally_.origin) tally_.origin = events.front().time;
    tally_.span = events.back().time - *tally_.origin;
  }
  if (const auto& progress = decoder().progress()) {
    stated_hertz_ = decoder().rate();
    clock_check_.add_progress(progress->time, progress->had_caught_up && !was_overtaken);
  }
}

void Session::conclude_clock() {
  const auto verdict = clock_check_.conclude();
  if (!verdict) return;
  const recorder::ClockComparison comparison{verdict->agrees, stated_hertz_,
                                             saturated(verdict->ratio * stated_hertz_)};
  if (listeners_.clock) listeners_.clock(comparison);
  // The first verdict is kept, and the first against the clock.
  if (clock_ && (verdict->agrees || !clock_->agrees)) return;
  clock_ = comparison;
  if (baud_ != 0) store(recorder::make_clock_frame(*clock_));
}

recorder::LinkUse Session::link_use() const {
  const bool lost_for_long = last_loss_.time - first_loss_->time >= kSecond;
  const Received& from = lost_for_long ? *first_loss_ : *first_;
  const Received& to = lost_for_long ? last_loss_ : last_;
  if (to.time - from.time < kSecond / 2) return {};
  return {baud_, saturated(static_cast<double>(to.bytes - from.bytes) * kSecond /
                           static_cast<double>(to.time - from.time))};
}

void Session::store(const std::string& frame) {
  analysis_->decoder.facts().take(recorder::Frame{frame}.body());
  trail_ += frame;
}

void Session::echo(std::string_view other) {
  // What follows the start of a frame that failed its check only looks like text.
  const std::size_t damage = other.find(static_cast<char>(wire::kFrameStart));
  if (!line_is_damaged_) {
    line_.add(other.substr(0, damage), [&](std::string_view line) {
      if (!recorder::is_text(line)) return;
      deliver();
      listeners_.line(line);
    });
  }
  line_is_damaged_ |= damage != std::string_view::npos;
}

void Session::deliver() {
  // Nothing waits for names here, so that log lines are shown at once.
  attempt([&] {
    catalog().lifetimes().hold(batch_);
    catalog().lifetimes().release(batch_, Lifetimes::kAll);
  });
  if (listeners_.events && !batch_.empty()) listeners_.events(batch_);
  batch_.clear();
  // Until the first key it is not known to be a trace, and the user's old file stays.
  if (!has_begun_) {
    if (trail_.size() > kSampleBytes) trail_.erase(0, trail_.size() - kSampleBytes);
    return;
  }
  if (listeners_.trail && !trail_.empty()) {
    if (!std::exchange(has_written_, true)) trail_.insert(0, recorder::make_begin_frame());
    listeners_.trail(trail_);
  }
  trail_.clear();
}

}  // namespace ticktrail
