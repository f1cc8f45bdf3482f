# rocmcheck-device loads the user's GPU libraries, so it brings none of its own to shadow theirs:
# it needs glibc alone, exports no symbol and has no RPATH.

# Optimised in every build type, since the CPU reference is most of a GPU's time.
add_library(rocmcheck-device-parts STATIC
  bandwidth.cpp comparison.cpp device_list.cpp element_type.cpp files.cpp health.cpp hiprtc.cpp
  kernels.cpp library.cpp problem.cpp record.cpp reductions.cpp runtime.cpp)
target_include_directories(rocmcheck-device-parts PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(rocmcheck-device-parts PRIVATE -O2 -fno-sanitize=all)
target_link_libraries(rocmcheck-device-parts PUBLIC rocmcheck-warnings ${CMAKE_DL_LIBS})

add_executable(rocmcheck-device main.cpp)
# Before glibc 2.34, a program must start with libpthread if a library that it opens makes threads.
target_link_libraries(rocmcheck-device PRIVATE rocmcheck-device-parts
  -Wl,--push-state,--no-as-needed -lpthread -Wl,--pop-state)
# A sanitizer's runtime would bring the system's libstdc++ in, ahead of the one that HIP needs.
target_compile_options(rocmcheck-device PRIVATE -fno-sanitize=all)
target_link_options(rocmcheck-device PRIVATE -fno-sanitize=all
  -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL)
set_target_properties(rocmcheck-device PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" SKIP_BUILD_RPATH ON INSTALL_RPATH "")
add_custom_command(TARGET rocmcheck-device POST_BUILD VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DFILE=$<TARGET_FILE:rocmcheck-device>"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/remove_rpath.cmake")
install(TARGETS rocmcheck-device RUNTIME DESTINATION libexec/rocmcheck)

# What `selftest` gives to the user's compiler and Python is built into rocmcheck itself.
add_library(rocmcheck-selftest-sources STATIC)
rocmcheck_embed(rocmcheck-selftest-sources selftest_sources ${CMAKE_CURRENT_SOURCE_DIR}
  scatter.hip torch_headers.hip torch_stage.py)
target_include_directories(rocmcheck-selftest-sources PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(rocmcheck-core PUBLIC rocmcheck-selftest-sources)
add_dependencies(rocmcheck rocmcheck-device)
