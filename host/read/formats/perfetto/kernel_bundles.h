#pragma once

#include <absl/container/node_hash_map.h>

#include <array>
#include <vector>

#include "read/formats/ftrace/kernel_events.h"
#include "read/formats/perfetto/clocks.h"
#include "read/formats/perfetto/compact_sched.h"
#include "read/formats/perfetto/fields.h"
#include "read/order/sorted_reader.h"

namespace ticktrail::perfetto {

/// The kernel's events in a Perfetto trace. They come in bundles by CPU, so each is first put aside
/// as an incidental Kind::kProgress, and interpreted once they are all in order.
class KernelBundles {
 public:
  KernelBundles(Catalog& catalog, Clocks& clocks, SortedReader& unsorted);

  /// `symbols` are those of the bundle's sequence.
  void read_bundle(std::string_view bundle, const CompactSched& compact,
                   const absl::flat_hash_map<std::uint64_t, NameId>& symbols);
  void read_statistics(std::string_view statistics);
  void read_system_info(std::string_view info);
  /// Bundles were lost, of any CPU.
  void lose_bundles();

  bool empty() const { return cpus_.empty(); }
  static bool is_put_aside(const Event& event) {
    return event.kind == Kind::kProgress && event.is_incidental;
  }
  void interpret(const Event& record, Details details, Batch& batch);
  ftrace::KernelEvents& events() { return events_; }
  void finish(Batch& batch);

 private:
  enum class Record : std::uint8_t { kPlain, kSwitch, kWaking, kLoss };
  struct Type {
    ftrace::EventType event;
    /// By field number.
    absl::flat_hash_map<Field, std::string> keys;
  };
  struct Cpu {
    bool has_loss = false;
    /// By the statistics at the start and at the end.
    std::array<std::uint64_t, 2> lost{};
    std::int64_t running = -1;
    bool has_events = false;
  };

  Cpu& cpu_numbered(std::uint64_t number);
  void put_aside(Event record, Record form, std::uint64_t timestamp, Details details = {});
  void read_plain(std::string_view event,
                  const absl::flat_hash_map<std::uint64_t, NameId>& symbols);
  void read_compact(const CompactSched& compact);
  void describe_generic(std::string_view description);

  const Type& type_of(Field id);
  std::string_view letters_of(std::int64_t state) const;
  void interpret_plain(const Event& record, std::string_view payload, Batch& batch);
  void apply(const ftrace::EventType& type, const Event& record, Batch& batch);
  void switch_task(Cpu& cpu, const ftrace::Fields& fields);

  Catalog& catalog_;
  Clocks& clocks_;
  SortedReader& unsorted_;
  ftrace::KernelEvents events_;
  absl::node_hash_map<Field, Type> types_;
  ftrace::EventType switch_type_;
  ftrace::EventType waking_type_;
  std::vector<Cpu> cpus_;
  bool has_new_states_ = false;
  std::uint64_t to_boot_time_ = 0;

  // Of the bundle or event at hand.
  CoreId cpu_ = 0;
  Nanos clock_offset_ = 0;
  Nanos earliest_ = 0;
  std::vector<Argument> arguments_;
};

}  // namespace ticktrail::perfetto
