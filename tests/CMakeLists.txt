pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE cgbench_core PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endforeach()
target_link_options(test_rounds PRIVATE -Wl,--wrap=heat_run,--wrap=clock_now_ns,--wrap=folder_sync)

# One program fuzzes every parser; CGBENCH_FUZZ_TARGET picks which.
if(CGBENCH_FUZZ)
  add_executable(fuzz fuzz/fuzz.c)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz OBJECT fuzz/fuzz.c)
endif()
target_link_libraries(fuzz PRIVATE cgbench_core)

add_executable(burner bench/burner.c)
target_compile_definitions(burner PRIVATE _GNU_SOURCE)
target_link_libraries(burner PRIVATE Threads::Threads)

foreach(peer minimal plain_prime chase)
  add_executable(${peer} bench/${peer}.c)
  target_compile_definitions(${peer} PRIVATE _GNU_SOURCE)
endforeach()
