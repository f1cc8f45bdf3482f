#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "formats/python/syntax.hpp"
#include "util/strings.hpp"

namespace rocmcheck::python {

enum class Type : std::uint8_t {
  unknown,  // `text` is what it starts with, if it is known to be a string.
  none,
  integer,  // Booleans too.
  string,   // Paths too.
  list,     // Tuples, sets and parsed versions too.
  dictionary,
  record,    // What a recorded call returned: `text` is the function's name, and the items are its arguments.
  function,  // Defined by the script.
  symbol,    // Something imported or built in: `text` is its dotted name.
};

struct Items;

// What is known of a Python value without running anything.
struct Object {
  Type type = Type::unknown;
  std::string text;
  std::int64_t number = 0;
  Items* items = nullptr;  // Shared, as in Python, and owned by the Heap.
  const Node* definition = nullptr;
  int line = 0;      // Where a string was written.
  bool sure = true;  // As an item: whether it is surely in its list or dictionary.

  bool is(Type wanted) const { return type == wanted; }
  bool is_known() const { return type != Type::unknown && type != Type::symbol; }
};

struct Items {
  std::vector<Object> values;
  Strings keys;       // For a dictionary or record, one for each value.
  bool open = false;  // There may be more than these.

  Object* find(std::string_view key);
  bool is_exact() const;
};

// True, false or not known.
using Truth = std::optional<bool>;

Object make_none();
Object make_integer(std::int64_t number);
Object make_string(std::string text, int line = 0);
Object make_symbol(std::string name);
Object make_truth(Truth truth);

Truth truth_of(const Object& object);
Truth are_equal(const Object& left, const Object& right);
// Negative, zero or positive.
std::optional<int> compare(const Object& left, const Object& right);
Truth holds(const Object& container, const Object& item);
// What str() gives.
Object as_string(const Object& object);
Object concatenate(const Object& left, const Object& right);

// Owns the lists and dictionaries, and counts work so that a script cannot run or grow without end.
class Heap {
 public:
  Object list(std::vector<Object> values = {}, bool open = false);
  Object list_of(const Strings& texts);
  Object dictionary();
  Object copy(const Object& container);
  // A value that is one of the two.
  Object either(const Object& first, const Object& second);
  // Adds the items of `source`, or marks the list open if they are not known.
  void extend(Items& list, const Object& source, bool sure);
  void store(Items& dictionary, const std::string& key, Object value, bool sure);
  void update(Items& dictionary, const Object& source, bool sure);

  void spend(std::size_t work) { spent_ += work; }
  bool is_exhausted() const;

 private:
  Object either_list(const Items& first, const Items& second);

  std::deque<Items> containers_;
  std::size_t spent_ = 0;
};

}  // namespace rocmcheck::python
