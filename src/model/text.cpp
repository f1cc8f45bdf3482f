#include "model/text.hpp"

#include "util/strings.hpp"

namespace rocmcheck {
namespace {

// `url` starts after "://".
std::string clean_url(std::string_view url) {
  const auto authority = url.substr(0, url.find('/'));
  const auto at = authority.rfind('@');
  // git@ is the fixed user of ssh remotes, and they do not work without it.
  if (at != std::string_view::npos && authority.substr(0, at) != "git") {
    url.remove_prefix(at + 1);
  }
  const auto query = url.find('?');
  if (query == std::string_view::npos) {
    return std::string(url);
  }
  const auto fragment = std::min(url.find('#', query), url.size());
  return std::string(url.substr(0, query)).append(url.substr(fragment));
}

}  // namespace

std::string without_credentials(std::string_view text) {
  std::string clean;
  while (const auto around = split_once(text, "://")) {
    const auto url = around->second.substr(0, around->second.find_first_of(" \t\r\n\"'<>"));
    clean.append(around->first).append("://").append(clean_url(url));
    text = around->second.substr(url.size());
  }
  return clean.append(text);
}

}  // namespace rocmcheck
