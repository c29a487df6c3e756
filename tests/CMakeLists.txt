find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_program(NODE node REQUIRED)

# Random kernels, with the answers that JavaScript itself gives.
set(GRIDLOOM_RANDOM_KERNELS 200 CACHE STRING "How many random kernels to test")
set(generator ${CMAKE_CURRENT_SOURCE_DIR}/random-kernels.mjs)
set(random_kernels ${CMAKE_CURRENT_BINARY_DIR}/random-kernels.txt)
add_custom_command(
  OUTPUT ${random_kernels}
  COMMAND ${NODE} ${generator} ${GRIDLOOM_RANDOM_KERNELS} ${random_kernels}
  DEPENDS ${generator})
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
