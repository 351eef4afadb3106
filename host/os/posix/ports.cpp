#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>
#ifdef __APPLE__
#include <termios.h>
#else
#include <asm/termbits.h>
#endif

#include <fstream>

#include "os/system.h"

namespace ticktrail::os {
namespace {

namespace fs = std::filesystem;

/// `process` is a folder of /proc. The process may end at any moment, or belong to another user.
bool reads(const fs::path& process, const fs::path& device) {
  std::error_code error;
  for (fs::directory_iterator file(process / "fd", error); file != fs::directory_iterator();
       file.increment(error)) {
    // The link's permissions tell how the file was opened.
    if (fs::read_symlink(*file, error) == device &&
        (file->symlink_status(error).permissions() & fs::perms::owner_read) != fs::perms::none) {
      return true;
    }
  }
  return false;
}

}  // namespace

// TIOCEXCL stops every program but root's; the lock stops those that ask for it, root's too.
bool claim_serial_port(Handle port) {
  if (flock(port, LOCK_EX | LOCK_NB) != 0) return false;
  ioctl(port, TIOCEXCL);
  return true;
}

// A pseudo-terminal would stay exclusive for as long as its other end is open.
void release_serial_port(Handle port) { ioctl(port, TIOCNXCL); }

std::vector<std::string> other_readers_of(const fs::path& port) {
  std::error_code error;
  const fs::path device = fs::canonical(port, error);
  std::vector<std::string> readers;
  if (error) return readers;
  for (fs::directory_iterator process("/proc", error); process != fs::directory_iterator();
       process.increment(error)) {
    const long id = std::strtol(process->path().filename().c_str(), nullptr, 10);
    if (id == 0 || id == getpid() || !reads(*process, device)) continue;
    std::string name;
    std::getline(std::ifstream(process->path() / "comm"), name);
    readers.push_back(fmt::format("{} (process {})", name, id));
  }
  return readers;
}

// Opening the port has raised DTR. The rates of POSIX itself end at 38400.
bool set_up_serial_port(Handle port, unsigned baud) {
#ifdef __APPLE__
  // IOKit's IOSSIOSPEED, whose header only Apple's own SDK has.
  const speed_t speed = baud;
  return ioctl(port, _IOW('T', 2, speed_t), &speed) == 0;
#else
  termios2 settings{};
  if (ioctl(port, TCGETS2, &settings) != 0) return false;
  settings.c_cflag = (settings.c_cflag & ~(CBAUD | CIBAUD)) | BOTHER;
  settings.c_ospeed = baud;
  if (ioctl(port, TCSETS2, &settings) != 0 || ioctl(port, TCGETS2, &settings) != 0) return false;
  // A driver takes the nearest rate that it has.
  return settings.c_ospeed > baud * 0.95 && settings.c_ospeed < baud * 1.05;
#endif
}

void keep_connection_alive(std::uintptr_t socket) {
  const auto set = [&](int level, int option, int value) {
    setsockopt(static_cast<int>(socket), level, option, &value, sizeof value);
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
#ifdef __APPLE__
  set(IPPROTO_TCP, TCP_KEEPALIVE, 2);
#else
  set(IPPROTO_TCP, TCP_KEEPIDLE, 2);
#endif
  set(IPPROTO_TCP, TCP_KEEPINTVL, 2);
  set(IPPROTO_TCP, TCP_KEEPCNT, 120);
}

void keep_port_exclusive(std::uintptr_t socket) {
  const int yes = 1;
  setsockopt(static_cast<int>(socket), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

}  // namespace ticktrail::os
