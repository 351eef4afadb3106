#include "io/input.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "io/unpack.h"
#include "model/error.h"
#include "os/system.h"

namespace ticktrail {

Input::Input(const std::string& path) : name_(path == "-" ? "stdin" : path) {
  try {
    if (path == "-" || !open_in_place(path)) spool(path);
#ifndef TICKTRAIL_RECORD_ONLY  // It reads only programs, and is built without liblzma.
    unpack();
#endif
    convert_utf16();
  } catch (const Error& error) {
    throw Error("{}: {}", name_, error.what());
  }
}

Input::Input(std::string name, std::unique_ptr<ScratchFile> contents)
    : name_(std::move(name)), spooled_(std::move(contents)), size_(spooled_->size()) {}

bool Input::open_in_place(const std::string& path) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  if (is_directory(status)) throw Error("it is a folder; name a file in it");
  if (!is_regular_file(status)) return false;
  // The kernel's files, such as tracefs's `trace`, state a size of 0 whatever they hold.
  size_ = std::filesystem::file_size(path);
  return size_ > 0 && file_.open(path, std::ios::in | std::ios::binary) != nullptr;
}

void Input::spool(const std::string& path) {
  std::FILE* const file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (file == nullptr) throw Error("cannot open it: {}", os::explain());
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> closer(
      file == stdin ? nullptr : file, [](std::FILE* own) { return std::fclose(own); });
  auto contents = std::make_unique<ScratchFile>();
  std::vector<char> buffer(1 << 20);
  while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file)) {
    contents->append({buffer.data(), count});
  }
  if (std::ferror(file) != 0) {
    throw Error("cannot read past byte {}: {}", contents->size(), os::explain());
  }
  replace_with(std::move(contents));
}

void Input::replace_with(std::unique_ptr<ScratchFile> contents) {
  spooled_ = std::move(contents);
  size_ = spooled_->size();
  bytes_read_ = 0;
}

void Input::unpack() {
  const auto compression = compression_of(Cursor(*this, 0, 6).peek(6));
  if (!compression) return;
  Cursor cursor(*this);
  Unpacked unpacked = unpack_all(*compression, [&] {
    const std::string_view piece = cursor.peek(1);
    cursor.skip(piece.size());
    return piece;
  });
  cut_short_ = unpacked.cut_short;
  replace_with(std::move(unpacked.contents));
}

void Input::convert_utf16() {
  using namespace std::string_view_literals;
  Cursor cursor(*this, 0, 256);
  const std::string_view head = cursor.peek(256);
  const bool big_endian = head.starts_with("\xfe\xff");
  // Binary data can start with these two bytes as well, but text has ASCII and no NUL.
  if ((!big_endian && !head.starts_with("\xff\xfe")) || head.find('\0') == head.npos ||
      head.find("\0\0\0"sv) != head.npos) {
    return;
  }
  auto converted = std::make_unique<ScratchFile>();
  cursor.skip(2);
  for (std::string_view bytes; (bytes = cursor.peek(1 << 20)).size() >= 2;) {
    std::u16string units(bytes.size() / 2, 0);
    for (std::size_t index = 0; index < units.size(); ++index) {
      units[index] = static_cast<char16_t>(
          static_cast<unsigned char>(bytes[2 * index + (big_endian ? 0 : 1)]) << 8 |
          static_cast<unsigned char>(bytes[2 * index + (big_endian ? 1 : 0)]));
    }
    // The first half of a pair waits for the second.
    if (units.size() > 1 && (units.back() & 0xfc00) == 0xd800) units.pop_back();
    try {
      converted->append(utf8::utf16to8(units));
    } catch (const utf8::exception&) {
      throw Error("it is damaged UTF-16 text, after byte {}", cursor.offset());
    }
    cursor.skip(2 * units.size());
  }
  replace_with(std::move(converted));
}

std::size_t Input::read_at(std::uint64_t offset, std::span<char> buffer) {
  if (offset >= size_) return 0;
  buffer = buffer.first(std::min<std::uint64_t>(buffer.size(), size_ - offset));
  const std::size_t count =
      spooled_ ? spooled_->read_at(offset, buffer) : ticktrail::read_at(file_, offset, buffer);
  if (count < buffer.size()) {
    throw Error("cannot read past byte {} of {}; it may have changed while it was read",
                offset + count, size_);
  }
  bytes_read_ += count;
  return count;
}

void Cursor::refill(std::size_t count) {
  if (next_read_ >= input_->size()) return;
  const std::size_t kept = window_.size();
  // A length read from a damaged file must not decide how much is allocated.
  const std::size_t size =
      std::min<std::uint64_t>(std::max(count, buffer_size_), kept + input_->size() - next_read_);
  if (kept > 0) std::memmove(buffer_.data(), window_.data(), kept);
  if (buffer_.size() < size) buffer_.resize(size);
  const std::size_t added = input_->read_at(next_read_, std::span(buffer_).subspan(kept));
  next_read_ += added;
  window_ = {buffer_.data(), kept + added};
}

}  // namespace ticktrail
