#include "analyze/page/charts.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <optional>

#include "analyze/measure/loads.h"
#include "analyze/show/markup.h"

namespace ticktrail {
namespace {

constexpr std::size_t kCores = 32;
constexpr std::size_t kTasks = 10;
constexpr std::size_t kCounters = 8;
constexpr std::size_t kBars = 48;
constexpr std::size_t kBoxes = 1500;

/// The `most` heaviest rows that weigh anything.
template <class Row, class Weigh>
std::vector<const Row*> heaviest(const Rows<Row>& rows, std::size_t most, Weigh weigh) {
  std::vector<const Row*> kept;
  for (const Row& row : rows) {
    if (weigh(row) <= 0) continue;
    const auto place =
        std::ranges::find_if(kept, [&](const Row* r) { return weigh(*r) < weigh(row); });
    kept.insert(place, &row);
    if (kept.size() > most) kept.pop_back();
  }
  return kept;
}

/// Plots are a bin to the unit across, and 100 high.
class TimeCharts {
 public:
  TimeCharts(const Diagnosis& diagnosis, const History& history)
      : diagnosis_(diagnosis), profile_(diagnosis.profile()), history_(history) {}

  std::string draw() {
    if (length_ <= 0) return {};
    const std::string rows = cores() + tasks() + counters();
    return rows.empty() ? "" : R"(<div class="tracks">)" + pins() + rows + axis() + "</div>";
  }

 private:
  using Series = History::Series;

  static std::string track(std::string_view name, std::string_view figure, std::string_view plot) {
    return fmt::format(
        R"(<span class="name" title="{0}">{0}</span><span class="figure">{2}</span>{1})",
        label(name), plot, markup(figure));
  }
  std::string svg(std::string_view contents, std::string_view background = "") const {
    return fmt::format(
        R"(<svg class="{}" viewBox="0 0 {:.3f} 100" preserveAspectRatio="none">{}</svg>)",
        background, share(length_, history_.width()), contents);
  }
  double percent_at(Nanos time) const {
    Nanos skipped = 0;
    Nanos last_end = profile_.totals.begin;
    for (const Snapshot& snapshot : profile_.triggers.snapshots()) {
      if (snapshot.begin > time) break;
      skipped += snapshot.begin - std::exchange(last_end, snapshot.end);
    }
    return 100 * share(time - skipped - history_.begin(), length_);
  }
  Nanos width_of(std::size_t bin) const {
    return std::min(history_.width(), length_ - static_cast<Nanos>(bin) * history_.width());
  }
  double missing_share(const Series* missing, std::size_t bin) const {
    return missing == nullptr ? 0 : std::min(share(missing->time[bin], width_of(bin)), 1.0);
  }

  /// Each bin's share of its covered time.
  std::string area(std::string_view style, const Series* series, const Series* missing) const {
    if (series == nullptr) return {};
    std::string path = "M0 100";
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      const double covered = 1 - missing_share(missing, bin);
      const double load = covered > 0 ? share(series->time[bin], width_of(bin)) / covered : 0;
      path += fmt::format("V{:.0f}h1", 100 - std::ceil(std::min(load, 1.0) * 100));
    }
    return fmt::format(R"(<path class="{}" d="{}V100z"/>)", style, path);
  }

  std::string gaps(const Series* missing) const {
    std::string path;
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      const double height = std::ceil(missing_share(missing, bin) * 100);
      if (height > 0) path += fmt::format("M{} 0h1v{}h-1z", bin, std::max(height, 8.0));
    }
    return path.empty() ? "" : fmt::format(R"(<path class="gap" d="{}"/>)", path);
  }

  std::string cores() const {
    const bool scheduled = profile_.totals.context_switches > 0;
    std::string rows;
    for (CoreId core = 0; core < std::min(profile_.cores.size(), kCores); ++core) {
      const Series* missing = history_.missing.find(core);
      const std::string plot =
          area("busy", scheduled ? history_.busy.find(core) : nullptr, missing) +
          area("irq", history_.interrupted.find(core), missing) + gaps(missing);
      if (plot.empty()) continue;
      const double in_handlers =
          share(profile_.cores.find(core)->interrupted, profile_.covered(core));
      rows += track(words_.core(core),
                    scheduled ? Loads(profile_).of_core(core).text()
                              : percent(in_handlers) + " in interrupts",
                    svg(plot, scheduled ? "idle" : ""));
    }
    return rows;
  }

  std::string tasks() const {
    if (profile_.totals.context_switches == 0) return {};
    const auto run_of = [&](const Series& task) { return profile_.tasks.find(task.id)->run; };
    std::string rows;
    for (const Series* task : heaviest(history_.tasks, kTasks, run_of)) {
      const TaskStats& stats = *profile_.tasks.find(task->id);
      const Series* missing = history_.missing.find(stats.run_by_core.front().first);
      rows += track(words_.distinct_task(task->id), Loads(profile_).of_task(stats).text(),
                    svg(area("task", task, missing) + gaps(missing)));
    }
    return rows;
  }

