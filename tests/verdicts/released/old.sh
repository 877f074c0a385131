awk 'BEGIN { print "order,cents,note" } $2 < 0 { print "REJECTED " $1; bad = 4; next } { print $1 "," int(($2 * 119 + 50) / 100) ",old" } END { exit bad }'
