find_package(benchmark REQUIRED)

add_executable(bench_stages stages.cpp)
pirkit_internal_target(bench_stages)
target_link_libraries(bench_stages PRIVATE pirkit-commands benchmark::benchmark)

add_executable(bench_floor floor.cpp)
pirkit_internal_target(bench_floor)
target_link_libraries(bench_floor PRIVATE pirkit)
pirkit_use_simdjson(bench_floor)
pirkit_link_for_quick_start(bench_floor)
