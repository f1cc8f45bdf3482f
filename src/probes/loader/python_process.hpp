#pragma once

#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"
#include "probes/loader/link_check.hpp"

namespace rocmcheck {

// The judged interpreter as a process, into which torch and then each extension is loaded. Members throw FormatError.
class PythonProcess {
 public:
  // `sample` is any of the libraries to come. It tells the platform when the interpreter is not known.
  PythonProcess(const Host& host, const Knowledge& knowledge, const Facts& facts, LibraryStore& store,
                const LibraryFile& sample);
  PythonProcess(const PythonProcess&) = delete;
  PythonProcess(PythonProcess&&) = delete;
  PythonProcess& operator=(const PythonProcess&) = delete;
  PythonProcess& operator=(PythonProcess&&) = delete;
  ~PythonProcess() = default;

  struct Attempt {
    LibraryLoad load;
    bool symbols_were_checked = true;
  };

  // `import torch`, which stays in the process. `module` is torch._C.
  Attempt import_torch(const PlacedLibrary& module);
  // In a copy of the process, after the `preloads`.
  Attempt try_loading(const PlacedLibrary& library, const std::vector<PlacedLibrary>& preloads);

  std::optional<Version> glibc_version() const;
  bool stack_is_executable() const;
  // Whether torch's libraries use the std::string of the C++11 ABI.
  std::optional<bool> torch_uses_cxx11_abi() const;
  std::uint16_t machine() const { return machine_; }

 private:
  void start();
  void add_step(const ProcessImage& process, OpenStep step, Attempt& attempt);
  void add_clues(const ProcessImage& process, LibraryLoad& load);

  const Host* host_;
  const Knowledge* knowledge_;
  const Facts* facts_;
  LibraryStore* store_;
  PlacedLibrary program_;
  std::uint16_t machine_;
  LibrarySearch search_;
  ProcessImage process_;
  LinkCheck link_check_;
  Strings torch_folders_;
};

}  // namespace rocmcheck
