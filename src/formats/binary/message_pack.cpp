#include "formats/binary/message_pack.hpp"

#include <nlohmann/json.hpp>

#include "formats/binary/region.hpp"

namespace rocmcheck {
namespace {

using Json = nlohmann::json;

// The library's parser recurses, so this also stops it at a depth that no real document has.
class Walker {
 public:
  explicit Walker(const std::function<void(const PackedLeaf&)>& visit) : visit_(&visit) {}

  static bool null() { return true; }
  static bool boolean(bool /*value*/) { return true; }
  static bool number_integer(std::int64_t /*value*/) { return true; }
  static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
  static bool binary(Json::binary_t& /*value*/) { return true; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& /*why*/) {
    return false;
  }

  bool number_unsigned(std::uint64_t value) {
    (*visit_)({&keys_, {}, value});
    return true;
  }
  bool string(std::string& value) {
    (*visit_)({&keys_, value, 0});
    return true;
  }
  bool key(std::string& name) {
    keys_.back() = name;
    return true;
  }
  bool start_object(std::size_t size) {
    keys_.emplace_back();
    return start_array(size);
  }
  bool end_object() {
    keys_.pop_back();
    return end_array();
  }
  bool start_array(std::size_t /*size*/) { return ++depth_ <= depth_limit; }
  bool end_array() {
    --depth_;
    return true;
  }

 private:
  static constexpr int depth_limit = 16;

  const std::function<void(const PackedLeaf&)>* visit_;
  Strings keys_;
  int depth_ = 0;
};

}  // namespace

void walk_message_pack(std::string_view bytes, const std::function<void(const PackedLeaf&)>& visit) {
  Walker walker(visit);
  if (!Json::sax_parse(bytes.begin(), bytes.end(), &walker, Json::input_format_t::msgpack, /*strict=*/false)) {
    throw_corrupt("its kpack index is not valid MessagePack");
  }
}

}  // namespace rocmcheck