  std::string counters() const {
    const auto samples = [&](const History::Curve& c) {
      return profile_.counters.find(c.id)->count;
    };
    std::string rows;
    for (const History::Curve* curve : heaviest(history_.counters, kCounters, samples)) {
      const double low = std::ranges::min(curve->ranges, {}, &History::Range::low).low;
      const double high = std::ranges::max(curve->ranges, {}, &History::Range::high).high;
      const auto y = [&](double value) {
        return high > low ? 92 - 84 * ((value / 2 - low / 2) / (high / 2 - low / 2)) : 50;
      };
      // A band over each bin's values, which holds the last until the next or until a gap.
      std::string path;
      History::Range held;
      for (std::size_t bin = 0; bin < bins_; ++bin) {
        const History::Range& range = curve->ranges[bin];
        const auto has_gap = [&](const Series& missing) { return missing.time[bin] > 0; };
        if (std::any_of(history_.missing.begin(), history_.missing.end(), has_gap)) held = {};
        if (range.empty() && held.empty()) continue;
        const double top = y(std::max(range.high, held.high)) - 2;
        const double bottom = y(std::min(range.low, held.low)) + 2;
        path += fmt::format("M{} {:.0f}h1V{:.0f}h-1z", bin, top, bottom);
        if (!range.empty()) held = {range.last, range.last};
      }
      rows += track(profile_.catalog.name(curve->id), fmt::format("{:.6g} to {:.6g}", low, high),
                    svg(fmt::format(R"(<path class="curve" d="{}"/>)", path)));
    }
    return rows;
  }

  /// A pin for each cause, in the first row where it covers no other.
  std::string pins() const {
    constexpr std::size_t kPinRows = 5;
    constexpr double kPinWidth = 8;  // In per cent of a phone's chart.
    std::vector<std::vector<double>> rows;
    std::string pins;
    std::size_t left_out = 0;
    const Findings& findings = diagnosis_.findings();
    for (std::size_t index = 0; index < findings.size(); ++index) {
      if (findings[index].symptom_of) continue;
      const double place = percent_at(findings[index].time);
      const auto is_near = [&](double other) { return std::abs(other - place) < kPinWidth; };
      std::size_t row = 0;
      while (row < rows.size() && std::ranges::any_of(rows[row], is_near)) ++row;
      if (row == kPinRows || index >= kFindings) {
        ++left_out;
        continue;
      }
      (row < rows.size() ? rows[row] : rows.emplace_back()).push_back(place);
      pins += fmt::format(
          R"(<a class="pin" href="#finding{0}" style="left:{1:.2f}%;--y:{2}" title="{3}">{0}</a>)",
          index + 1, place, row, label(findings[index].name()));
    }
    if (pins.empty()) return {};
    return track(
        "findings", left_out > 0 ? grouped(left_out) + " not pinned" : "",
        fmt::format(R"(<div class="strip" style="--rows:{}">{}</div>)", rows.size(), pins));
  }

  /// Snapshots lie end to end, so the axis gives the begin of each that has room for it.
  std::string snapshot_axis() const {
    constexpr double kLabelWidth = 25;
    std::string ticks;
    Nanos before = 0;
    double free_from = 0;
    for (const Snapshot& snapshot : profile_.triggers.snapshots()) {
      const double place = 100 * share(before, profile_.duration());
      before += snapshot.end - snapshot.begin;
      if (place < free_from) continue;
      free_from = place + kLabelWidth;
      ticks += fmt::format(R"(<span style="left:{:.2f}%">{}</span>)", place,
                           words_.moment(snapshot.begin));
    }
    return track("snapshots, from", "", R"(<div class="strip axis">)" + ticks + "</div>");
  }

  std::string axis() const {
    if (!profile_.triggers.snapshots().empty()) return snapshot_axis();
    Nanos step = 1;
    for (int turn = 0; length_ / step > 8; ++turn) step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
    std::string ticks;
    const Nanos first = words_.since_start(history_.begin());
    for (Nanos tick = (first + step - 1) / step * step; tick <= first + length_; tick += step) {
      ticks +=
          fmt::format(R"(<span style="left:{:.2f}%">{}</span>)", 100 * share(tick - first, length_),
                      tick == 0           ? "0"
                      : tick / step < 100 ? words_.duration(tick)
                                          : words_.moment(profile_.origin + tick));
    }
    return track("", "", R"(<div class="strip axis">)" + ticks + "</div>");
  }

  const Diagnosis& diagnosis_;
  const Profile& profile_;
  const History& history_;
  const Words words_ = profile_.words();
  const Nanos length_ = profile_.totals.begin + profile_.duration() - history_.begin();
  const std::size_t bins_ = history_.bin_of(history_.begin() + length_) + 1;
};

