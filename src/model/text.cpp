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
UrlCredentials split_url(std::string_view url) {
  UrlCredentials parts{.written = std::string(url)};
  // git@ is the fixed user of ssh remotes, and they do not work without it.
  if (const auto at = end_of_login(url); at != std::string_view::npos && url.substr(0, at) != "git") {
    parts.login = url.substr(0, at);
    url.remove_prefix(at + 1);
  }
  auto& clean = parts.clean = url;
  if (const auto start = clean.find('?'); start != std::string_view::npos) {
    const auto query = clean.substr(start + 1, clean.find('#', start) - start - 1);
    if (!includes(Strings{"raw=true", "raw=1", "download=true", "download=1", "dl=1"}, query)) {
      parts.query = query;
      clean.erase(start, query.size() + 1);
    }
  }
  // conda and Cloudsmith put a token first in the path.
  if (const auto path = clean.find('/'); path != std::string_view::npos && clean.compare(path, 3, "/t/") == 0) {
    const auto token = path + 3;
    clean.replace(token, clean.find('/', token) - token, hidden_secret);
  }
  if (constexpr std::string_view host = "dl.cloudsmith.io/"; clean.starts_with(host) &&
                                                             !clean.starts_with(fmt::format("{}public/", host)) &&
                                                             !clean.starts_with(fmt::format("{}basic/", host))) {
    clean.replace(host.size(), clean.find('/', host.size()) - host.size(), hidden_secret);
  }
  return parts;
}

std::string without_url_credentials(std::string_view text, std::vector<UrlCredentials>& found) {
  std::string clean;
  while (const auto around = split_once(text, "://")) {
    auto url = around->second.substr(0, around->second.find_first_of(value_ends));
    // The next URL of a list starts after a comma or the like. One inside the query goes with the query.
    const auto query = url.find('?');
    url = url.substr(0, url.find("://") < query ? url.find("://") : url.find("://", url.find('#', query)));
    auto parts = split_url(url);
    clean.append(around->first).append("://").append(parts.clean);
    if (!parts.login.empty() || !parts.query.empty()) {
      found.push_back(std::move(parts));
    }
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
  // Python and JSON print a command as a list: '--token', 'x'.
  if (const auto next = rest.find_first_not_of(' ', sign + 1);
      name.starts_with("--") && is_quoted && rest[sign] == ',') {
    return next == std::string_view::npos || rest.substr(next + 1).starts_with("--") ? 0 : next;
  }
  const bool is_operator =
      rest.substr(sign).starts_with("==") || rest.substr(sign).starts_with("::") || rest.substr(sign).starts_with(":?");
  // Compilers and parsers say "unexpected token: x".
  const bool is_prose = to_lower(name) == "token" && rest[sign] == ':' && !is_quoted;
  if ((rest[sign] == '=' || rest[sign] == ':') && !is_operator && !is_prose) {
    const bool may_be_spaced = sign > 0 || rest[sign] == ':';
    return may_be_spaced ? std::min(rest.find_first_not_of(' ', sign + 1), rest.size()) : 1;
  }
  return name.starts_with("--") && rest.front() == ' ' && rest[sign] != '-' ? rest.find_first_not_of(' ') : 0;
}

// Moves a secret's separator to `clean`, and its value out of `rest`.
void hide_value(std::string_view name, std::string_view& rest, std::string& clean, Strings& found) {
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
  const bool is_header = to_lower(name).ends_with("authorization") || to_lower(name).ends_with("cookie");
  // In '--password=a b', the quote that opened the word closes the value.
  const auto lead = std::string_view(clean).substr(0, clean.size() - quote.size() - separator - name.size());
  const bool is_in_quotes = separator == 1 && (lead.ends_with('\'') || lead.ends_with('"'));
  const auto ends = is_header || is_in_quotes ? "\"'\r\n" : value_ends;
  const auto value = rest.substr(0, rest.find_first_of(quote.empty() ? ends : quote));
  clean += value.empty() ? "" : hidden_secret;
  found.emplace_back(value);
  rest.remove_prefix(value.size());
}

// Some programs take a secret with no name that says so: `curl -u NAME:X`, `docker login -p X`, `wandb login X`.
std::size_t nameless_secret_length(std::string_view before, std::string_view text) {
  const auto is_option_letter = [](char c) { return c == 'u' || c == 'p' || c == 'r' || c == 'n'; };
  if (const auto last = before.find_last_not_of(" ',");
      last == std::string_view::npos || !is_option_letter(before[last])) {
    return 0;
  }
  const auto line = before.substr(before.find_last_of('\n') + 1);
  const auto value = text.substr(0, text.find_first_of(value_ends));
  const auto follows_option = [&](std::string_view option) {
    return line.ends_with(fmt::format(" {} ", option)) || line.ends_with(fmt::format("'{}', '", option));
  };
  const bool is_login =
      (follows_option("-u") || follows_option("--user")) && contains(line, "curl") && contains(value, ":");
  const bool is_password =
      follows_option("-p") && (contains(line, "login") || contains(line, "sshpass") || contains(line, "mysql"));
  return is_login || is_password || (line.ends_with("wandb login ") && !value.starts_with('-')) ? value.size() : 0;
}

std::string without_secret_values(std::string_view text, Strings& found) {
  constexpr std::size_t looked_back = 200;
  std::string clean;
  while (!text.empty()) {
    const auto word = leading_name(text);
    if (word.empty()) {
      clean += text.front();
      text.remove_prefix(1);
    } else if (const auto length = nameless_secret_length(
                   std::string_view(clean).substr(clean.size() - std::min(clean.size(), looked_back)), text);
               length > 0) {
      clean += hidden_secret;
      text.remove_prefix(length);
    } else if (is_token(word) || (clean.ends_with("Bearer ") && word != "token")) {
      clean += hidden_secret;
      text.remove_prefix(std::min(text.find_first_of(" \t\r\n\"'<>@,;)"), text.size()));
    } else {
      clean += word;
      text.remove_prefix(word.size());
      if (is_secret_name(word)) {
        hide_value(word, text, clean, found);
      }
    }
  }
  return clean;
}

}  // namespace

