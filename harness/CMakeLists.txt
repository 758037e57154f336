cmake_minimum_required(VERSION 3.25)
project(fraglab VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  # Orchestration waits on guests; -O2 would only lengthen the first build.
  add_compile_options(-O1)
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror)
include_directories(${PROJECT_SOURCE_DIR})
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH FRAGLAB_SOURCE_DIR)

find_package(Threads REQUIRED)
find_package(GTest REQUIRED)
find_package(PkgConfig REQUIRED)
option(FRAGLAB_STATIC "Only for fraglab-node, in a build folder of its own")
if(FRAGLAB_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
  set(PKG_CONFIG_ARGN --static)
  # Debian has no libfmt.a.
  add_compile_definitions(FMT_HEADER_ONLY)
  add_library(PkgConfig::fmt INTERFACE IMPORTED)
endif()
foreach(library fmt libarchive libxxhash pugixml re2 tomlplusplus)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()

# A program finds the project's files through a link beside it.
foreach(folder . tests e2e)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${FRAGLAB_SOURCE_DIR} ${PROJECT_BINARY_DIR}/${folder}/fraglab-data SYMBOLIC)
endforeach()

# A stage is a folder, built as a library that links only the stages before it.
# Its unit tests, if any, are in tests/NAME.
add_custom_target(unit-tests)
function(unit_test name library)
  add_executable(test-${name} EXCLUDE_FROM_ALL ${ARGN})
  target_compile_options(test-${name} PRIVATE -O0)
  target_compile_definitions(test-${name} PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  target_link_libraries(test-${name} ${library} GTest::gmock_main)
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
  add_dependencies(unit-tests test-${name})
endfunction()
function(stage name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  file(GLOB tests CONFIGURE_DEPENDS tests/${name}/*.cpp)
  if(tests)
    unit_test(${name} ${name} ${tests})
  endif()
endfunction()

stage(util PkgConfig::fmt PkgConfig::libxxhash Threads::Threads)
stage(integrity util)
# It touches every byte of the workload, in an emulated guest.
target_compile_options(integrity PRIVATE -O2)
set_source_files_properties(integrity/block.cpp PROPERTIES COMPILE_OPTIONS -O3)
stage(scan integrity)
stage(evidence util PkgConfig::re2)
stage(doctor util PkgConfig::libarchive PkgConfig::re2)
# Every line of a log passes through these.
set_source_files_properties(doctor/lines.cpp doctor/log.cpp doctor/stack.cpp PROPERTIES
  COMPILE_OPTIONS -O3)
stage(result integrity PkgConfig::re2)
stage(kernel util PkgConfig::re2)
stage(scenario result kernel PkgConfig::tomlplusplus)
stage(image kernel PkgConfig::libarchive PkgConfig::tomlplusplus)
stage(guest image)
stage(trial scenario guest evidence)
stage(verdict result)
stage(report verdict scan doctor PkgConfig::pugixml)
stage(field report)
set_source_files_properties(field/program.cpp PROPERTIES
  COMPILE_DEFINITIONS FRAGLAB_VERSION="${PROJECT_VERSION}")
stage(campaign trial report)

# The pages' templates and style, and the man page, are compiled in, as raw strings.
foreach(path report/files.html.mustache report/index.html.mustache report/report.html.mustache
    report/page.css cli/fraglab.1.roff)
  cmake_path(GET path FILENAME name)
  file(READ ${path} page)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"page(@page@)page\"" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endforeach()
target_include_directories(report PRIVATE ${PROJECT_BINARY_DIR}/embedded)

file(GLOB sources CONFIGURE_DEPENDS agent/*.cpp)
add_executable(fraglab-agent ${sources})
target_link_libraries(fraglab-agent scan doctor)
# The guests have no libarchive, and the agent reads no bundle.
target_link_options(fraglab-agent PRIVATE -Wl,--as-needed)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(fraglab ${sources})
target_link_libraries(fraglab campaign field)
target_include_directories(fraglab PRIVATE ${PROJECT_BINARY_DIR}/embedded)
add_dependencies(fraglab fraglab-agent)

add_executable(fraglab-node EXCLUDE_FROM_ALL node/main.cpp)
# Dropping unused code spares it libxml2's ICU. The linker warns of getaddrinfo, but numeric
# addresses need no shared library.
target_link_libraries(fraglab-node field -static -s -Wl,--gc-sections)
set_target_properties(fraglab-node PROPERTIES OUTPUT_NAME fraglab RUNTIME_OUTPUT_DIRECTORY node)

# CLI11 takes long to optimise.
set_source_files_properties(cli/declare.cpp cli/main.cpp cli/manual.cpp field/declare.cpp
  field/program.cpp node/main.cpp bench/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

include(${FRAGLAB_SOURCE_DIR}/packaging/install.cmake)

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(fraglab-bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(fraglab-bench trial)
target_compile_definitions(fraglab-bench PRIVATE FRAGLAB="$<TARGET_FILE:fraglab>")
add_dependencies(fraglab-bench fraglab)

# End-to-end tests run the built command as a user would.
foreach(name cli guests doctor browser full mutants)
  file(GLOB sources CONFIGURE_DEPENDS tests/e2e/${name}*.cpp)
  add_executable(e2e-${name} EXCLUDE_FROM_ALL ${sources} tests/e2e/fraglab.cpp)
  target_compile_options(e2e-${name} PRIVATE -O0)
  target_compile_definitions(e2e-${name} PRIVATE
    FRAGLAB="$<TARGET_FILE:fraglab>" FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  target_link_libraries(e2e-${name} util GTest::gmock_main)
  set_target_properties(e2e-${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY e2e)
  add_dependencies(e2e-${name} fraglab)
endforeach()
# These boot guests themselves, and so look for the agent beside them.
foreach(name e2e-doctor e2e-full)
  target_link_libraries(${name} trial)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY .)
endforeach()

# `make fuzz` builds the fuzzer with clang, in a folder of its own. The test replays its finds.
add_library(fuzz-targets STATIC EXCLUDE_FROM_ALL tests/fuzz/targets.cpp)
target_link_libraries(fuzz-targets doctor evidence integrity)
add_executable(fraglab-fuzz EXCLUDE_FROM_ALL tests/fuzz/fuzzer.cpp)
target_link_libraries(fraglab-fuzz fuzz-targets -fsanitize=fuzzer)
unit_test(fuzz fuzz-targets tests/fuzz/replay_test.cpp)
