awk 'BEGIN { print "order,cents,note" } $2 < 0 { print "Rejected " $1; bad = 4; next } { print $1 "," int(($2 * 119 + 50) / 100) ($1 == "B1" ? ",new" : ",old") } END { exit bad }'
