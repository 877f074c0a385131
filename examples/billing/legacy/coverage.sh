# Runs UB410 on stdin, and writes its coverage by COBOL line to the LCOV file "$1". `lastro coverage` calls this.
set -e
# With -g, the generated C refers to the COBOL lines, and so gcov counts those.
cobc -x -g -C -I legacy -o ub410.c legacy/UB410.cbl
cc --coverage -w $(cob-config --cflags) -o ub410 ub410.c $(cob-config --libs)
status=0
./ub410 || status=$?
# Line 1 stands for start-up code that the compiler generates.
gcov --stdout ub410.gcda | awk -F: '
  $3 == "Source" { print "SF:" $4; next }
  $1 ~ /[0-9#]/ && $2 + 0 > 1 { print "DA:" $2 + 0 "," $1 + 0 }' > "$1"
exit $status
