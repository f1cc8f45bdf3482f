#include "formats/setup_script.hpp"

#include <algorithm>

#include "formats/python/interpreter.hpp"

namespace rocmcheck {

namespace {

using python::Object;
using python::Type;

constexpr std::string_view builder = "torch.utils.cpp_extension.";

bool is_call_to(const Object& object, std::string_view function) {
  return object.is(Type::record) && object.text.ends_with("." + std::string(function));
}

python::World describe_world(const ProjectFiles& tree, const BuildSetting& setting, python::Heap& heap) {
  using python::make_string;
  using python::make_truth;
  const auto in_builder = [](std::string_view name) { return std::string(builder) + std::string(name); };
  const auto string_or_none = [](const std::optional<std::string>& text) {
    return text ? make_string(*text) : python::make_none();
  };
  const auto hip_version = setting.hip_version ? make_string(*setting.hip_version) : make_truth(true);
  Strings arguments = {"setup.py", "bdist_wheel"};
  append(arguments, setting.options);

  python::World world;
  world.tree = &tree;
  for (const auto& [name, value] : setting.variables) {
    world.variables[name] = make_string(value);
  }
  world.constants = {
      {"torch.__version__", setting.torch_version ? make_string(*setting.torch_version) : Object{}},
      {"torch.version.hip", setting.is_rocm ? hip_version : python::make_none()},
      {"torch.version.cuda", string_or_none(setting.cuda_version)},
      {"torch.cuda.is_available()", make_truth(setting.gpu_visible)},
      {"torch.cuda.device_count()", make_truth(setting.gpu_visible)},
      {"torch.__config__.parallel_info()", make_string("ATen parallel backend: OpenMP")},
      {"torch.has_cuda", make_truth(true)},
      {"torch.backends.cuda.is_built()", make_truth(true)},
      {"torch.cuda._is_compiled()", make_truth(true)},
      {"torch.xpu.is_available()", make_truth(false)},
      {"numpy.get_include()", setting.numpy_headers ? make_string(*setting.numpy_headers) : Object{}},
      {"torch.backends.mps.is_available()", make_truth(false)},
      {"torch.is_mlu_available()", make_truth(false)},
      {in_builder("CUDA_HOME"), string_or_none(setting.cuda_home)},
      {in_builder("ROCM_HOME"), setting.is_rocm ? make_string(setting.rocm_path) : python::make_none()},
      {in_builder("IS_HIP_EXTENSION"), make_truth(setting.is_rocm)},
      {in_builder("IS_WINDOWS"), make_truth(false)},
      {"sys.argv", heap.list_of(arguments)},
      {"sys.platform", make_string("linux")},
      {"platform.system()", make_string("Linux")},
      {"os.name", make_string("posix")},
      {"os.sep", make_string("/")},
      {"os.path.sep", make_string("/")},
      {"os.pathsep", make_string(":")},
  };
  world.programs = {{"nvcc", setting.has_nvcc}};
  if (!setting.gpu_visible) {
    world.failing = {"torch.cuda.current_device", "torch.cuda.get_device_capability", "torch.cuda.get_device_name",
                     "torch.cuda.get_device_properties"};
  }
  // On ROCm, it either raises an error or gives options that hipcc refuses.
  if (setting.is_rocm) {
    world.failing.insert(world.failing.end(), in_builder("_get_cuda_arch_flags"));
  }
  const Strings extension_parameters = {"name", "sources", "include_dirs", "define_macros"};
  world.recorded = {{in_builder("CUDAExtension"), extension_parameters},
                    {in_builder("CppExtension"), extension_parameters},
                    {"setuptools.setup", {}},
                    {"distutils.core.setup", {}}};
  return world;
}

// The items of a list argument. One that is not given is empty, and one that is not known is open.
python::Items items_of(const Object& call, std::string_view parameter) {
  const auto* value = call.items->find(parameter);
  if (value == nullptr || value->is(Type::none)) {
    return {{}, {}, call.items->open};
  }
  if (!value->is(Type::list)) {
    return {{}, {}, true};
  }
  auto items = *value->items;
  for (auto& item : items.values) {
    item.sure = item.sure && value->sure;
  }
  return items;
}

void add_flag(const Object& flag, bool sure, CompileFlags& flags) {
  const bool whole = flag.is(Type::string);
  const bool has_text = whole || flag.is(Type::unknown);
  const bool may_define = flag.text.size() < 2 || (flag.text.starts_with("-D") && !contains(flag.text, "="));
  // A header that is forced in may define anything.
  if ((!whole && (!has_text || may_define)) || flag.text == "-D" || contains(flag.text, "-include")) {
    flags.complete = false;
  } else {
    flags.words.push_back({flag.text, flag.line, sure, whole});
  }
}

// define_macros and undef_macros, as the flags that they become.
CompileFlags macro_flags(const Object& extension) {
  using python::concatenate;
  using python::make_string;
  const auto defined = items_of(extension, "define_macros");
  const auto undefined = items_of(extension, "undef_macros");
  CompileFlags flags{{}, !defined.open && !undefined.open};
  for (const auto& pair : defined.values) {
    const auto name = concatenate(make_string("-D"), item_of(pair, python::make_integer(0)));
    const auto value = item_of(pair, python::make_integer(1));
    add_flag(value.is(Type::none) ? name : concatenate(concatenate(name, make_string("=")), value), pair.sure, flags);
  }
  for (const auto& name : undefined.values) {
    add_flag(concatenate(make_string("-U"), name), name.sure, flags);
  }
  for (auto& word : flags.words) {
    word.is_macro = true;
  }
  return flags;
}

CompileFlags compile_flags(const Object& extension, std::string_view compiler) {
  const auto* by_compiler = extension.items->find("extra_compile_args");
  const auto extra = by_compiler != nullptr && by_compiler->is(Type::dictionary)
                         ? items_of(*by_compiler, compiler)
                         : items_of(extension, "extra_compile_args");
  auto flags = macro_flags(extension);
  flags.complete = flags.complete && !extra.open;
  for (const auto& flag : extra.values) {
    add_flag(flag, flag.sure, flags);
  }
  return flags;
}

void add_include_folders(const Object& call, GpuExtension& extension) {
  const auto folders = items_of(call, "include_dirs");
  extension.knows_include_folders = !folders.open;
  for (const auto& folder : folders.values) {
    if (folder.is(Type::string)) {
      const auto path = python::path_in_project(folder.text).value_or(folder.text);
      extension.include_folders.push_back({path, folder.line, folder.sure});
      extension.hipified_folders.push_back(path);
    } else {
      extension.knows_include_folders = false;
    }
  }
}

void add_flag_folders(const CompileFlags& flags, GpuExtension& extension) {
  for (const auto& flag : flags.words) {
    if (flag.text.starts_with("-I") && flag.text.size() > 2 && flag.whole) {
      const auto folder = flag.text.substr(2);
      extension.include_folders.push_back({python::path_in_project(folder).value_or(folder), flag.line, flag.sure});
    } else if (flag.text.starts_with("-I") || flag.text.starts_with("-isystem")) {
      extension.knows_include_folders = false;
    }
  }
}

void add_libraries(const Object& call, GpuExtension& extension) {
  for (const auto* parameter : {"libraries", "extra_link_args"}) {
    const std::string_view prefix = parameter == std::string_view("libraries") ? "" : "-l";
    const auto items = items_of(call, parameter);
    for (const auto& item : items.values) {
      if (item.is(Type::string) && item.text.starts_with(prefix)) {
        extension.libraries.push_back({item.text.substr(prefix.size()), item.line, item.sure});
      }
    }
  }
}

void add_extension(const Object& call, bool sure, const ProjectFiles& tree, BuildPlan& plan) {
  GpuExtension extension;
  extension.sure = sure;
  if (const auto* name = call.items->find("name"); name != nullptr && name->is(Type::string)) {
    extension.name = name->text;
  }
  extension.device_flags = compile_flags(call, "nvcc");
  extension.host_flags = compile_flags(call, "cxx");
  add_libraries(call, extension);
  add_include_folders(call, extension);
  add_flag_folders(extension.device_flags, extension);
  add_flag_folders(extension.host_flags, extension);
  const auto sources = items_of(call, "sources");
  plan.complete = plan.complete && !sources.open;
  for (const auto& source : sources.values) {
    const auto path = source.is(Type::string) ? python::path_in_project(source.text) : std::nullopt;
    if (path) {
      extension.sources.push_back({*path, source.line, source.sure});
    }
    plan.complete = plan.complete && path && tree.has_file(*path);
  }
  (is_call_to(call, "CUDAExtension") ? plan.extensions : plan.host_extensions).push_back(std::move(extension));
}

// A build_ext command of the project's own may change the sources and the flags.
bool uses_torch_builder(const Object& setup) {
  const auto* commands = setup.items->find("cmdclass");
  const auto* command =
      commands != nullptr && commands->items != nullptr ? commands->items->find("build_ext") : nullptr;
  return command != nullptr && command->is(Type::symbol) && command->text.starts_with(builder);
}

python::World describe_packaging_world(const ProjectFiles& tree, const BuildSetting& setting,
                                       const std::optional<Version>& version, const std::string& machine,
                                       python::Heap& heap) {
  auto world = describe_world(tree, setting, heap);
  world.reads_text = true;
  world.recorded.insert({{"skbuild.setup", {}}, {"numpy.distutils.core.setup", {}}});
  if (!machine.empty()) {
    world.constants["platform.machine()"] = python::make_string(machine);
  }
  if (version) {
    const auto part = [&](std::size_t index) {
      return python::make_integer(static_cast<std::int64_t>(version->part(index)));
    };
    world.constants["sys.version_info"] = heap.list({part(0), part(1), part(2)});
    world.constants["sys.version"] = python::make_string(version->text());
  }
  return world;
}

ScriptList script_list_of(const Object* value, bool may_be_hidden) {
  if (value == nullptr || value->is(Type::none)) {
    return {{}, !may_be_hidden || value != nullptr};
  }
  const auto items = value->is(Type::list) ? *value->items : python::Items{{*value}};
  ScriptList list{{}, !items.open && value->sure};
  for (const auto& item : items.values) {
    list.is_complete = list.is_complete && item.sure && item.is(Type::string);
    if (item.sure && item.is(Type::string)) {
      list.words.push_back({item.text, item.line});
    }
    // Of f"torch>={version}", the name is known.
    if (const auto sign = item.text.find_first_of("<>=~!");
        item.sure && item.is(Type::unknown) && sign < item.text.size()) {
      list.words.push_back({item.text.substr(0, sign), item.line});
    }
  }
  return list;
}

SetupCall setup_call_of(const Object& setup, const ProjectFiles& tree) {
  auto& arguments = *setup.items;
  const auto string_for = [&](std::string_view name) {
    const auto* value = arguments.find(name);
    return value != nullptr && value->is(Type::string) ? value->text : "";
  };
  SetupCall call{.name = string_for("name"),
                 .python_requires = string_for("python_requires"),
                 .install_requires = script_list_of(arguments.find("install_requires"), arguments.open),
                 .has_all_extras = !arguments.open};
  if (const auto* extras = arguments.find("extras_require"); extras != nullptr && !extras->is(Type::none)) {
    const auto table = extras->is(Type::dictionary) ? *extras->items : python::Items{{}, {}, true};
    call.has_all_extras = !table.open;
    for (std::size_t i = 0; i < table.keys.size(); ++i) {
      call.extras[table.keys[i]] = script_list_of(&table.values[i], false);
    }
  }
  // pbr takes the requirements from this file by itself.
  if (const auto* listed = arguments.find("pbr") != nullptr ? tree.read("requirements.txt") : nullptr) {
    call.install_requires.words.push_back({*listed});
    call.files_read = {"requirements.txt"};
  }
  return call;
}

}  // namespace

SetupCall read_setup_call(const ProjectFiles& tree, const BuildSetting& setting, const std::optional<Version>& python,
                          const std::string& machine) {
  const auto module = python::parse_module(*tree.read("setup.py"));
  python::Heap heap;
  python::Interpreter interpreter(describe_packaging_world(tree, setting, python, machine, heap), heap);
  auto calls = interpreter.run(module);
  std::erase_if(calls, [](const Object& call) { return !is_call_to(call, "setup"); });
  if (calls.empty()) {
    return {.install_requires = {.is_complete = false}, .has_all_extras = false};
  }
  auto call = setup_call_of(calls.back(), tree);
  append(call.files_read, interpreter.files_read());
  const bool may_differ = !interpreter.understood() && !call.install_requires.words.empty();
  call.install_requires.is_complete = call.install_requires.is_complete && !may_differ;
  return call;
}

BuildPlan read_setup_script(const ProjectFiles& tree, const BuildSetting& setting) {
  const auto* script = tree.read("setup.py");
  if (script == nullptr) {
    return {};
  }
  const auto module = python::parse_module(*script);
  python::Heap heap;
  python::Interpreter interpreter(describe_world(tree, setting, heap), heap);
  const auto calls = interpreter.run(module);

  const auto setup =
      std::find_if(calls.rbegin(), calls.rend(), [](const Object& call) { return is_call_to(call, "setup"); });
  const bool has_setup = setup != calls.rend();
  auto modules = has_setup ? items_of(*setup, "ext_modules") : python::Items{{}, {}, true};
  // A script that is run by hand builds the modules of each of its calls.
  for (const auto& call : calls) {
    if (has_setup && &call != &*setup && call.sure && is_call_to(call, "setup")) {
      append(modules.values, items_of(call, "ext_modules").values);
    }
  }
  const bool trusted = has_setup && setup->sure && interpreter.understood() && uses_torch_builder(*setup);
  const bool all_listed = !modules.open && std::all_of(modules.values.begin(), modules.values.end(),
                                                       [](const Object& item) { return item.is(Type::record); });
  BuildPlan plan;
  plan.complete = interpreter.understood() && all_listed;
  plan.stopping_line = has_setup ? std::nullopt : interpreter.stopping_line();
  plan.stopping_calls = plan.stopping_line ? interpreter.stopping_calls() : std::vector<int>();
  plan.variables = interpreter.variables_read();
  for (const auto& call : calls) {
    const auto listed = std::find_if(modules.values.begin(), modules.values.end(),
                                     [&](const Object& item) { return item.items == call.items; });
    const bool is_listed = listed != modules.values.end();
    if (!is_call_to(call, "setup") && (is_listed || !all_listed)) {
      add_extension(call, trusted && is_listed && listed->sure, tree, plan);
    }
  }
  return plan;
}

}  // namespace rocmcheck
