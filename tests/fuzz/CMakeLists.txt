# Every build knows it, so that scripts/lint checks it. Only the preset fuzz can link it.
add_library(headroom_fuzz_entry OBJECT EXCLUDE_FROM_ALL fuzz_input.cpp)
target_link_libraries(headroom_fuzz_entry PUBLIC headroom_engine)

if(CMAKE_CXX_FLAGS MATCHES fuzzer)
    add_executable(fuzz-input ../support/specimens.cpp ../support/further_questions.cpp ../support/paths.cpp)
    target_compile_definitions(fuzz-input PRIVATE
        HEADROOM_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HEADROOM_BINARY_DIR="${PROJECT_BINARY_DIR}")
    target_link_libraries(fuzz-input PRIVATE headroom_fuzz_entry)
    target_link_options(fuzz-input PRIVATE -fsanitize=fuzzer)
endif()
