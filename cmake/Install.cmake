# The installed tree is relocatable: rocmcheck finds its helper and any bundled libraries relative to itself.

# Installers make commands only of a wheel's scripts. The rest of the tree is its data.
if(SKBUILD)
  set(program_folder ${SKBUILD_SCRIPTS_DIR})
else()
  set(program_folder bin)
endif()

install(TARGETS rocmcheck DESTINATION ${program_folder})
install(FILES man/rocmcheck.1 DESTINATION share/man/man1)
install(FILES man/rocmcheck-rules.5 DESTINATION share/man/man5)
install(FILES completions/rocmcheck.bash DESTINATION share/bash-completion/completions RENAME rocmcheck)
install(FILES completions/_rocmcheck DESTINATION share/zsh/site-functions)
install(FILES LICENSE docs/report.schema.json DESTINATION share/doc/rocmcheck)

# RPATH comes before LD_LIBRARY_PATH, and RUNPATH after it: a loaded module must not swap our libraries.
target_link_options(rocmcheck PRIVATE LINKER:--disable-new-dtags)
set_target_properties(rocmcheck PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
