#pragma once

#include <atomic>
#include <cstdint>
#include <fstream>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/scratch_file.h"

namespace ticktrail {

/// Bytes that can be read at any offset, any number of times.
class Input {
 public:
  /// Opens a file, or stdin for "-". A pipe or a compressed file is first spooled, and so is
  /// UTF-16 text, which reads as UTF-8. Throws Error.
  explicit Input(const std::string& path);
  /// Reads what a caller has unpacked itself.
  Input(std::string name, std::unique_ptr<ScratchFile> contents);

  const std::string& name() const { return name_; }
  std::uint64_t size() const { return size_; }
  /// The compressed file ended early; this is what it held up to there.
  bool cut_short() const { return cut_short_; }
  /// How many bytes have been read so far, for a progress bar.
  std::uint64_t bytes_read() const { return bytes_read_; }
  /// Fills the buffer, unless the input ends first. Throws Error.
  std::size_t read_at(std::uint64_t offset, std::span<char> buffer);

 private:
  bool open_in_place(const std::string& path);
  void spool(const std::string& path);
  void replace_with(std::unique_ptr<ScratchFile> contents);
  void unpack();
  void convert_utf16();

  std::string name_;
  std::filebuf file_;
  std::unique_ptr<ScratchFile> spooled_;
  std::uint64_t size_ = 0;
  std::atomic<std::uint64_t> bytes_read_ = 0;
  bool cut_short_ = false;
};

/// A buffered position in an Input. Any number can share one.
class Cursor {
 public:
  explicit Cursor(Input& input, std::uint64_t offset = 0, std::size_t buffer_size = 256 << 10)
      : input_(&input), buffer_size_(buffer_size), next_read_(offset) {}

  /// The bytes from here on: at least `count`, unless the input ends first, and often more. The
  /// view lasts until the next peek.
  std::string_view peek(std::size_t count) {
    if (window_.size() < count) refill(count);
    return window_;
  }
  void skip(std::uint64_t count) {
    if (count <= window_.size()) return window_.remove_prefix(count);
    seek(offset() + count);
  }
  void seek(std::uint64_t offset) {
    next_read_ = offset;
    window_ = {};
  }
  std::uint64_t offset() const { return next_read_ - window_.size(); }

 private:
  void refill(std::size_t count);

  Input* input_;
  std::size_t buffer_size_;
  std::uint64_t next_read_;
  std::vector<char> buffer_;
  std::string_view window_;
};

}  // namespace ticktrail
