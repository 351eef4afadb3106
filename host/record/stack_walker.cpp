#include "record/stack_walker.h"

#include <fmt/format.h>

#include <filesystem>

#include "format/sampled_names.h"
#include "model/notes.h"
#include "record/perf_ring.h"

namespace ticktrail::record {
namespace {

/// Past this, the files that no process has mapped are let go.
constexpr std::size_t kKeptFiles = 200;

/// A return address also holds a signature on 64-bit Arm, and the Thumb bit on 32-bit Arm.
constexpr std::uint64_t kAddressBits =
#if defined(__aarch64__)
    (std::uint64_t{1} << 48) - 1;
#elif defined(__arm__)
    ~std::uint64_t{1};
#else
    ~std::uint64_t{0};
#endif

}  // namespace

void StackWalker::on_fork(int parent, int process, int thread) {
  if (process != parent) {
    Process child{.code = processes_[parent].code};
    processes_[process] = std::move(child);
  }
  processes_[process].threads.insert(thread);
}

void StackWalker::on_exit(int process, int thread) {
  auto& threads = processes_[process].threads;
  threads.erase(thread);
  if (threads.empty()) processes_.erase(process);
}

void StackWalker::on_map(int process, const Mapped& range, const std::string& path,
                         std::uint64_t inode) {
  if (files_.size() > kKeptFiles) {
    std::erase_if(files_, [](const auto& entry) { return entry.second.use_count() == 1; });
  }
  std::error_code no_file;
  const auto changed = std::filesystem::last_write_time(path, no_file).time_since_epoch().count();
  std::shared_ptr<CodeFile>& file = files_[{path, inode, changed}];
  if (!file) file = std::make_shared<CodeFile>(catalog_, path, inode);
  auto& code = processes_[process].code;
  code.erase(code.lower_bound(range.address), code.lower_bound(range.address + range.size));
  code[range.address] = {range, file};
}

const StackWalker::Code* StackWalker::find(int process, std::uint64_t address) const {
  const auto known = processes_.find(process);
  if (known == processes_.end()) return nullptr;
  const auto after = known->second.code.upper_bound(address);
  if (after == known->second.code.begin()) return nullptr;
  const Code& code = std::prev(after)->second;
  return address - code.range.address < code.range.size ? &code : nullptr;
}

StackExtent StackWalker::add_user_frames(int process, StackFrame frame, std::string_view stack,
                                         std::vector<SiteId>& sites) {
  const auto read = [stack, start = frame.stack_pointer](std::uint64_t address) {
    std::optional<std::uint64_t> word;
    if (address >= start && address - start + sizeof(std::uintptr_t) <= stack.size()) {
      std::string_view rest = stack.substr(static_cast<std::size_t>(address - start));
      word = take_field<std::uintptr_t>(rest);
    }
    return word;
  };
  // A return address is just past its call, which may be the last instruction of the function.
  for (std::uint64_t address = frame.address;; address = (frame.address & kAddressBits) - 1) {
    const Code* code = find(process, address);
    if (code == nullptr) return StackExtent::kPartial;
    CodeFile& file = *code->file;
    const CodeFile::Place& place =
        file.place_at(address - code->range.address + code->range.offset);
    if (sites.empty() && !place.is_named) {
      catalog_.note(NoteKind::kUnnamedSamples,
                    fmt::format("some sampled functions have no names, first in {}", file.path()));
    }
    sites.push_back(place.site);
    if (!place.rule) {
      if (file.lacks_unwind_tables()) {
        catalog_.note(NoteKind::kNoUnwindTables,
                      fmt::format("{} has no unwind tables, so stacks end there", file.path()));
      }
      return StackExtent::kPartial;
    }
    // The tables of a thread's first function say that it has no return address.
    if (place.rule->return_address == 0 && !frame.link_register) return StackExtent::kWhole;
    const std::optional<StackFrame> caller = caller_of(frame, *place.rule, read);
    if (!caller) return StackExtent::kPartial;
    if (caller->address == 0) return StackExtent::kWhole;
    frame = *caller;
  }
}

void StackWalker::add_kernel_frames(std::span<const std::uint64_t> addresses,
                                    std::vector<SiteId>& sites) {
  for (const std::uint64_t address : addresses) {
    const SiteId site = kernel_site(sites.empty() ? address : address - 1);
    if (sites.empty() || sites.back() != site) sites.push_back(site);
  }
}

SiteId StackWalker::kernel_site(std::uint64_t address) {
  const auto [entry, added] = kernel_sites_.try_emplace(address);
  if (!added) return entry->second;
  if (!kernel_functions_) kernel_functions_.emplace().add_map(read_text("/proc/kallsyms"));
  const FunctionTable::Function* function = kernel_functions_->find(address);
  return entry->second = catalog_.intern_site(
             function != nullptr ? sampled_names::in_kernel(function->name) : "[kernel]");
}

}  // namespace ticktrail::record
