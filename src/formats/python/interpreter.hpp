#pragma once

#include <functional>
#include <set>

#include "formats/python/library.hpp"

namespace rocmcheck::python {

// Works out what a build script would do, without running it. Whatever it cannot know is `unknown`. Under a condition
// that it cannot decide it follows both branches, and what they add to a list is not `sure`.
class Interpreter {
 public:
  Interpreter(World world, Heap& heap) : world_(std::move(world)), heap_(&heap) {}

  // Gives the recorded calls in order, each `sure` if it is surely made. The module must outlive them.
  std::vector<Object> run(const Node& module);
  // False when the script has a statement that is not understood, would raise an error, or is too long to follow.
  bool understood() const { return understood_ && flow_ != Flow::raised && !heap_->is_exhausted(); }
  // The line of the error that surely ends the script, if one does.
  std::optional<int> stopping_line() const;
  // The lines of the calls that led there, innermost first.
  const std::vector<int>& stopping_calls() const { return error_calls_; }
  // The environment variables that the script asked for, in order.
  const Strings& variables_read() const { return variables_read_; }
  // The files of the tree whose text the script was given, in order.
  const Strings& files_read() const { return files_read_; }

 private:
  using Scope = std::map<std::string, Object, std::less<>>;
  using Action = std::function<void()>;
  enum class Flow : std::uint8_t { onward, continued, broke, returned, raised };

  // The jumps that may have been taken on the way here.
  struct Jumps {
    bool continued = false;
    bool broke = false;
    bool returned = false;
    bool raised = false;
  };

  // run_statements.cpp
  void execute(const Node& node);
  void assign(const Node& target, const Object& value);
  void assign_item(const Object& container, const Object& key, const Object& value);
  void update(const Node& node);
  void leave(const Node& node);
  void import(const Node& node);
  void note_unseen_assignments();
  void forget_globals(const Node& names);

  // run_control.cpp
  void branch(const Node& node);
  void follow_both(const Action& first, const Action& second);
  Flow follow_in_doubt(const Action& action);
  void merge_scope(const Scope& other);
  void loop(const Node& node);
  void iterate(const Node& node, const Object& item);
  void attempt(const Node& node);
  void note_unknown_call();
  void note_skipped(const Node& node);
  Object raise_error();
  bool is_sure() const;

  // evaluate.cpp
  Object evaluate(const Node& node);
  Object evaluate_node(const Node& node);
  Object look_up(const std::string& name);
  Object resolve(const std::string& dotted_name) const;
  Object attribute(const Object& object, const std::string& name);
  Object subscript(const Node& node);
  Object binary(const Node& node);
  Object logical(const Node& node);
  Object conditional(const Node& node);
  Object list(const Node& node);
  Object dictionary(const Node& node);
  Object comprehension(const Node& node);

  // run_calls.cpp
  Object call(const Node& node);
  Arguments arguments_of(const Node& node);
  Object call_method(const Object& object, const std::string& name, Arguments arguments);
  Object call_symbol(const std::string& name, const Arguments& arguments);
  Object call_function(const Node& definition, Arguments arguments);
  Scope bind_parameters(const Node& parameters, Arguments arguments);
  Object record(const std::string& name, const Arguments& arguments);
  Object open_file(Arguments arguments);
  Object variable(const Object& name, const Object& fallback);
  std::optional<Object> call_about_program(const std::string& name, const Arguments& arguments);

  World world_;
  Heap* heap_;
  std::deque<Scope> scopes_{1};
  std::vector<Object> calls_;
  std::optional<Object> result_;  // Of the function being followed.
  Items* produced_ = nullptr;     // By the comprehension or generator being followed.
  Flow flow_ = Flow::onward;
  Jumps jumps_;
  int doubts_ = 0;  // Undecided conditions around this point.
  int depth_ = 0;
  int line_ = 0;        // Of the last node that had one.
  int error_line_ = 0;  // Of the last error that was raised.
  std::vector<int> error_calls_;
  Strings variables_read_;
  Strings files_read_;
  bool has_written_ = false;                          // The script has opened a file for writing.
  std::set<std::string, std::less<>> skipped_names_;  // They are assigned in branches that were not taken.
  bool catches_imports_ = false;                      // Inside a `try` that goes on after a failed import.
  bool catches_errors_ = false;                       // Inside one that goes on after other errors too.
  bool sees_all_assignments_ = true;
  bool understood_ = true;
};

}  // namespace rocmcheck::python
