cmake_minimum_required(VERSION 3.28)
project(gridloom CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(GRIDLOOM_SANITIZE "Build with ASan and UBSan" OFF)

# Constants have to fold alike everywhere, so no build may fuse a multiply with an add.
add_compile_options(-Wall -Wextra -fno-exceptions -ffp-contract=off)
if(GRIDLOOM_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -O1 -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()
if(EMSCRIPTEN)
  add_compile_options(-Oz -flto -fno-rtti -DNDEBUG -DEMSCRIPTEN_HAS_UNBOUND_TYPE_NAMES=0)
endif()

add_subdirectory(src)
if(EMSCRIPTEN)
  add_subdirectory(bindings)
else()
  enable_testing()
  add_subdirectory(tests)
endif()
