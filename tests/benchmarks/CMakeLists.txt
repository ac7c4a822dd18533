add_executable(engine-timings cold_drags.cpp engine_timings.cpp)
target_link_libraries(engine-timings PRIVATE headroom_engine nlohmann_json::nlohmann_json)

add_executable(placement-timings placement_timings.cpp)
target_link_libraries(placement-timings PRIVATE headroom_engine)

add_executable(collective-timings collective_timings.cpp)
target_link_libraries(collective-timings PRIVATE headroom_engine)

add_executable(sampling-errors sampling_errors.cpp)
target_link_libraries(sampling-errors PRIVATE headroom_engine)

add_custom_target(benchmarks DEPENDS sampling-errors engine-timings placement-timings collective-timings make-halo-sample)

if(MPI_C_FOUND)
    foreach(program neighbours patterns planted scalers sleepers)
        add_executable(${program} programs/${program}.cpp)
        target_compile_definitions(${program} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
        target_link_libraries(${program} PRIVATE headroom_options MPI::MPI_C)
        add_dependencies(benchmarks ${program})
    endforeach()
    target_compile_options(planted PRIVATE -g -fno-optimize-sibling-calls)
endif()
