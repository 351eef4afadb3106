#include "symbols/place.h"

#include "model/vocabulary.h"
#include "symbols/thumb_epilogue.h"

namespace ticktrail {
namespace {

// From the lowest bit: 1 if there is a rule, 1 if its base is the frame pointer; then in units of
// four bytes 14 of size, 8 of return address and 8 of frame pointer.
std::uint32_t pack_rule(const std::optional<FrameRule>& rule) {
  if (!rule || (rule->size | rule->return_address | rule->frame_pointer) % 4 != 0 ||
      rule->size >> 16 != 0 || (rule->return_address | rule->frame_pointer) >> 10 != 0) {
    return 0;
  }
  return static_cast<std::uint32_t>((rule->base == FrameRule::Base::kFramePointer ? 3 : 1) |
                                    rule->size | rule->return_address << 14 |
                                    rule->frame_pointer << 22);
}

}  // namespace

std::optional<FrameRule> unpack_rule(std::uint32_t signature) {
  if (signature % 2 == 0) return std::nullopt;
  return FrameRule{
      (signature & 2) != 0 ? FrameRule::Base::kFramePointer : FrameRule::Base::kStackPointer,
      signature & 0xFFFC, signature >> 14 & 0x3FC, signature >> 22 & 0x3FC};
}

SiteText describe_place(const ElfFile& elf, const Firmware& firmware, const DebugInfo& debug_info,
                        std::uint32_t address) {
  std::string name = firmware.function_around(address);
  if (name.empty()) return {.text = std::string(kUnknownName)};
  const ThumbEpilogue epilogue(elf, address);
  const auto rule = epilogue.returns ? epilogue.rule : debug_info.frame_rule(address);
  SourceLine source = debug_info.source_line(address);
  return {std::move(source.file), std::move(name), "", source.line, pack_rule(rule)};
}

}  // namespace ticktrail
