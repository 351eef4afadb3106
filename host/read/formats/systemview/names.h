#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <optional>
#include <string>

#include "read/formats/systemview/markers.h"
#include "read/formats/systemview/packets.h"
#include "read/reader.h"

namespace ticktrail::systemview {

enum class DataType : std::uint8_t { kUnsigned, kSigned, kFloat };

/// What the numbers of one stream stand for. A stream may say so after it has used them, so they
/// are gathered in a pass of their own.
class Names {
 public:
  enum Table : std::uint8_t { kInterrupts, kMarkers, kResources, kData, kCalls };
  struct Parameter {
    std::string name;
    char format = 'u';
  };
  struct Entry {
    std::string name;
    SiteId site = kNone;
    DataType type = DataType::kUnsigned;
    /// The stream records returns from this call.
    bool returns = false;
    std::vector<Parameter> parameters;
  };

  /// `markers` takes part in the pass.
  Names(const ReadContext& context, const Extent& extent, MarkerUse& markers);

  /// The result has a site, and lasts until the next call.
  const Entry& find(Table table, std::uint32_t id);
  /// Of an id as it is sent, which is shortened.
  std::uint32_t address(std::uint32_t id) const { return ram_base_ + (id << id_shift); }
  /// Null if it has none.
  const std::string* resource_name(std::uint32_t id) const;
  /// Whether the description names this operating system.
  bool runs(std::string_view system) const;
  /// SEGGER's code for FreeRTOS records the creation of the idle task, but never its name, and
  /// records idle in place of its start.
  bool is_unnamed_idle(std::uint32_t task) const;
  bool is_ever_started(std::uint32_t task) const { return started_.contains(task); }

  std::uint32_t hertz = 0;
  std::uint32_t id_shift = 0;
  /// The device is one of Espressif's that have two.
  bool has_two_cores = false;
  /// The id of the first of Espressif's two heap events, or 0.
  std::uint32_t heap_events = 0;

 private:
  void learn(Packet& packet);
  void learn_of_tasks(Packet packet);
  void describe_system(std::string_view text);
  void describe_module(std::string_view text, std::uint32_t first_id);
  void describe_call(std::string_view text, std::uint32_t first_id);

  Catalog* catalog_;
  std::uint32_t ram_base_ = 0;
  std::string system_ = "API";
  /// Whether a task was named or blocked, of those that were created.
  absl::flat_hash_map<std::uint32_t, bool> is_ordinary_;
  absl::flat_hash_set<std::uint32_t> started_;
  /// The task that the last packet created.
  std::optional<std::uint32_t> created_;
  absl::flat_hash_map<std::pair<Table, std::uint32_t>, Entry> entries_;
};

}  // namespace ticktrail::systemview
