#pragma once

#include <tl/expected.hpp>

#include <string>
#include <utility>

namespace rocmcheck {

// Why something could not be done, as one line that a user can act on.
struct Error {
  std::string message;
};

template <class T>
using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> fail(std::string message) {
  return tl::unexpected<Error>(Error{std::move(message)});
}

// Passes on the error of another result, of any type that has a message.
template <class T, class E>
tl::unexpected<Error> fail(const tl::expected<T, E>& failed) {
  return fail(failed.error().message);
}

}  // namespace rocmcheck
