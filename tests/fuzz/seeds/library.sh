# shellcheck shell=bash

echo 'ONE { global: *; };' >versions
for style in gnu sysv; do
  echo '#include <string>
    namespace outer { std::string inner(int); }
    std::string call() { return outer::inner(1) + "!"; }' |
    g++ -x c++ -Os -s -shared -fPIC - -o "$style.so" \
      "-Wl,--hash-style=$style,--version-script=versions,-soname=libseed.so,-rpath=/lib,-z,noseparate-code"
done
rm versions
