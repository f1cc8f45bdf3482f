#include "model/text.hpp"

#include <array>

#include "util/strings.hpp"

namespace rocmcheck {
namespace {

constexpr std::string_view value_ends = " \t\r\n\"'<>";

// Where the user and password end. People paste passwords with a bare '/', so a port that is no number tells too.
std::size_t end_of_login(std::string_view url) {
  const auto authority = url.substr(0, url.find('/'));
  if (url.find("://") < authority.size()) {
    return std::string_view::npos;
  }
  if (contains(authority, "@")) {
    return authority.rfind('@');
  }
  const auto port = split_once(authority, ":");
  const bool is_password = port && !authority.starts_with('[') && !parse_unsigned(port->second);
  return is_password ? url.find('@') : std::string_view::npos;
}

// `url` starts after "://".
std::string clean_url(std::string_view url) {
  // git@ is the fixed user of ssh remotes, and they do not work without it.
  if (const auto at = end_of_login(url); at != std::string_view::npos && url.substr(0, at) != "git") {
    url.remove_prefix(at + 1);
  }
  std::string clean(url);
  if (const auto query = clean.find('?'); query != std::string_view::npos) {
    clean.erase(query, clean.find('#', query) - query);
  }
  // conda puts a channel's token first in the path.
  if (const auto path = clean.find('/'); path != std::string_view::npos && clean.compare(path, 3, "/t/") == 0) {
    const auto token = path + 3;
    clean.replace(token, clean.find('/', token) - token, hidden_secret);
  }
  return clean;
}

std::string without_url_credentials(std::string_view text) {
  std::string clean;
  while (const auto around = split_once(text, "://")) {
    auto url = around->second.substr(0, around->second.find_first_of(value_ends));
    // The next URL of a list starts after a comma or the like. One inside the query goes with the query.
    const auto query = url.find('?');
    url = url.substr(0, url.find("://") < query ? url.find("://") : url.find("://", url.find('#', query)));
    clean.append(around->first).append("://").append(clean_url(url));
    text = around->second.substr(url.size());
  }
  return clean.append(text);
}

bool is_name_character(char c) {
  return is_word_character(c) || c == '-';
}

std::string_view leading_name(std::string_view text) {
  return text.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(text, is_name_character) - text.begin()));
}

bool is_token(std::string_view word) {
  static constexpr std::array prefixes{"ghp_", "gho_", "ghu_", "ghs_",  "ghr_",  "github_pat_", "glpat-", "glcbt-",
                                       "hf_",  "sk-",  "AKIA", "ASIA",  "AIza",  "pypi-Ag",     "npm_",   "dckr_pat_",
                                       "eyJ",  "AKCp", "dapi", "xoxb-", "xoxp-", "nvapi-"};
  constexpr std::size_t shortest = 20;
  if (word.size() < shortest || std::ranges::none_of(prefixes, [&](auto start) { return word.starts_with(start); })) {
    return false;
  }
  // hf_hub_download_to_cache is a name, with no long run between its separators.
  constexpr std::size_t shortest_run = 12;
  return std::ranges::any_of(split_any(word, "_-"), [](auto run) { return run.size() >= shortest_run; });
}

// The length of what stands between a secret's name and its value, or 0 if no value follows.
std::size_t separator_length(std::string_view name, std::string_view rest) {
  const auto sign = rest.find_first_not_of("\"' ");
  if (sign == std::string_view::npos) {
    return 0;
  }
  const bool is_quoted = rest.front() == '"' || rest.front() == '\'';
  const bool is_operator = rest.substr(sign).starts_with("==") || rest.substr(sign).starts_with("::");
  // Compilers and parsers say "unexpected token: x".
  const bool is_prose = to_lower(name) == "token" && rest[sign] == ':' && !is_quoted;
  if ((rest[sign] == '=' || rest[sign] == ':') && !is_operator && !is_prose) {
    const bool may_be_spaced = sign > 0 || rest[sign] == ':';
    return may_be_spaced ? std::min(rest.find_first_not_of(' ', sign + 1), rest.size()) : 1;
  }
  return name.starts_with("--") && rest.front() == ' ' && rest[sign] != '-' ? rest.find_first_not_of(' ') : 0;
}

// Moves a secret's separator to `clean`, and its value out of `rest`.
void hide_value(std::string_view name, std::string_view& rest, std::string& clean) {
  const auto separator = separator_length(name, rest);
  if (separator == 0) {
    return;
  }
  clean += rest.substr(0, separator);
  rest.remove_prefix(separator);
  const auto quote = rest.substr(0, rest.starts_with('"') || rest.starts_with('\'') ? 1 : 0);
  clean += quote;
  rest.remove_prefix(quote.size());
  // A header's value is a scheme and then the secret.
  const auto ends = to_lower(name).ends_with("authorization") ? "\"'\r\n" : value_ends;
  const auto value = rest.substr(0, rest.find_first_of(quote.empty() ? ends : quote));
  clean += value.empty() ? "" : hidden_secret;
  rest.remove_prefix(value.size());
}

std::string without_secret_values(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    const auto word = leading_name(text);
    if (word.empty()) {
      clean += text.front();
      text.remove_prefix(1);
    } else if (is_token(word) || (clean.ends_with("Bearer ") && word != "token")) {
      clean += hidden_secret;
      text.remove_prefix(std::min(text.find_first_of(" \t\r\n\"'<>@,;)"), text.size()));
    } else {
      clean += word;
      text.remove_prefix(word.size());
      if (is_secret_name(word)) {
        hide_value(word, text, clean);
      }
    }
  }
  return clean;
}

}  // namespace

bool is_secret_name(std::string_view name) {
  static constexpr std::array endings{"token",      "secret",      "password", "passwd", "passphrase",
                                      "credential", "credentials", "apikey",   "-key",   "authorization",
                                      "-auth",      "-pass",       "-pat",     "-pwd"};
  auto folded = to_lower(name);
  std::ranges::replace(folded, '_', '-');
  return std::ranges::any_of(endings, [&](auto ending) { return folded.ends_with(ending); });
}

std::string without_credentials(std::string_view text) {
  return without_secret_values(without_url_credentials(text));
}

}  // namespace rocmcheck
