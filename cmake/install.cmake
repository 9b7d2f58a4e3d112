# What `cmake --install` and CPack deliver, and what find_package(breakeven) finds.
# A command installs its own helpers.

# The resources keep the source tree's layout, so the program and the docs' links work in either.
install(TARGETS breakeven EXPORT breakeven)
install(FILES README.md DESTINATION ${RESOURCES})
install(DIRECTORY plots data docs DESTINATION ${RESOURCES}
        REGEX "/docs/.*\\.py$|/__pycache__$" EXCLUDE
        REGEX "/data/machines/.+/(plots|report\\.html|(headline|roofs|speedups|accuracy)\\.csv)$" EXCLUDE)
install(DIRECTORY examples DESTINATION ${RESOURCES} OPTIONAL USE_SOURCE_PERMISSIONS
        REGEX "/examples/([^/]+/)?(build(-[^/]*)?|results|__pycache__)$" EXCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/breakeven.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
install(FILES cmake/completion.bash RENAME breakeven
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# `try` links these into a whole program, and builds the sources with the LLVM that it finds.
if(TARGET breakeven_program)
  set(engine bench/commands/try/program)
  install(TARGETS breakeven_program DESTINATION lib/breakeven)
  install(FILES ${PROJECT_BINARY_DIR}/tuned.link ${PROJECT_BINARY_DIR}/offload.link
          DESTINATION lib/breakeven)
  install(FILES ${engine}/exchange.h ${engine}/tables.h DESTINATION ${RESOURCES}/${engine})
  install(DIRECTORY ${engine}/offload ${engine}/device DESTINATION ${RESOURCES}/${engine})
endif()
install(FILES cmake/llvm.sh cmake/apt.sh DESTINATION ${RESOURCES}/cmake)

# A plug-in sees a copy of the public header, and so none of its neighbours in bench/include/.
configure_file(bench/include/breakeven.h include/breakeven.h COPYONLY)
add_library(public_header INTERFACE)
target_include_directories(public_header INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
install(FILES bench/include/breakeven.h TYPE INCLUDE)
install(TARGETS public_header EXPORT breakeven INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set_target_properties(public_header PROPERTIES EXPORT_NAME breakeven)
set_target_properties(breakeven PROPERTIES EXPORT_NAME program)
export(EXPORT breakeven NAMESPACE breakeven:: FILE breakevenTargets.cmake)
install(EXPORT breakeven NAMESPACE breakeven:: FILE breakevenTargets.cmake
        DESTINATION lib/cmake/breakeven)
foreach(file breakevenConfig.cmake architectures.cmake)
  configure_file(cmake/${file} ${file} COPYONLY)
  install(FILES cmake/${file} DESTINATION lib/cmake/breakeven)
endforeach()
include(CMakePackageConfigHelpers)
write_basic_package_version_file(breakevenConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/breakevenConfigVersion.cmake DESTINATION lib/cmake/breakeven)

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_CONTACT "breakeven" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION "It times paired OpenMP and CUDA kernels, transfers included, checks
every answer, and gives each break-even as a bracket.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot, libopenblas0, libfftw3-single3, libfftw3-double3, gcc, libc6-dev, binutils")
set(flavour cpu)
if(HAVE_CUDA)
  # Not a dependency: a toolkit is often a module or a plain folder, which dpkg knows nothing of.
  set(major ${CUDAToolkit_VERSION_MAJOR})
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS
         ", libcublas${major} | libcublas-${major}-${CUDAToolkit_VERSION_MINOR}")
  set(flavour cuda${major}.${CUDAToolkit_VERSION_MINOR})
endif()
set(CPACK_SYSTEM_NAME ${flavour}-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
