find_program(NODE node REQUIRED)

option(GRIDLOOM_FUZZ "Build the fuzzer in place of the tests. It needs Clang." OFF)
if(GRIDLOOM_FUZZ)
  target_compile_options(gridloom PUBLIC -fsanitize=fuzzer-no-link)
  add_executable(gridloom_fuzz fuzz.cpp)
  target_link_libraries(gridloom_fuzz PRIVATE gridloom -fsanitize=fuzzer)

  # Fails on the first crash, internal error or slow input, which it saves in the build folder.
  set(GRIDLOOM_FUZZ_SECONDS 600 CACHE STRING "How long to fuzz")
  add_custom_target(fuzz
    COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz-seeds.mjs ${CMAKE_CURRENT_BINARY_DIR}
    COMMAND gridloom_fuzz seeds -dict=dictionary.txt -max_len=2048 -timeout=20
            -max_total_time=${GRIDLOOM_FUZZ_SECONDS}
    USES_TERMINAL)
  return()
endif()

find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)

# Random kernels, with the answers that JavaScript itself gives.
set(GRIDLOOM_RANDOM_KERNELS 200 CACHE STRING "How many random kernels to test")
set(generator ${CMAKE_CURRENT_SOURCE_DIR}/random-kernels.mjs)
set(random_kernels ${CMAKE_CURRENT_BINARY_DIR}/random-kernels.txt)
add_custom_command(
  OUTPUT ${random_kernels}
  COMMAND ${NODE} ${generator} ${GRIDLOOM_RANDOM_KERNELS} ${random_kernels}
  DEPENDS ${generator} ${PROJECT_SOURCE_DIR}/e2e/conformance/cases/random/numbers.mjs)
set_source_files_properties(random_test.cpp PROPERTIES
  COMPILE_DEFINITIONS RANDOM_KERNELS="${random_kernels}")

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(gridloom_tests harness.cpp strict_device.cpp ${tests} ${random_kernels})
target_link_libraries(gridloom_tests PRIVATE gridloom GTest::gtest_main)
# Tables of cases take far longer to optimise than to run.
target_compile_options(gridloom_tests PRIVATE -O0)
target_precompile_headers(gridloom_tests PRIVATE <gtest/gtest.h>)
add_test(NAME gridloom_tests COMMAND gridloom_tests)

add_executable(gridloom_benchmarks EXCLUDE_FROM_ALL benchmarks.cpp)
target_link_libraries(gridloom_benchmarks PRIVATE gridloom benchmark::benchmark)

# Gives clang-tidy a command for the sources that are built elsewhere.
add_library(gridloom_other_sources OBJECT EXCLUDE_FROM_ALL fuzz.cpp package/main.cpp)
target_link_libraries(gridloom_other_sources PRIVATE gridloom)
