# Runs at every build, so that results name the commit that they came from. configure_file leaves
# an unchanged header alone, so nothing is recompiled for it.
execute_process(COMMAND git -C ${SOURCE} describe --always --dirty --abbrev=12 --exclude=*
                OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT COMMIT OR NOT EXISTS ${SOURCE}/.git)
  set(COMMIT unknown)
endif()
configure_file(${SOURCE}/cmake/build_facts.h.in ${HEADER} @ONLY ESCAPE_QUOTES)
