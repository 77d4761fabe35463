# One test, so that its files share one build. Sanitizers would not reach the package's library.
if(NOT EDGEPIPE_SANITIZE)
    check(python /usr/bin/python3 -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
    # It starts first, or it would end the run alone on one core.
    set_tests_properties(python PROPERTIES COST 60)
endif()
