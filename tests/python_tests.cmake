# add_python_test(SCRIPT ENVIRONMENT) adds test_NAME.py as the test NAME. Each case under a
# @unittest.skip... line becomes the test NAME.CASE instead, so that ctest reports its skip and the
# other cases' pass. A file with any other skip is reported as skipped, unless it fails.

find_program(PYTHON3 python3)
if(PYTHON3)  # it may be a version manager's script, which each test would wait for
  execute_process(COMMAND ${PYTHON3} -c "import sys; print(sys.executable)"
                  OUTPUT_VARIABLE PYTHON3 OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

function(cases_that_may_skip script result)
  file(STRINGS ${script} lines REGEX "^    (@unittest\\.skip|def test_)")
  string(REGEX MATCHALL "@unittest\\.skip|def test_[A-Za-z0-9_]+" marks "${lines}")
  string(REGEX MATCHALL "skip;def [A-Za-z0-9_]+" cases "${marks}")
  string(REPLACE "skip;def test_" "" cases "${cases}")
  set(${result} "${cases}" PARENT_SCOPE)
endfunction()

function(add_unittest name environment)
  add_test(NAME ${name} COMMAND ${PYTHON3} -B ${ARGN} --verbose) # which says why it skips
  # unittest ends with status 0 whatever it skipped, and says so only in its last line.
  set_tests_properties(${name} PROPERTIES
      SKIP_RETURN_CODE 77 SKIP_REGULAR_EXPRESSION "\nOK \\(skipped=[0-9]+\\)\n;\nRan 0 tests in [0-9.]+s\n\n(OK|NO)"
      TIMEOUT 600 DISABLED $<NOT:$<BOOL:${PYTHON3}>> ENVIRONMENT "${environment}")
endfunction()

function(add_python_test script environment)
  string(REGEX REPLACE "^.*/test_(.*)\\.py$" "\\1" name ${script})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  cases_that_may_skip(${script} cases)
  foreach(case IN LISTS cases)
    add_unittest(${name}.${case} "${environment}" ${script} -k *.test_${case})
  endforeach()
  list(TRANSFORM cases PREPEND test_)
  list(JOIN cases "," apart)
  add_unittest(${name} "${environment};CASES_APART=${apart}" ${script})
endfunction()
