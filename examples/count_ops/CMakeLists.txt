cmake_minimum_required(VERSION 3.25)
project(count_ops LANGUAGES CXX)

find_package(pirkit REQUIRED)
add_executable(count_ops count_ops.cpp)
target_link_libraries(count_ops PRIVATE pirkit::pirkit)
