#include "formats/source/lanes.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "util/strings.hpp"

namespace rocmcheck::source {
namespace {

using Constants = std::map<std::string, std::set<std::string>, std::less<>>;

Constants constants_of(const BuildCode& build) {
  Constants constants;
  for (const auto& [file, code] : build) {
    for (const auto* pattern :
         {R"(^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(\S.*))", R"(\bconst(?:expr)?\b[\w \t:]*?\b(\w+)\s*=\s*([^;,]+);)"}) {
      for (const auto& match : find_matches(code, pattern)) {
        constants[std::string(match[1].in(code))].emplace(trim(match[2].in(code)));
      }
    }
  }
  return constants;
}

// A name counts only if it has one value in the whole build.
std::string value_of(std::string_view expression, const Constants& constants) {
  const auto constant = constants.find(trim(expression));
  auto value =
      to_lower(constant != constants.end() && constant->second.size() == 1 ? *constant->second.begin() : expression);
  std::erase_if(value, [](char c) { return contains(" \t\n()'", {&c, 1}); });
  return value;
}

// A call of a shuffle, a vote or another function that takes a mask of lanes.
struct Exchange {
  Span name;
  std::string_view operation;  // Such as "shfl_down" or "ballot".
  bool takes_mask = false;
  std::string mask;
  bool has_width = false;
  std::size_t close = 0;

