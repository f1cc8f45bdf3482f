#include <algorithm>

#include "formats/python/object.hpp"

namespace rocmcheck::python {

namespace {

bool are_identical(const Object& left, const Object& right) {
  return left.type == right.type && left.text == right.text && left.number == right.number &&
         left.items == right.items && left.definition == right.definition;
}

const Object* find_identical(const Items& items, const Object& wanted) {
  const auto found = std::find_if(items.values.begin(), items.values.end(),
                                  [&](const Object& value) { return are_identical(value, wanted); });
  return found == items.values.end() ? nullptr : &*found;
}

}  // namespace

bool Heap::is_exhausted() const {
  constexpr std::size_t most_work = 1'000'000;
  return spent_ > most_work;
}

Object Heap::list(std::vector<Object> values, bool open) {
  spend(values.size() + 1);
  for (auto& value : values) {
    value.sure = true;
  }
  Object object;
  object.type = Type::list;
  object.items = &containers_.emplace_back(Items{std::move(values), {}, open});
  return object;
}

Object Heap::list_of(const Strings& texts) {
  Object object = list();
  spend(texts.size());
  for (const auto& text : texts) {
    object.items->values.push_back(make_string(text));
  }
  return object;
}

Object Heap::dictionary() {
  Object object = list();
  object.type = Type::dictionary;
  return object;
}

Object Heap::copy(const Object& container) {
  Object object = container;
  if (container.items != nullptr) {
    spend(container.items->values.size());
    object.items = &containers_.emplace_back(*container.items);
  }
  return object;
}

Object Heap::either(const Object& first, const Object& second) {
  if (are_identical(first, second)) {
    return first;
  }
  if (first.is(Type::list) || second.is(Type::list)) {
    const Items anything{{}, {}, true};
    return either_list(first.is(Type::list) ? *first.items : anything,
                       second.is(Type::list) ? *second.items : anything);
  }
  return {};
}

Object Heap::either_list(const Items& first, const Items& second) {
  constexpr std::size_t comparisons_per_step = 16;
  spend(first.values.size() * second.values.size() / comparisons_per_step);
  Object merged = list({}, first.open || second.open || is_exhausted());
  if (is_exhausted()) {
    return merged;
  }
  spend(first.values.size() + second.values.size());
  for (Object value : first.values) {
    const auto* twin = find_identical(second, value);
    value.sure = value.sure && twin != nullptr && twin->sure;
    merged.items->values.push_back(std::move(value));
  }
  for (Object value : second.values) {
    if (find_identical(first, value) == nullptr) {
      value.sure = false;
      merged.items->values.push_back(std::move(value));
    }
  }
  return merged;
}

void Heap::extend(Items& list, const Object& source, bool sure) {
  if (source.items == nullptr || source.is(Type::record) || is_exhausted()) {
    list.open = true;
    return;
  }
  const Items added = *source.items;  // A list can be extended with itself.
  spend(added.values.size());
  list.open = list.open || added.open;
  for (std::size_t i = 0; i < added.values.size(); ++i) {
    list.values.push_back(source.is(Type::list) ? added.values[i] : make_string(added.keys[i]));
    list.values.back().sure = sure && added.values[i].sure;
  }
}

void Heap::store(Items& dictionary, const std::string& key, Object value, bool sure) {
  spend(1 + (dictionary.keys.size() / sizeof(Object)));
  if (auto* old = dictionary.find(key)) {
    const bool present = sure || old->sure;
    *old = sure ? std::move(value) : either(*old, value);
    old->sure = present;
    return;
  }
  value.sure = sure;
  dictionary.keys.push_back(key);
  dictionary.values.push_back(std::move(value));
}

void Heap::update(Items& dictionary, const Object& source, bool sure) {
  if (!source.is(Type::dictionary)) {
    dictionary.open = true;
    return;
  }
  const Items added = *source.items;
  dictionary.open = dictionary.open || added.open;
  for (std::size_t i = 0; i < added.values.size(); ++i) {
    store(dictionary, added.keys[i], added.values[i], sure && added.values[i].sure);
  }
}

}  // namespace rocmcheck::python
