cmake_minimum_required(VERSION 3.18)
project(cgbench VERSION 1.3.0 DESCRIPTION "Benchmark harness for Linux cgroup CPU isolation" LANGUAGES C)

option(CGBENCH_WERROR "Treat warnings as errors" OFF)
option(CGBENCH_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(CGBENCH_TESTS "Build the unit tests and benchmark peers" OFF)
option(CGBENCH_FUZZ "Build the libFuzzer targets (needs clang and CGBENCH_SANITIZE)" OFF)
option(CGBENCH_PORTABLE "Also build the programs of the portable archive" OFF)
option(CGBENCH_GO "Build the Go service where Go is installed" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET libcgroup>=2.0 hwloc>=2.4 jansson yaml-0.1 smartcols libpcre2-8)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.80)

add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings
                    -Wformat -Wformat-security -Wvla -Wundef -Wno-format-truncation -fstack-protector-strong)
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  # Integer constants are enums here, and C lets them meet doubles.
  add_compile_options(-Wno-unknown-warning-option -Wno-enum-float-conversion)
endif()
if(CGBENCH_WERROR)
  add_compile_options(-Werror)
endif()
if(CGBENCH_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -DCGBENCH_SANITIZE)
  add_link_options(-fsanitize=address,undefined)
endif()
if(CGBENCH_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
add_link_options(-Wl,-z,relro,-z,now -Wl,--as-needed)

# Builds every YAML file of workloads/<folder> into the program, as the table <table>.
function(embed table folder)
  file(GLOB files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/workloads/${folder}/*.yaml")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(file IN LISTS files)
    get_filename_component(name "${file}" NAME_WE)
    file(READ "${file}" hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" text "${hex}")
    string(APPEND rows "    {\"${name}\", \"${text}\"},\n")
  endforeach()
  file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/${table}.c" CONTENT
       "#include \"cgbench/workload.h\"\nconst struct builtin_file ${table}[] = {\n${rows}};\nconst size_t ${table}_count = COUNT(${table});\n")
endfunction()
embed(studies studies)
embed(kernel_checks checks)

file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.c src/*/*/*.c workloads/*.c)
list(REMOVE_ITEM core_sources "${PROJECT_SOURCE_DIR}/src/cli/main.c")
file(RELATIVE_PATH libexec_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBEXECDIR}/cgbench")

add_library(cgbench_core STATIC ${core_sources} "${PROJECT_BINARY_DIR}/studies.c" "${PROJECT_BINARY_DIR}/kernel_checks.c")
target_include_directories(cgbench_core PUBLIC include)
target_compile_definitions(cgbench_core PUBLIC _GNU_SOURCE CGBENCH_VERSION="${PROJECT_VERSION}"
                           PRIVATE CGBENCH_LIBEXEC_FROM_BIN="${libexec_from_bin}")
target_link_libraries(cgbench_core PUBLIC PkgConfig::LIBS Threads::Threads m)

add_executable(cgbench src/cli/main.c)
target_link_libraries(cgbench PRIVATE cgbench_core)
install(TARGETS cgbench)

file(GLOB http_sources CONFIGURE_DEPENDS workloads/http/*.c)
add_executable(cgbench-http ${http_sources})
target_link_libraries(cgbench-http PRIVATE cgbench_core PkgConfig::CURL)
add_dependencies(cgbench cgbench-http)
install(TARGETS cgbench-http DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/cgbench")

find_program(GO go PATHS /usr/local/go/bin)
if(CGBENCH_GO AND GO AND NOT CMAKE_CROSSCOMPILING)
  file(GLOB go_sources CONFIGURE_DEPENDS workloads/go/*)
  add_custom_command(OUTPUT cgbench-go-service DEPENDS ${go_sources} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/workloads/go"
                     COMMAND ${CMAKE_COMMAND} -E env "GOCACHE=${PROJECT_BINARY_DIR}/go-cache" CGO_ENABLED=0 GOFLAGS=-buildvcs=false
                             "${GO}" build -trimpath "-ldflags=-s -w" -o "${PROJECT_BINARY_DIR}/cgbench-go-service" . VERBATIM)
  add_custom_target(go_service ALL DEPENDS cgbench-go-service)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/cgbench-go-service" DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/cgbench")
endif()

include(scripts/package.cmake OPTIONAL)
if(CGBENCH_TESTS OR CGBENCH_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
