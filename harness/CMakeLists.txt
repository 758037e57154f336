cmake_minimum_required(VERSION 3.25)
project(fraglab VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -pthread)
set(FRAGLAB_SANITIZE "" CACHE STRING "Such as address+undefined, in a build folder of its own")
if(FRAGLAB_SANITIZE)
  string(REPLACE "+" "," sanitizers -fsanitize=${FRAGLAB_SANITIZE})
  add_compile_options(${sanitizers} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  # GCC 12's run-times collide with a program that the kernel has placed at random.
  add_link_options(${sanitizers} -no-pie)
endif()
# A directory's files are compiled as one, so that the libraries' headers are parsed, and their
# templates instantiated, once. `make lint` turns this off, and so checks that each stands alone.
option(CMAKE_UNITY_BUILD "Compile the files of each directory as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# GCC would spend a tenth of its time collecting garbage, to save a fifth of its memory.
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(--param=ggc-min-heapsize=786432)
endif()
include_directories(${PROJECT_SOURCE_DIR})
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH FRAGLAB_SOURCE_DIR)

set(FRAGLAB_STATIC "" CACHE PATH "Debian's libraries, unpacked, for scripts/static")
if(FRAGLAB_STATIC)
  include_directories(SYSTEM ${FRAGLAB_STATIC}/usr/include
    ${FRAGLAB_STATIC}/usr/include/${FRAGLAB_MULTIARCH})
  # Debian has no libfmt.a.
  add_compile_definitions(FMT_HEADER_ONLY)
  set(archives_libarchive archive nettle acl lzma zstd lz4 bz2 z xml2)
  set(archives_libxxhash xxhash)
  set(archives_pugixml pugixml)
  set(archives_re2 re2)
  foreach(library fmt libarchive libxxhash pugixml re2 tomlplusplus)
    add_library(PkgConfig::${library} INTERFACE IMPORTED)
    foreach(archive ${archives_${library}})
      target_link_libraries(PkgConfig::${library} INTERFACE
        ${FRAGLAB_STATIC}/usr/lib/${FRAGLAB_MULTIARCH}/lib${archive}.a)
    endforeach()
  endforeach()
else()
  find_package(PkgConfig REQUIRED)
  foreach(library fmt libarchive libxxhash pugixml re2 tomlplusplus)
    pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
  endforeach()
endif()
find_path(mustache_folder mustache.hpp PATH_SUFFIXES kainjow HINTS ${FRAGLAB_STATIC}/usr/include
  NO_CACHE REQUIRED)
include_directories(SYSTEM ${mustache_folder})
# Not looked for, so that only the tests need them.
set(gmock gmock_main gmock gtest)

# A program finds the project's files through a link beside it.
foreach(folder . tests e2e)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${FRAGLAB_SOURCE_DIR} ${PROJECT_BINARY_DIR}/${folder}/fraglab-data SYMBOLIC)
endforeach()

