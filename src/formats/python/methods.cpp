#include "formats/python/library.hpp"
#include "formats/source/characters.hpp"

namespace rocmcheck::python {

namespace {

Object split_string(const Object& string, const Arguments& arguments, Heap& heap) {
  const auto separator = arguments.at(0, make_none());
  Items keywords = arguments.keywords;
  const auto* named_limit = keywords.find("maxsplit");
  const auto limit = arguments.at(1, named_limit != nullptr ? *named_limit : make_integer(-1));
  const bool at_spaces = separator.is(Type::none) && limit.number < 0;
  if (!limit.is(Type::integer) || keywords.open || keywords.keys.size() > (named_limit != nullptr ? 1 : 0) ||
      !(at_spaces || (separator.is(Type::string) && !separator.text.empty()))) {
    return {};
  }
  auto parts = at_spaces ? split_any(string.text) : std::vector<std::string_view>{string.text};
  while (!at_spaces && std::ssize(parts) - 1 != limit.number) {
    const auto cut = split_once(parts.back(), separator.text);
    if (!cut) {
      break;
    }
    parts.back() = cut->first;
    parts.push_back(cut->second);
  }
  std::vector<Object> pieces;
  pieces.reserve(parts.size());
  for (const auto part : parts) {
    pieces.push_back(make_string(std::string(part), string.line));
  }
  return heap.list(std::move(pieces));
}

Object join_strings(const Object& separator, const Object& list) {
  if (!list.is(Type::list) || !list.items->is_exact()) {
    return {};
  }
  Object joined = make_string("");
  for (const auto& value : list.items->values) {
    joined = concatenate(&value == list.items->values.data() ? joined : concatenate(joined, separator), value);
  }
  return joined;
}

Object test_affix(const std::string& text, std::string_view test, const Object& affixes) {
  for (const auto& affix : affixes.is(Type::list) ? affixes.items->values : std::vector{affixes}) {
    if (!affix.is(Type::string)) {
      return {};
    }
    if (test == "startswith" ? text.starts_with(affix.text) : text.ends_with(affix.text)) {
      return make_truth(true);
    }
  }
  return make_truth(false);
}

void doubt_all(Items& items) {
  items.open = true;
  for (auto& value : items.values) {
    value.sure = false;
  }
}

void remove_item(Items& list, const Object& item, bool sure) {
  for (auto value = list.values.begin(); value != list.values.end(); ++value) {
    const auto equal = are_equal(*value, item);
    if (equal == true && sure) {
      list.values.erase(value);
      return;
    }
    value->sure = value->sure && equal == false;
  }
}

Object call_list_method(Items& list, std::string_view name, const Arguments& arguments, Heap& heap) {
  if (is_one_of(name, {"append", "add", "insert"})) {
    list.values.push_back(arguments.at(name == "insert" ? 1 : 0));
    list.values.back().sure = arguments.sure;
  } else if (name == "extend" || name == "update") {
    heap.extend(list, arguments.at(0), arguments.sure);
  } else if (name == "remove" || name == "discard") {
    remove_item(list, arguments.at(0), arguments.sure);
  } else if (!is_one_of(name, {"sort", "index", "count"})) {
    doubt_all(list);
  }
  return {};
}

Object entries_of(const Items& dictionary, std::string_view name, Heap& heap) {
  Object list = heap.list({}, dictionary.open);
  for (std::size_t i = 0; i < dictionary.values.size(); ++i) {
    const auto key = make_string(dictionary.keys[i]);
    const auto& value = dictionary.values[i];
    if (name == "items") {
      list.items->values.push_back(heap.list({key, value}));
    } else {
      list.items->values.push_back(name == "keys" ? key : value);
    }
    list.items->values.back().sure = value.sure;
  }
  return list;
}

Object call_dictionary_method(const Object& dictionary, std::string_view name, const Arguments& arguments, Heap& heap) {
  const auto key = arguments.at(0);
  const auto fallback = arguments.at(1, make_none());
  if (name == "setdefault" && holds(dictionary, key) == false) {
    heap.store(*dictionary.items, key.text, fallback, arguments.sure);
  }
  if (name == "get" || name == "setdefault") {
    const auto present = holds(dictionary, key);
    if (!present) {
      return heap.either(item_of(dictionary, key), fallback);
    }
    return *present ? item_of(dictionary, key) : fallback;
  }
  if (is_one_of(name, {"items", "keys", "values"})) {
    return entries_of(*dictionary.items, name, heap);
  }
  if (name == "update" && arguments.keywords.keys.empty()) {
    heap.update(*dictionary.items, key, arguments.sure);
  } else {
    doubt_all(*dictionary.items);
  }
  return {};
}

}  // namespace

Object fill_format(const Object& format, std::string_view marker, const std::vector<Object>& values) {
  Object filled = make_string("", format.line);
  std::string_view rest = format.text;
  for (std::size_t next = 0;; ++next) {
    const auto text = rest.substr(0, rest.find(marker.front()));
    filled = concatenate(filled, make_string(std::string(text)));
    rest.remove_prefix(text.size());
    if (rest.empty()) {
      return filled;
    }
    if (!rest.starts_with(marker) || next == values.size()) {
      return concatenate(filled, {});
    }
    filled = concatenate(filled, values[next]);
    rest.remove_prefix(marker.size());
  }
}

std::optional<Object> call_string_method(const Object& string, std::string_view name, const Arguments& arguments,
                                         Heap& heap) {
  const auto first = arguments.at(0);
  if (name == "split") {
    return split_string(string, arguments, heap);
  }
  if (name == "join") {
    return join_strings(string, first);
  }
  if (name == "format") {
    return fill_format(string, "{}", arguments.positional);
  }
  if (name == "startswith" || name == "endswith") {
    return test_affix(string.text, name, first);
  }
  if (name == "lower" || name == "upper") {
    return make_string(name == "lower" ? to_lower(string.text) : to_upper(string.text), string.line);
  }
  if (name == "replace" && arguments.are_strings() && arguments.positional.size() == 2 && !first.text.empty()) {
    return concatenate(make_string("", string.line),
                       make_string(replace_all(string.text, first.text, arguments.at(1).text)));
  }
  return std::nullopt;
}

Object call_container_method(const Object& container, std::string_view name, const Arguments& arguments, Heap& heap) {
  if (name == "copy") {
    return heap.copy(container);
  }
  return container.is(Type::list) ? call_list_method(*container.items, name, arguments, heap)
                                  : call_dictionary_method(container, name, arguments, heap);
}

}  // namespace rocmcheck::python
