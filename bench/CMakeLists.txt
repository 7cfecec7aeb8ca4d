find_package(benchmark REQUIRED)

add_executable(bench_stages stages.cpp)
pirkit_internal_target(bench_stages)
target_link_libraries(bench_stages PRIVATE pirkit-commands benchmark::benchmark)