bool is_secret_name(std::string_view name) {
  static constexpr auto endings = std::to_array<std::string_view>(
      {"token",      "secret",      "password",      "passwd",      "passphrase",
       "credential", "credentials", "apikey",        "accesskey",   "secretkey",
       "privatekey", "-key",        "authorization", "-auth",       "-pass",
       "-pat",       "-pwd",        "jwt",           "creds",       "sshpass",
       "cookie",     "-dsn",        "webhook",       "webhook-url", "connection-string"});
  auto folded = to_lower(name);
  std::ranges::replace(folded, '_', '-');
  if (folded.ends_with("cache-key")) {
    return false;
  }
  if (std::ranges::any_of(endings, [&](auto ending) { return folded.ends_with(ending); })) {
    return true;
  }
  // SECRET_KEY_BASE and API_KEY_2 are secrets. TOKEN_FILE and pad_token_id are not.
  const auto parts = split_any(folded, "-");
  static constexpr auto about = std::to_array<std::string_view>(
      {"file", "path", "dir", "id", "ids", "url", "name", "type", "size", "len", "length", "limit", "count", "stdin"});
  const bool is_variable = std::ranges::none_of(name, is_lower);
  const auto is_telling = [&](std::string_view part) {
    return part == "secret" || part == "password" || (is_variable && part == "token");
  };
  return parts.size() > 1 && !includes(about, parts.back()) &&
         (std::ranges::any_of(parts, is_telling) || contains(folded, "api-key") || contains(folded, "access-key"));
}

std::string without_credentials(std::string_view text) {
  std::vector<UrlCredentials> urls;
  Strings values;
  return without_secret_values(without_url_credentials(text, urls), values);
}

std::vector<UrlCredentials> url_credentials_in(std::string_view text) {
  std::vector<UrlCredentials> urls;
  without_url_credentials(text, urls);
  return urls;
}

Strings secret_values_in(std::string_view text) {
  Strings values;
  without_secret_values(text, values);
  for (const auto& url : url_credentials_in(text)) {
    values.push_back(url.login.substr(url.login.find(':') + 1));
  }
  std::erase(values, "");
  return values;
}

}  // namespace rocmcheck
