#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "read/formats/ftrace/event_format.h"
#include "read/formats/ftrace/kernel_events.h"
#include "read/formats/ftrace/ring_page.h"
#include "symbols/function_table.h"

namespace ticktrail::ftrace {

/// What it takes to read a kernel's records. Each text is a file of that kernel, as it is.
struct KernelDescription {
  PageLayout layout;
  /// `events/*/*/format`.
  std::vector<std::string> formats;
  /// The rest may be empty: `/proc/kallsyms`, `printk_formats` and `saved_cmdlines`.
  std::string symbols;
  std::string printk_formats;
  std::string task_names;
  /// U-Boot's proftool stands in for the kernel. Until December 2024 it stated durations in the
  /// wrong unit, so its functions are timed by their records.
  bool from_proftool = false;
};

/// Gives the records of ring buffer pages to KernelEvents.
class RecordDecoder {
 public:
  /// `symbols` stand in if the kernel gave none. All references must outlive this.
  RecordDecoder(KernelDescription kernel, const Symbols& symbols, Catalog& catalog,
                KernelEvents& events);
  ~RecordDecoder();

  void decode(Batch& batch, Nanos time, std::uint32_t cpu, std::string_view record);
  /// What a record says, without its padding and flags, for KernelEvents::is_copy.
  std::string_view content_of(std::string_view record);

 private:
  struct Type;

  const Type* type_of(std::string_view record);
  std::unique_ptr<Type> prepare(std::string_view format);
  std::int64_t number(const Field& field, std::string_view record) const;
  std::string_view bytes(const Field& field, std::string_view record) const;
  std::string_view text(const Field& field, std::string_view record) const;
  void attach_fields(Batch& batch, const Type& type, std::string_view record);
  void attach_stack(Batch& batch, const Field& callers, std::string_view record);
  void decode_own(Batch& batch, const Type& type, std::string_view record);
  const FunctionTable& functions();
  SiteId function_at(std::uint64_t address);

  KernelDescription kernel_;
  const Symbols& symbols_;
  Catalog& catalog_;
  KernelEvents& events_;
  // By id. Few of a kernel's thousands of formats are used, so each is parsed when it is.
  std::vector<std::string_view> formats_;
  std::vector<std::unique_ptr<Type>> types_;
  std::unique_ptr<FunctionTable> functions_;
  absl::flat_hash_map<std::uint64_t, SiteId> function_sites_;
  absl::flat_hash_map<std::uint64_t, std::string> strings_;
  absl::flat_hash_map<std::int64_t, std::string_view> task_names_;
  std::string scratch_;
};

}  // namespace ticktrail::ftrace
