#!/bin/sh
# Usage: tests/run.sh BUILD CORES [CTEST_OPTION...]
# Runs the tests side by side. It first says how many there are, and last why any was skipped.
set -eu
cd "$1"
# Two more than the cores, as some tests mostly wait. Many use every core or start CUDA, so more
# than eight gain nothing.
at_once=$(($2 < 6 ? $2 + 2 : 8))
shift 2
logs=Testing/Temporary

echo "Running $(ctest --show-only "$@" | sed -n 's/^Total Tests: //p') tests."
rm -f $logs/LastTestsDisabled.log
status=0
ctest --output-on-failure -j $at_once "$@" || status=$?

# The reason is what unittest says of a skipped case, or else the test's last line.
[ ! -f $logs/LastTestsDisabled.log ] || awk '
    NR == FNR { sub(/^[0-9]+:/, ""); skipped[++count] = $0; next }
    /^[0-9]+\/[0-9]+ Test: / { name = $3 }
    /^Output:$/ { is_output = 1; next }
    /^<end of output>$/ { is_output = 0 }
    is_output && sub(/^.* \.\.\. skipped ["\047]/, "") { sub(/.$/, ""); reason[name] = $0 }
    is_output && /[a-z]/ { sub(/^(skipped|breakeven): /, ""); last_line[name] = $0 }
    END {
        print "\nSkipped, and why:"
        for (i = 1; i <= count; i++) {
            name = skipped[i]
            why = name in reason ? reason[name] : last_line[name]
            print "  " name ": " (why ? why : "the build found no Python or json-c for it")
        }
    }' $logs/LastTestsDisabled.log $logs/LastTest.log
exit $status