  // These are CUDA's forms, whose masks have 32 bits. A macro takes their place.
  bool uses_mask() const { return takes_mask || operation == "activemask"; }
  bool moves_values() const { return operation != "syncwarp" && operation != "activemask"; }
  bool is_shuffle() const { return operation.starts_with("shfl"); }
  bool gives_mask() const { return operation == "ballot" || operation == "activemask" || operation == "match_any"; }
  bool has_narrow_mask() const {
    return has_match(
        mask,
        R"(^(?:static_cast<)?(?:unsigned(?:int)?|uint32_t)?>?(?:0x[0-9a-f]{1,8}(?:ul?)?|-1u?|~0u?|4294967295u|uint(?:32)?_max)$)");
  }
};

std::vector<Exchange> exchanges_in(std::string_view code, const Constants& constants) {
  std::vector<Exchange> exchanges;
  for (
      const auto& match : find_matches(
          code,
          R"(\b(__(shfl(?:_up|_down|_xor)?|ballot|any|all|match_a\w+?|reduce_\w+?|syncwarp|activemask)(_sync)?)\s*\()")) {
    const auto call = read_brackets(code, match[0].end - 1);
    const auto line = whole_lines(code, match[0]);
    const bool is_repair = has_match(line.in(code), R"(#define WARP32_|__shfl\(own, lane, 32\); \\)");
    const bool is_macro_name = trim(Span{line.begin, match[0].begin}.in(code)).ends_with("define");
    if (!call || is_repair || is_macro_name || (call->items.empty() && match[2].in(code) != "activemask") ||
        contains(Span{match[0].end, call->close}.in(code), "__VA_ARGS__")) {
      continue;
    }
    Exchange exchange{.name = match[1], .operation = match[2].in(code), .close = call->close};
    exchange.takes_mask = !(match[3].in(code).empty() || call->items.empty()) || exchange.operation == "syncwarp";
    exchange.mask = exchange.takes_mask ? value_of(call->items.front().in(code), constants) : "";
    auto arguments = call->items.size();
    for (const auto& list : find_matches(Span{match[0].end, call->close}.in(code), R"(\w<[\w\s:,*]+>\s*[(:{])")) {
      arguments -= static_cast<std::size_t>(std::ranges::count(list[0].in(code.substr(match[0].end)), ','));
    }
    exchange.has_width = arguments > (exchange.takes_mask ? 3U : 2U);
    exchanges.push_back(std::move(exchange));
  }
  return exchanges;
}

// The GPU function round a position, as far as the words that begin such functions tell.
std::string_view function_at(std::string_view code, std::size_t position) {
  const auto before = code.substr(0, position);
  const auto begin = std::max(before.rfind("__global__") + 1, before.rfind("__device__") + 1);
  return Span{begin, std::min({code.find("__global__", position), code.find("__device__", position), code.size()})}.in(
      code);
}

bool counts_lanes_to_32(std::string_view function, const Constants& constants) {
  const auto is_its_32 = [&](const Groups& match) {
    return has_match(value_of(match[0].in(function), constants), "^32u?$");
  };
  return has_match(
             function,
             R"((?:threadIdx\.x|\b\w*(?i:tid|thread|lane)\w*)\s*\)?\s*(?:&\s*(?:31|0x1[fF])|[%/]\s*32|>>\s*5)[uU]?\b)"
             R"(|\bfor\s*\([^;]*=\s*16\s*;[^;]*;[^)]*(?:>>|/)|\bfor\s*\([^;]*;[^;]*<\s*32\s*;[^)]*(?:<<|\*))"
             R"(|__shfl\w*\s*\([^;]*,\s*(?:16|31)\s*\))") ||
         std::ranges::any_of(find_matches(function, R"(\b\w*(?i:warp)\w*)"), is_its_32);
}

// That function, and those of the build that call it.
std::string function_and_callers(const BuildCode& build, std::string_view code, std::size_t position) {
  const auto function = function_at(code, position);
  std::string text(function);
  const auto name = find_matches(function, R"(\A_device__[^(){};]*\b(\w+)\s*\()");
  for (const auto& [file, other] : name.empty() ? BuildCode() : build) {
    for (const auto& call : find_matches(other, fmt::format(R"(\b{}\s*[<(])", name[0][1].in(function)))) {
      text += function_at(other, call[0].begin);
    }
  }
  return text;
}

// It is, where it goes straight into 32 bits, or the file has no type that could hold 64.
bool is_ballot_cut(const Exchange& ballot, std::string_view code) {
  const auto statement = Span{code.find_last_of(";{}", ballot.name.begin) + 1, ballot.name.begin}.in(code);
  const auto* narrow =
      R"((?:\b(?:int|unsigned|u?int32_t|uint)(?:\s+\w+\s*=|\s*\)|\s*>\s*\()|\b__(?:popc|ffs|clz|brev)\s*\()\s*\z)";
  return (has_match(statement, narrow) && !has_match(statement, R"(\blong\b)")) ||
         (has_match(statement, R"([^=!]=\s*\z)") && !has_match(statement, R"(\bauto\b)") &&
          !has_match(code, R"(\blong\b|int64|(?i:mask)\w*(?:_t|Type)\b)"));
}

// What is wrong with the exchange on 64 lanes, or "".
std::string_view fault_of(const Exchange& exchange, std::string_view code, const BuildCode& build,
                          const Constants& constants) {
  if (exchange.has_narrow_mask()) {
    return "a mask of 32 bits";
  }
  if (exchange.gives_mask() && is_ballot_cut(exchange, code)) {
    return "a ballot that is cut to 32 bits";
  }
  // A butterfly of 32 lanes stays in its half of the wavefront, unless the code round it goes by the real width.
  const bool may_cross = exchange.is_shuffle()
                             ? !exchange.has_width && (exchange.operation != "shfl_xor" || contains(code, "warpSize"))
                             : exchange.moves_values();
  return may_cross && counts_lanes_to_32(function_and_callers(build, code, exchange.name.begin), constants)
             ? "a shuffle or vote across the whole wavefront, in code that counts 32 lanes"
             : "";
}

std::string macro_name(const Exchange& exchange) {
  return "WARP32_" + to_upper(exchange.operation);
}

constexpr auto width_macro = "WARP32_SIZE";

// The parameters and body of the macro that does an operation within the caller's half of the wavefront.
std::optional<std::string> confined_form(const Exchange& exchange) {
  const auto votes = [](std::string_view test, std::string_view verdict) {
    return fmt::format("(mask, ...) ((unsigned)(__ballot({}) >> (__lane_id() & 32) & (mask)){})", test, verdict);
  };
  // Every lane of the mask reads each of the others in turn.
  const auto visits = [](std::string_view start, std::string_view step) {
    return fmt::format(R"((mask, ...) [](unsigned lanes, auto own) {{ \
  {}; \
  for (int lane = 0; lane < 32; ++lane) if (lanes >> lane & 1) {{ \
    const auto other = __shfl(own, lane, 32); \
    {}; \
  }} \
  return result; \
}}(mask, +(__VA_ARGS__)))",
                       start, step);
  };
  const std::map<std::string_view, std::string> forms{
      {"ballot", votes("__VA_ARGS__", "")},
      {"any", votes("__VA_ARGS__", " != 0")},
      {"all", votes("!(__VA_ARGS__)", " == 0")},
      {"activemask", "() (unsigned)(__ballot(1) >> (__lane_id() & 32))"},
      {"match_any", visits("auto bits = [](auto x) { long long b = 0; __builtin_memcpy(&b, &x, sizeof x); return b; }; "
                           "\\\n  unsigned result = 0",
                           "result |= unsigned(bits(other) == bits(own)) << lane")},
      {"reduce_add", visits("decltype(own) result = 0", "result = unsigned(result) + other")},
      {"reduce_min", visits("auto result = own", "result = other < result ? other : result")},
      {"reduce_max", visits("auto result = own", "result = other > result ? other : result")},
      {"reduce_and", visits("unsigned result = own", "result &= other")},
      {"reduce_or", visits("unsigned result = own", "result |= other")},
      {"reduce_xor", visits("unsigned result = 0", "result ^= other")}};
  return exchange.is_shuffle() || exchange.operation == "syncwarp"
             ? fmt::format("(mask, ...) __{}(__VA_ARGS__)", exchange.operation)
             : value_at(forms, exchange.operation);
}

std::string macros_for(const std::map<std::string, Exchange>& exchanges, bool uses_width) {
  std::string on_rocm = uses_width ? fmt::format("#define {} 32\n", width_macro) : "";
  std::string on_cuda = uses_width ? fmt::format("#define {} warpSize\n", width_macro) : "";
  for (const auto& [name, exchange] : exchanges) {
    on_rocm += fmt::format("#define {}{}\n", name, confined_form(exchange).value_or(""));
    on_cuda += fmt::format("#define {}(...) __{}{}(__VA_ARGS__)\n", name, exchange.operation,
                           exchange.moves_values() ? "_sync" : "");
  }
  constexpr auto why = "// A wavefront may have 64 lanes. Each half of it then acts as one warp of 32.";
  return on_rocm.empty() ? "" : fmt::format("#ifdef USE_ROCM\n{}\n{}#else\n{}#endif\n", why, on_rocm, on_cuda);
}

bool can_be_confined(const Exchange& exchange, std::string_view code, const Constants& constants) {
  if (exchange.uses_mask()) {
    return confined_form(exchange).has_value();
  }
  // CUDA has long had only the forms with a mask. One without may have been written for HIP, and so for 64 lanes.
  const auto function = function_at(code, exchange.name.begin);
  const auto is_wide = [&](const Groups& word) {
    return has_match(value_of(word[0].in(function), constants), "^6[34]u?$");
  };
  return exchange.is_shuffle() && !has_match(function, R"(\bfor\s*\([^;]*=\s*32\b)") &&
         std::ranges::none_of(find_matches(function, R"(\w+)"), is_wide);
}

// A constant that a branch for ROCm sets to 64 is the author's own count of lanes, whatever its name.
bool sets_64_for_rocm(std::string_view code) {
  return has_match(
      code,
      R"(^[ \t]*#[ \t]*(?:el)?if.*(?:ROCM|HIP|__gfx|__GFX).*\n(?:\s*#[ \t]*else.*\n)?\s*(?:#[ \t]*define|.*\bconst).*\b64[uU]?\b)");
}

bool any_file_has(const BuildCode& build, const std::string& pattern) {
  return std::ranges::any_of(build, [&](const auto& file) { return has_match(file.second, pattern); });
}

constexpr auto own_warp_size = R"((?:define|int|unsigned|_t|auto)\s+warpSize\b)";

// The places that count threads in steps of warpSize, in a file that elsewhere takes a warp to be 32 of them.
std::vector<Groups> mixed_widths(std::string_view code, const Constants& constants) {
  const auto is_its_32 = [&](const Groups& name) { return has_match(value_of(name[0].in(code), constants), "^32u?$"); };
  const auto uses = has_match(code, own_warp_size)
                        ? std::vector<Groups>()
                        : find_matches(code, R"((?:[/%*]|\+=)\s*warpSize\b|[^.>\w]warpSize\s*(?:[/*]|>>|-\s*1))");
  const bool has_32 =
      !uses.empty() &&
      (has_match(code, R"((?:tile|tiled_partition)\w*\s*<\s*32\b|(?:<<<|\bdim3\b)[^;]*(?:\*\s*32\b|\b32\s*\*))"
                       R"(|__shfl(?:_up|_down|_xor)?(?:_sync\s*\([^;]*,|\s*\()[^;]*,[^;]*,\s*32\s*\))"
                       R"(|\bdim3\s*\w*\s*[({]\s*32\s*,|<<<[^;]*,\s*32\s*(?:>>>|,))") ||
       std::ranges::any_of(find_matches(code, R"(\b(?i:\w*warp_?(?:size|width)|threads_?per_?warp)\b)"), is_its_32));
  return has_32 ? uses : std::vector<Groups>();
}

// The closing bracket of each of CUB's reductions and scans that is given no number of lanes.
std::vector<std::size_t> whole_warp_collectives(std::string_view code, const BuildCode& build) {
  const auto uses = find_matches(code, R"(\b(cub::)?Warp(?:Reduce|Scan)\s*<(?:[^,<>]|<[^<>]*>)*()>)");
  const auto is_cubs = [&](const Groups& use) {
    return !use[1].in(code).empty() || any_file_has(build, R"(\busing\s+(?:namespace\s+cub\b|cub::Warp))");
  };
  return collect<std::size_t>(copies_where(uses, is_cubs), [](const Groups& use) { return use[2].begin; });
}

// Where threads add up an array by halves, written out or as a loop, and never wait for each other.
std::vector<std::size_t> steps_without_barrier(std::string_view code) {
  std::vector<std::size_t> places;
  for (const auto& match :
       find_matches(code, R"((\w+\s*\[)[^;\[]*\][^;\[]*=([^;]*\+ ?16\])[^;]*;[^;]*\][^;\[]*=[^;]*\+ ?8\])")) {
    if (!contains(match[0].in(code), "sync") && contains(match[2].in(code), match[1].in(code))) {
      places.push_back(match[0].begin);
    }
  }
  for (
      const auto& loop : find_matches(
          code,
          R"(\bfor\s*\([^;]*;[^;]*;\s*(\w+)\s*(?:>>=\s*1|/=\s*2)\s*\)\s*(?:\{(?:\s*if\s*\([^;{]*?\))?([^;{}]*;)\s*\}|([^;{}]*;)))")) {
    const auto step = fmt::format("{}{}", loop[2].in(code), loop[3].in(code));
    const auto sums =
        find_matches(step, fmt::format(R"((\w+)\[[^;]*=[^;]*?\b(\w+)\[[^;\[\]]*\+\s*{}\])", loop[1].in(code)));
    if (!sums.empty() && sums[0][1].in(step) == sums[0][2].in(step) &&
        contains(function_at(code, loop[0].begin), "__shared__")) {
      places.push_back(loop[0].begin);
    }
  }
  return places;
}

bool has_width_of_64(const Constants& constants) {
  return std::ranges::any_of(constants, [](const auto& constant) {
    return has_match(constant.first, "(?i)warp|wave|lane") &&
           std::ranges::any_of(constant.second,
                               [](const std::string& value) { return has_match(value, R"(\b64[uU]?\b)"); });
  });
}

bool sees_real_width(std::string_view code) {
  // These are torch's, unless the file defines functions of their names.
  const bool calls_torch = has_match(code, R"(\bWARP_(?:SHFL\w*|BALLOT)\s*\()") &&
                           !has_match(code, R"(__device__[^;{(]*\bWARP_(?:SHFL\w*|BALLOT)\s*\()");
  return calls_torch || has_match(code, own_warp_size) ||
         has_match(
             code,
             R"((?:\.|->)\s*warpSize\b|\bwarp_size\s*\(|Attr\w*WarpSize\b|C10_WARP_SIZE)"
             R"(|0[xX][fF]{16}|~0(?i:ull)|-1(?i:u?ll))"
             R"(|__lane_id|__lanemask|(?:long|int64_t|auto)\s+\w+\s*=\s*__activemask|__AMDGCN_WAVEFRONT|\bcub::(?:Warp(?:Id|Mask|Load|Store|Exchange|Merge)|Lane|Shuffle)|WARP_THREADS|\basm\b|__VA_ARGS__.*__shfl|__shfl.*__VA_ARGS__)");
}

}  // namespace

bool may_depend_on_lanes(std::string_view text) {
  constexpr std::array words{"__shfl",     "__ballot", "__any",    "__all",    "_sync(", "__syncwarp", "__activemask",
                             "WarpReduce", "WarpScan", "warpSize", ".ballot(", "+ 16]",  "+16]",       "__shared__"};
  return std::ranges::any_of(words, [&](const char* word) { return contains(text, word); });
}

std::vector<LaneAssumption> find_lane_assumptions(const BuildCode& build) {
  const auto constants = constants_of(build);
  std::vector<LaneAssumption> found;
  for (const auto& [file, code] : build) {
    for (const auto& exchange : exchanges_in(code, constants)) {
      if (const auto fault = fault_of(exchange, code, build, constants); !fault.empty()) {
        found.push_back({file, exchange.name.begin, std::string(fault)});
      }
    }
    for (const auto place : steps_without_barrier(code)) {
      found.push_back({file, place, "steps of a reduction with no barrier between them"});
    }
    for (const auto& match : mixed_widths(code, constants)) {
      found.push_back({file, match[0].begin, "warpSize beside a warp that is counted as 32"});
    }
    for (const auto& match : find_matches(code, R"(\b(?:int|unsigned|u?int32_t)\s+\w+\s*=[^;]*\.ballot\s*\()")) {
      if (contains(function_at(code, match[0].begin), "coalesced_")) {
        found.push_back({file, match[0].begin, "a ballot that is cut to 32 bits"});
      }
    }
    for (const auto close : whole_warp_collectives(code, build)) {
      found.push_back({file, close, "a collective that takes the whole wavefront"});
    }
  }
  return found;
}

std::map<std::string, LaneRepair> confine_to_32_lanes(const BuildCode& build, bool has_fault) {
  const auto constants = constants_of(build);
  std::map<std::string, LaneRepair> repairs;
  for (const auto& [file, code] : build) {
    const auto exchanges = exchanges_in(code, constants);
    const auto stays = [&, &text = code](const Exchange& one) { return !can_be_confined(one, text, constants); };
    if (sees_real_width(code) || sets_64_for_rocm(code) || has_width_of_64(constants) ||
        std::ranges::any_of(exchanges, stays)) {
      return {};
    }
    has_fault = has_fault || !mixed_widths(code, constants).empty();
    LaneRepair repair;
    std::map<std::string, Exchange> macros;
    for (const auto& exchange : exchanges) {
      has_fault = has_fault || !fault_of(exchange, code, build, constants).empty();
      if (exchange.uses_mask()) {
        macros[macro_name(exchange)] = exchange;
        repair.replacements.push_back({exchange.name.begin, exchange.name.end, macro_name(exchange)});
      }
      if (exchange.is_shuffle() && !exchange.has_width) {
        repair.replacements.push_back({exchange.close, exchange.close, ", 32"});
      }
    }
    // CUB's default is 32 on CUDA, so nothing changes there.
    for (const auto close : whole_warp_collectives(code, build)) {
      repair.replacements.push_back({close, close, ", 32"});
      has_fault = true;
    }
    const auto widths = find_matches(code, R"(\bwarpSize\b)");
    for (const auto& match : widths) {
      repair.replacements.push_back({match[0].begin, match[0].end, width_macro});
    }
    repair.macros = macros_for(macros, !widths.empty());
    if (!repair.replacements.empty()) {
      repairs[file] = std::move(repair);
    }
  }
  return has_fault ? repairs : std::map<std::string, LaneRepair>();
}

}  // namespace rocmcheck::source
