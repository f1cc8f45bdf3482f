# conda's compilers add an RPATH to everything that they link, whatever CMake asks for.
file(RPATH_REMOVE FILE "${FILE}")
