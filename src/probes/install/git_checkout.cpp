#include "probes/install/git_checkout.hpp"

#include "formats/install/ini.hpp"
#include "model/text.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

std::string first_line(const Host& host, const std::string& path) {
  const auto text = host.read(path).value_or("");
  return std::string(trim(std::string_view(text).substr(0, text.find('\n'))));
}

std::string commit_of(const Host& host, const std::string& shared, const std::string& reference) {
  const auto packed = host.read(join_path(shared, "packed-refs")).value_or("");
  auto commit = first_line(host, join_path(shared, reference));
  for (const auto line : split_lines(packed)) {
    if (const auto entry = split_once(line, " "); commit.empty() && entry && entry->second == reference) {
      commit = entry->first;
    }
  }
  return commit;
}

}  // namespace

bool is_commit_id(std::string_view revision) {
  constexpr std::size_t shortest = 7;
  return revision.size() >= shortest && revision.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

GitCheckout read_git_checkout(const Host& host, const std::string& folder) {
  // In a submodule or a second work tree, .git is a file that names the real folder.
  auto own = join_path(folder, ".git");
  const auto pointer = first_line(host, own);
  if (const auto named = split_once(pointer, "gitdir: ")) {
    own = join_path(folder, named->second);
  }
  const auto common = first_line(host, join_path(own, "commondir"));
  const auto shared = common.empty() ? own : join_path(own, common);

  GitCheckout checkout;
  auto head = first_line(host, join_path(own, "HEAD"));
  if (const auto branch = split_once(head, "ref: refs/heads/")) {
    checkout.branch = branch->second;
    head = commit_of(host, shared, "refs/heads/" + *checkout.branch);
  }
  if (is_commit_id(head)) {
    checkout.commit = head;
  }
  for (const auto& entry : parse_ini(host.read(join_path(shared, "config")).value_or(""))) {
    if (entry.section == "remote \"origin\"" && entry.key == "url") {
      checkout.remote = without_credentials(entry.value);
    }
  }
  return checkout;
}

}  // namespace rocmcheck
