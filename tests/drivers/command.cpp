#include "command.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

namespace coset::test {
namespace {

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + '\'';
}

}  // namespace

Outcome run_coset(const ScratchFolder& folder, const std::vector<std::string>& arguments, const std::string& setup,
                  const std::function<void(int process)>& meanwhile) {
  const ScratchFolder streams;
  std::string line = "exec >" + shell_word(streams / "out") + " 2>" + shell_word(streams / "err") +
                     "; export COSET_MEMORY_BUDGET=1G; cd " + shell_word(folder.path()) +
                     "; launcher() { exec \"$@\"; }; " + setup + "; launcher " + shell_word(COSET_COMMAND);
  for (const std::string& argument : arguments) line += ' ' + shell_word(argument);
  const pid_t process = ::fork();
  if (process < 0) throw std::runtime_error("cannot start a shell");
  if (process == 0) {
    ::execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
    ::_exit(127);
  }
  if (meanwhile) meanwhile(process);
  int status = 0;
  rusage usage = {};
  ::wait4(process, &status, 0, &usage);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), streams.read("out"), streams.read("err"),
          static_cast<std::uint64_t>(usage.ru_maxrss) * 1024};
}

bool appears(const std::filesystem::path& file) {
  for (int tries = 0; tries < 6000 && !std::filesystem::exists(file); ++tries) ::usleep(10'000);
  return std::filesystem::exists(file);
}

std::filesystem::path example_file(const std::filesystem::path& relative) { return COSET_EXAMPLES / relative; }

}  // namespace coset::test
