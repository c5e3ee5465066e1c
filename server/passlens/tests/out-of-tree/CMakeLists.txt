# Two pass plugins outside LLVM's tree, with a lit suite. `it/lit_suites.rs` builds and checks them.
cmake_minimum_required(VERSION 3.20)
project(out-of-tree C CXX)

find_package(LLVM REQUIRED CONFIG)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})
include_directories(include)
if(NOT LLVM_ENABLE_RTTI)
  add_compile_options(-fno-rtti)
endif()

foreach(plugin FindAdds SplitAdds)
  add_library(${plugin} SHARED lib/${plugin}.cpp)
endforeach()

set(SUITE_SOURCE_DIR "${PROJECT_SOURCE_DIR}/test")
set(SUITE_LIBRARY_SUFFIX "${CMAKE_SHARED_LIBRARY_SUFFIX}")
configure_file(test/lit.site.cfg.py.in test/lit.site.cfg.py @ONLY)
