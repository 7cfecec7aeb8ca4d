cmake_minimum_required(VERSION 3.25)
project(pirkit_examples LANGUAGES CXX)

find_package(pirkit REQUIRED)
foreach(example count_ops fuse_silu join_relus tiny_target)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE pirkit::pirkit)
endforeach()
