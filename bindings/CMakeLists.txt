file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(bindings OBJECT ${sources})
target_include_directories(bindings PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bindings PUBLIC gridloom embind)
target_link_options(bindings INTERFACE
  -Wno-version-check -fno-rtti --no-entry --emit-symbol-map
  # web/engine.ts hands over a compiled module, so the glue loads nothing.
  -sMINIMAL_RUNTIME -sMINIMAL_RUNTIME_STREAMING_WASM_COMPILATION -sEXPORT_KEEPALIVE
  -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web -sFILESYSTEM=0
  -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT -sTEXTDECODER=2
  -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=4MB -sSTACK_SIZE=2MB
  # Constants fold with the page's own Math, which also keeps libm out of the download.
  -sJS_MATH -Wl,--wrap=strtod)

# Every page loads `engine`. The `full` one adds the interpreter and the other targets, and
# `cpu` only the target WebAssembly.
file(GLOB tools CONFIGURE_DEPENDS tools/*.cpp)
add_executable(engine)
add_executable(full ${tools})
add_executable(cpu cpu/open.cpp)
foreach(name engine full cpu)
  target_link_libraries(${name} PRIVATE bindings)
  target_link_options(${name} PRIVATE --emit-tsd=${name}.d.mts)
  set_target_properties(${name} PROPERTIES SUFFIX .mjs)
endforeach()

add_executable(interleave unpack/interleave.cpp)
target_link_options(interleave PRIVATE
  -Wno-version-check --no-entry -sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=128KB)
set_target_properties(interleave PROPERTIES SUFFIX .wasm)