# Most code waits on guests and compilers, and optimising it would only lengthen the first build.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
foreach(level 0 1)
  add_library(headers-O${level} OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_compile_options(headers-O${level} PRIVATE -O${level})
  target_link_libraries(headers-O${level} PkgConfig::fmt PkgConfig::re2)
  target_precompile_headers(headers-O${level} PRIVATE precompiled.h)
endforeach()
function(optimise target level)
  if(FRAGLAB_SANITIZE AND level EQUAL 1)
    set(level 0)
  endif()
  target_compile_options(${target} PRIVATE -O${level})
  # GCC 12 crashes on headers that were precompiled at another level.
  if(TARGET headers-O${level})
    target_precompile_headers(${target} REUSE_FROM headers-O${level})
  endif()
endfunction()

# A stage is a folder, built as a library that links only the stages before it.
# Its unit tests, if any, are in tests/NAME.
add_custom_target(unit-tests)
function(unit_test name library)
  add_executable(test-${name} EXCLUDE_FROM_ALL ${ARGN})
  optimise(test-${name} 0)
  target_compile_definitions(test-${name} PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  target_link_libraries(test-${name} ${library} ${gmock})
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
  add_dependencies(unit-tests test-${name})
endfunction()
function(stage name level)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${name} STATIC ${sources})
  optimise(${name} ${level})
  target_link_libraries(${name} PUBLIC ${ARGN})
  file(GLOB tests CONFIGURE_DEPENDS tests/${name}/*.cpp)
  if(tests)
    unit_test(${name} ${name} ${tests})
  endif()
endfunction()

# re2 is among the precompiled headers, so every stage needs its flags.
stage(util 1 PkgConfig::fmt PkgConfig::libxxhash PkgConfig::re2)
# It touches every byte of the workload, in an emulated guest.
stage(integrity 2 util)
set_source_files_properties(integrity/block.cpp PROPERTIES COMPILE_OPTIONS -O3)
stage(scan 1 integrity)
stage(program 1 integrity)
stage(evidence 1 util)
stage(unpack 0 util PkgConfig::libarchive)
stage(doctor 1 util PkgConfig::tomlplusplus)
# Every line of a log passes through these. At -O3, GCC 12 warns wrongly of fmt::join. The hottest
# functions are `flatten`, since for what is not inlined the linker may pick a copy at -O0.
set_source_files_properties(doctor/lines.cpp doctor/prefix.cpp doctor/messages.cpp doctor/log.cpp
  doctor/stack.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(doctor/reports.cpp doctor/rules.cpp doctor/subsystems.cpp
  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
stage(intake 0 doctor unpack)
target_link_libraries(test-doctor intake)
stage(result 1 integrity)
stage(ownership 0 result)
stage(kernel 0 ownership unpack)
stage(image 0 kernel PkgConfig::libarchive PkgConfig::tomlplusplus)
stage(guest 0 image)
stage(bringup 0 guest evidence program)
stage(kinds 0 bringup)
stage(scenario 0 kinds PkgConfig::tomlplusplus)
stage(trial 0 scenario)
stage(verdict 1 result)
stage(report 1 verdict ownership scan doctor PkgConfig::pugixml)
stage(hosttools 0 report intake)
stage(campaign 0 trial report)
foreach(name hosttools campaign)
  target_compile_definitions(${name} PRIVATE FRAGLAB_VERSION="${PROJECT_VERSION}")
endforeach()

# The pages' templates and style, the man page and doctor's rules are compiled in, as raw strings.
# FORM is given each file's @name@ and @text@.
function(embed output pattern form)
  file(GLOB paths CONFIGURE_DEPENDS ${pattern})
  foreach(path ${paths})
    cmake_path(GET path FILENAME name)
    string(REPLACE .mustache "" name ${name})
    file(READ ${path} text)
    set(text "R\"page(${text})page\"")
    string(CONFIGURE "${form}" item @ONLY)
    string(APPEND all "${item}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  file(CONFIGURE OUTPUT embedded/${output}.inc CONTENT "@all@" @ONLY)
endfunction()
embed(pages report/pages/* "{\"@name@\", @text@},\n")
embed(fraglab.1.roff cli/fraglab.1.roff "@text@")
embed(rules doctor/rules/*.toml "@text@,\n")
foreach(name doctor report)
  target_include_directories(${name} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS agent/*.cpp)
add_executable(fraglab-agent ${sources})
optimise(fraglab-agent 1)
target_link_libraries(fraglab-agent scan doctor program)
# A guest gets this host's loader and libraries there, apart from its own.
target_link_options(fraglab-agent PRIVATE
  LINKER:--dynamic-linker=/host/ld.so,--disable-new-dtags,-rpath,/host)
set_target_properties(fraglab-agent PROPERTIES SKIP_BUILD_RPATH ON)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(fraglab ${sources})
optimise(fraglab 0)
target_link_libraries(fraglab campaign hosttools)
target_include_directories(fraglab PRIVATE ${PROJECT_BINARY_DIR}/embedded)
# Not add_dependencies(), which would hold back the compiling too.
set_property(TARGET fraglab PROPERTY LINK_DEPENDS $<TARGET_FILE:fraglab-agent>)

add_executable(fraglab-standalone EXCLUDE_FROM_ALL standalone/main.cpp)
# Dropping unused code spares it libxml2's ICU. The linker warns of getaddrinfo, but numeric
# addresses need no shared library.
optimise(fraglab-standalone 0)
target_link_libraries(fraglab-standalone hosttools -static -s -Wl,--gc-sections)
set_target_properties(fraglab-standalone PROPERTIES OUTPUT_NAME fraglab RUNTIME_OUTPUT_DIRECTORY node)

include(${FRAGLAB_SOURCE_DIR}/packaging/install.cmake)

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(fraglab-bench EXCLUDE_FROM_ALL ${sources})
optimise(fraglab-bench 0)
target_link_libraries(fraglab-bench trial)
target_compile_definitions(fraglab-bench PRIVATE FRAGLAB="$<TARGET_FILE:fraglab>")
add_dependencies(fraglab-bench fraglab)

# End-to-end tests run the built command as a user would.
foreach(name cli guests doctor browser full mutants)
  file(GLOB sources CONFIGURE_DEPENDS tests/e2e/${name}*.cpp)
  add_executable(e2e-${name} EXCLUDE_FROM_ALL ${sources} tests/e2e/fraglab.cpp)
  optimise(e2e-${name} 0)
  target_compile_definitions(e2e-${name} PRIVATE
    FRAGLAB="$<TARGET_FILE:fraglab>" FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  target_link_libraries(e2e-${name} util ${gmock})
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
optimise(fuzz-targets 1)
target_link_libraries(fuzz-targets doctor evidence integrity)
add_executable(fraglab-fuzz EXCLUDE_FROM_ALL tests/fuzz/fuzzer.cpp)
target_link_libraries(fraglab-fuzz fuzz-targets -fsanitize=fuzzer)
unit_test(fuzz fuzz-targets tests/fuzz/replay_test.cpp)