// Both axes are logarithmic, so that one slow instance in a million still shows.
std::string histogram(std::string_view kind, std::string_view name, const Distribution& times,
                      const Words& words) {
  const auto log_of = [](auto value) { return std::log1p(static_cast<double>(value)); };
  const double span = log_of(times.max()) - log_of(times.min());
  std::array<std::uint64_t, kBars> counts{};
  for (const auto& [value, count] : times.buckets()) {
    const double place = span > 0 ? (log_of(value) - log_of(times.min())) / span : 0.5;
    counts[std::min(static_cast<std::size_t>(place * kBars), kBars - 1)] += count;
  }
  std::string bars;
  for (std::size_t bar = 0; bar < kBars; ++bar) {
    if (counts[bar] == 0) continue;
    const double height = std::ceil(100 * log_of(counts[bar]) / log_of(std::ranges::max(counts)));
    bars += fmt::format("M{} 100v-{}h.8V100z", bar, height);
  }
  return fmt::format(
      R"(<figure><figcaption><b title="{0}">{0}</b><small>{1}</small></figcaption>)"
      R"(<svg viewBox="0 0 {2} 100" preserveAspectRatio="none"><path class="{3}" d="{4}"/></svg>)"
      R"(<p><span>{5}</span><span>{6}</span></p><small>{7} &middot; p50 {8} &middot; p99 {9}</small></figure>)",
      label(name), kind, kBars,
      kind == "zone"          ? "busy"
      : kind == "interrupt"   ? "irq"
      : kind == "wait to run" ? "task"
                              : "curve",
      bars, words.duration(times.min()), words.duration(times.max()),
      counted(times.count(), "time"), words.duration(times.percentile(0.5)),
      words.duration(times.percentile(0.99)));
}

}  // namespace

std::string label(std::string_view name) {
  constexpr std::size_t kLongest = 120;
  return markup(name.substr(0, kLongest)) + (name.size() > kLongest ? "&hellip;" : "");
}

std::string time_charts(const Diagnosis& diagnosis, const History& history) {
  return TimeCharts(diagnosis, history).draw();
}

std::string histograms(const Profile& profile) {
  const Words words = profile.words();
  const auto total = [](const SpanStats& row) {
    return row.durations.count() > 1 ? row.durations.total() : 0;
  };
  const auto latency = [&](const TaskStats& task) {
    const bool idle = profile.catalog.tasks()[task.id].idle;
    return idle || task.latencies.count() < 2 ? 0 : task.latencies.total();
  };
  const auto chain_total = [](const ChainStats& row) {
    return row.is_regular() ? row.durations.total() : 0;
  };
  std::string figures;
  for (const ChainStats* row : heaviest(profile.chains, 4, chain_total)) {
    figures +=
        histogram("chain", row->chain.describe(profile.catalog, words), row->durations, words);
  }
  for (const SpanStats* flow : heaviest(profile.flows, 4, total)) {
    figures += histogram("flow", profile.catalog.name(flow->id), flow->durations, words);
  }
  for (const SpanStats* zone : heaviest(profile.zones, 8, total)) {
    figures += histogram("zone", profile.catalog.name(zone->id), zone->durations, words);
  }
  for (const SpanStats* irq : heaviest(profile.interrupts, 4, total)) {
    figures += histogram("interrupt", profile.catalog.name(irq->id), irq->durations, words);
  }
  for (const TaskStats* task : heaviest(profile.tasks, 8, latency)) {
    figures += histogram("wait to run", words.distinct_task(task->id), task->latencies, words);
  }
  return figures.empty() ? "" : R"(<div class="histograms">)" + figures + "</div>";
}

std::string flame_graph(const Flame& flame, const Words& words) {
  std::string boxes;
  std::uint32_t depth = 0;
  for (const Flame::Box& box : flame.lay_out(words, kBoxes)) {
    depth = std::max(depth, box.depth + 1);
    const std::string size =
        flame.has_samples() ? counted(box.time, "sample") : words.duration(box.time);
    const auto hue = std::accumulate(box.name.begin(), box.name.end(), std::uint8_t{0},
                                     [](std::uint8_t sum, char c) { return sum * 31 + c; });
    boxes += fmt::format(
        R"(<button{} style="--x:{:.9g};--w:{:.9g};--y:{};--h:{}" data-time="{}" title="{}{}">{}</button>)",
        box.depth == 0 ? R"( class="root")" : "", box.x, box.width, box.depth, hue % 64, size, size,
        box.count == 0 ? "" : ", " + counted(box.count, "time"), label(box.name));
  }
  if (boxes.empty()) return {};
  return fmt::format(R"(<div class="flame" style="--rows:{}"><button class="root" )"
                     R"(style="--x:0;--w:1;--y:-1" title="zoom out">all</button>{}</div>)"
                     R"(<p class="hint hovered" aria-live="polite">&nbsp;</p>)",
                     depth, boxes);
}

}  // namespace ticktrail
