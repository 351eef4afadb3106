#include "read/text/plain_text.h"

#include "read/text/scan.h"

namespace ticktrail {

std::string_view plain_text(std::string_view line, std::string& storage) {
  if (line.find('\x1b') == kNowhere && line.find('\xa0') == kNowhere) return line;
  static constexpr Characters kParameters("0123456789;?");
  storage.clear();
  while (!line.empty()) {
    if (take(line, "\x1b[")) {
      take_while(line, kParameters);
      if (!line.empty()) line.remove_prefix(1);  // The letter that names the command.
    } else if (take(line, "\xc2\xa0")) {
      storage += ' ';
    } else {
      storage += line.front();
      line.remove_prefix(1);
    }
  }
  return storage;
}

}  // namespace ticktrail
