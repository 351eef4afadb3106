#pragma once

#include <string>
#include <vector>

#include "read/formats/ftrace/record_decoder.h"
#include "record/kernel.h"
#include "record/posix.h"

namespace ticktrail::record {

/// A set of ftrace buffers of our own, which leaves every other user of ftrace undisturbed.
class FtraceInstance {
 public:
  struct Pipe {
    std::uint32_t cpu = 0;
    Descriptor pages;  ///< It does not block.
  };

  /// Creates it and starts tracing. Throws Error.
  explicit FtraceInstance(const ExtraEvents& extra);

  ftrace::KernelDescription describe() const;
  const std::vector<Pipe>& pipes() const { return pipes_; }
  /// Stops tracing, and returns how many events the CPU's ring has lost.
  std::uint64_t stop_and_count_losses(std::uint32_t cpu) const;

 private:
  struct Folder {
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::string root;
    std::string path;
  };

  void set(const std::string& file, std::string_view value) const;
  bool enable(const std::string& events);
  void enable_named(std::string name);

  // First, since it can be removed only once its files are closed.
  Folder folder_;
  Descriptor lifeline_;
  std::vector<Pipe> pipes_;
  std::vector<std::string> formats_;
};

}  // namespace ticktrail::record
