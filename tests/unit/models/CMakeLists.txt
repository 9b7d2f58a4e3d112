foreach(name margins reading drawing replay)
  add_executable(test_model_${name} test_${name}.c)
  target_link_libraries(test_model_${name} PRIVATE real_clock harness device)
endforeach()
target_sources(test_model_replay PRIVATE fuzz.c)

set(endings ubj txt)
get_target_property(features file_formats INTERFACE_COMPILE_DEFINITIONS)
if(HAVE_JSON_C IN_LIST features)
  list(APPEND endings json)
endif()

# A larger set of fixtures may lie beside the checkout.
set(models)
foreach(ending IN LISTS endings)
  file(GLOB found ${FIXTURES}/models/trained/*.${ending}
       ${PROJECT_SOURCE_DIR}/../shared/fixtures/models/*.${ending})
  list(APPEND models ${found})
endforeach()
file(GLOB corpus CONFIGURE_DEPENDS ${FIXTURES}/models/corpus/*/*)

add_test(NAME model-margins COMMAND test_model_margins ${models})
add_test(NAME model-replay COMMAND test_model_replay ${corpus})
foreach(name reading drawing)
  add_test(NAME model-${name} COMMAND test_model_${name} ${FIXTURES}/models)
endforeach()

set(FORESTS_PYTHON ${PYTHON3} CACHE FILEPATH "A Python that has XGBoost and LightGBM")
add_test(NAME model-libraries
         COMMAND ${FORESTS_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_libraries.py
                 $<TARGET_FILE:test_model_margins>)
set_tests_properties(model-libraries PROPERTIES SKIP_RETURN_CODE 77)
if(NOT FORESTS_PYTHON OR NOT json IN_LIST endings)
  set_tests_properties(model-libraries PROPERTIES DISABLED ON)
endif()

# Built on request, by clang whichever compiler builds the rest.
file(GLOB readers ${PROJECT_SOURCE_DIR}/bench/io/models/*.c)
set(support encoding error files memory text)
list(TRANSFORM support REPLACE ".+" "${PROJECT_SOURCE_DIR}/bench/support/\\0.c")
add_custom_target(fuzz_models
    COMMAND clang -std=c11 -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
            -D_GNU_SOURCE -DHAVE_JSON_C -I${PROJECT_SOURCE_DIR}/bench -I${PROJECT_BINARY_DIR}/bench
            -I${PROJECT_SOURCE_DIR}/bench/include
            ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.c ${readers} ${support} ${PROJECT_SOURCE_DIR}/bench/io/dtype.c
            -ljson-c -lm
            -o ${PROJECT_BINARY_DIR}/fuzz_models
    VERBATIM)
add_dependencies(fuzz_models build_facts)
