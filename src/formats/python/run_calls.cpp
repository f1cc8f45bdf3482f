#include <utility>

#include "formats/python/interpreter.hpp"
#include "formats/source/characters.hpp"

namespace rocmcheck::python {

Object Interpreter::call(const Node& node) {
  const auto& callee = node.children[0];
  const bool is_method = callee.kind == Syntax::attribute;
  const auto object = evaluate(is_method ? callee.children[0] : callee);
  auto arguments = arguments_of(node);
  if (flow_ == Flow::raised || object.is(Type::none)) {
    return raise_error();
  }
  if (object.is(Type::symbol)) {
    return call_symbol(is_method ? object.text + "." + callee.text : object.text, arguments);
  }
  if (is_method) {
    return call_method(object, callee.text, std::move(arguments));
  }
  return object.is(Type::function) ? call_function(*object.definition, std::move(arguments)) : Object{};
}

Arguments Interpreter::arguments_of(const Node& node) {
  Arguments arguments;
  for (auto argument = node.children.begin() + 1; argument != node.children.end(); ++argument) {
    if (argument->kind == Syntax::keyword) {
      heap_->store(arguments.keywords, argument->text, evaluate(argument->children[0]), true);
    } else if (argument->kind != Syntax::star) {
      arguments.positional.push_back(evaluate(*argument));
    } else if (const auto spread = evaluate(argument->children[0]); argument->text == "**") {
      heap_->update(arguments.keywords, spread, true);
    } else if (spread.is(Type::list) && spread.items->is_exact()) {
      heap_->spend(spread.items->values.size());
      append(arguments.positional, spread.items->values);
    } else {
      arguments.keywords.open = true;
    }
  }
  arguments.sure = is_sure();
  return arguments;
}

Object Interpreter::call_method(const Object& object, const std::string& name, Arguments arguments) {
  if (auto result = call_text_method(object, name, arguments, *heap_)) {
    return *result;
  }
  if (object.is(Type::string) && world_.reads_text && (name == "open" || name == "read_text")) {
    auto file = open_file({{object, arguments.at(name == "open" ? 0 : SIZE_MAX, make_string("r"))}});
    return name == "open" ? file : call_text_method(file, "read", {}, *heap_).value_or(Object{});
  }
  if (object.items != nullptr) {
    return call_container_method(object, name, arguments, *heap_);
  }
  if (object.is(Type::string)) {
    if (auto result = call_string_method(object, name, arguments, *heap_)) {
      return *result;
    }
    arguments.positional.insert(arguments.positional.begin(), object);
    return call_path_function(name, arguments, *world_.tree, *heap_).value_or(Object{});
  }
  note_unknown_call();
  return {};
}

Object Interpreter::call_symbol(const std::string& name, const Arguments& arguments) {
  if (world_.recorded.contains(name)) {
    return record(name, arguments);
  }
  if (const auto known = world_.constants.find(name + "()"); known != world_.constants.end()) {
    return known->second;
  }
  if (is_one_of(name, {"os.getenv", "os.environ.get"})) {
    Items keywords = arguments.keywords;
    const auto* fallback = keywords.find("default");
    return variable(arguments.at(0), arguments.at(1, fallback != nullptr ? *fallback : make_none()));
  }
  if (name == "os.environ.setdefault") {
    const auto value = variable(arguments.at(0), arguments.at(1));
    assign_item(make_symbol("os.environ"), arguments.at(0), value);
    return value;
  }
  if (name == "importlib.util.find_spec" && arguments.at(0).text == "torch") {
    return make_truth(true);
  }
  if (name == "importlib.import_module" || name == "__import__") {
    jumps_.raised = jumps_.raised || catches_imports_;
  }
  const bool refuses_none = is_one_of(
      name, {"os.path.join", "pathlib.Path", "packaging.version.parse", "packaging.version.Version", "int", "float"});
  if (name == "sys.exit" || name == "exit" || includes(world_.failing, name) ||
      (refuses_none && arguments.at(0).is(Type::none))) {
    return raise_error();
  }
  if (is_one_of(name, {"open", "io.open", "codecs.open"})) {
    return open_file(arguments);
  }
  if (name == "exec") {
    note_unseen_assignments();
  }
  if (auto answer = call_about_program(name, arguments)) {
    return *answer;
  }
  if (name.ends_with("BuildExtension.with_options")) {
    return make_symbol(name.substr(0, name.rfind('.')));
  }
  auto result = call_builtin(name, arguments, *heap_);
  if (!result && contains(name, ".")) {
    result = call_path_function(name, arguments, *world_.tree, *heap_);
  }
  if (!result && world_.reads_text) {
    result = call_text_function(name, arguments, *heap_);
  }
  if (!result) {
    note_unknown_call();
  }
  return result.value_or(Object{});
}

// Gives nothing unless the call looks for or runs a program of which it is known whether it is installed.
std::optional<Object> Interpreter::call_about_program(const std::string& name, const Arguments& arguments) {
  const auto command = arguments.at(0);
  const bool looks = is_one_of(name, {"shutil.which", "distutils.spawn.find_executable"});
  const bool runs =
      name.starts_with("subprocess.") && command.is(Type::list) && !includes(arguments.keywords.keys, "shell");
  if (!looks && !runs && name != "os.system") {
    return std::nullopt;
  }
  const auto line = runs ? item_of(command, make_integer(0)).text : command.text;
  const auto program = world_.programs.find(line.substr(0, line.find(' ')));
  if (program == world_.programs.end()) {
    return std::nullopt;
  }
  if (program->second) {
    return looks ? make_string("/usr/bin/" + program->first) : Object{};
  }
  if (runs) {
    return raise_error();
  }
  return looks ? make_none() : make_integer(1);
}

// An sdist often lacks the README or the requirements that its setup.py opens. Hidden files are not in the tree.
Object Interpreter::open_file(Arguments arguments) {
  constexpr std::size_t most_files = 200;
  const auto* named_mode = arguments.keywords.find("mode");
  const auto mode = arguments.at(1, named_mode != nullptr ? *named_mode : make_string("r"));
  const auto path = arguments.at(0).is(Type::string) ? path_in_project(arguments.at(0).text) : std::nullopt;
  const bool reads = path && mode.text.starts_with('r');
  has_written_ = has_written_ || !mode.text.starts_with('r');
  // A script may write a file before it reads it, which must not keep its requirements from being known.
  if (reads && !has_written_ && !world_.reads_text && !contains("/" + *path, "/.") && !world_.tree->has_file(*path)) {
    return raise_error();
  }
  const auto* text = reads && world_.reads_text && files_read_.size() < most_files ? world_.tree->read(*path) : nullptr;
  if (text == nullptr) {
    note_unknown_call();
    return {};
  }
  add_once(files_read_, *path);
  return make_open_file(*text, *heap_);
}

Object Interpreter::variable(const Object& name, const Object& fallback) {
  if (!name.is(Type::string)) {
    return {};
  }
  if (constexpr std::size_t most_noted = 200; variables_read_.size() < most_noted) {
    add_once(variables_read_, name.text);
  }
  const auto found = world_.variables.find(name.text);
  return found != world_.variables.end() ? found->second : fallback;
}

Object Interpreter::record(const std::string& name, const Arguments& arguments) {
  Object result = heap_->dictionary();
  result.type = Type::record;
  result.text = name;
  result.sure = arguments.sure;
  *result.items = arguments.keywords;
  const auto& parameters = world_.recorded.at(name);
  for (std::size_t i = 0; i < std::min(parameters.size(), arguments.positional.size()); ++i) {
    heap_->store(*result.items, parameters[i], arguments.positional[i], true);
  }
  calls_.push_back(result);
  return result;
}

Interpreter::Scope Interpreter::bind_parameters(const Node& parameters, Arguments arguments) {
  Scope scope;
  std::size_t next = 0;
  for (const auto& parameter : parameters.children) {
    if (parameter.kind == Syntax::star) {
      // The first of them takes the remaining positional arguments, if there are any.
      const auto rest = arguments.positional.begin() + static_cast<std::ptrdiff_t>(next);
      const bool takes_rest = rest != arguments.positional.end();
      scope[parameter.text] =
          takes_rest ? heap_->list({rest, arguments.positional.end()}, arguments.keywords.open) : Object{};
      next = arguments.positional.size();
    } else if (next < arguments.positional.size()) {
      scope[parameter.text] = arguments.positional[next++];
    } else if (const auto* named = arguments.keywords.find(parameter.text)) {
      scope[parameter.text] = *named;
    } else {
      scope[parameter.text] = arguments.keywords.open ? Object{} : evaluate(parameter.children[0]);
    }
  }
  return scope;
}

Object Interpreter::call_function(const Node& definition, Arguments arguments) {
  constexpr int deepest = 200;
  if (depth_ > deepest || flow_ != Flow::onward) {
    return {};
  }
  const int call_line = line_;
  scopes_.push_back(bind_parameters(definition.children[0], std::move(arguments)));
  const int outer_doubt = is_sure() ? 0 : 1;
  auto outer_jumps = std::exchange(jumps_, {});
  auto outer_result = std::exchange(result_, std::nullopt);
  // A generator is followed to its end at once.
  const bool is_generator = definition.children.size() > 2;
  const auto yielded = is_generator ? heap_->list() : Object{};
  auto* outer_produced = std::exchange(produced_, yielded.items);
  doubts_ += outer_doubt;
  execute(definition.children[1]);
  doubts_ -= outer_doubt;
  produced_ = outer_produced;
  Object value = is_generator ? yielded : result_.value_or(make_none());
  if (flow_ == Flow::onward && !is_generator) {
    value = heap_->either(value, make_none());
  }
  if (flow_ == Flow::raised) {
    error_calls_.push_back(call_line);
  } else {
    flow_ = Flow::onward;
  }
  outer_jumps.raised = outer_jumps.raised || jumps_.raised;
  jumps_ = outer_jumps;
  result_ = std::move(outer_result);
  scopes_.pop_back();
  return value;
}

}  // namespace rocmcheck::python
