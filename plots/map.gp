# Who wins: a bar for each workload. Columns: unused, the row, and a stretch's two ends.
# With `marked`, the last block has the break-evens instead: the best guess, the row, the bracket.
set key at screen 0.5, from_top(30) center top vertical maxrows 2
zones = series - marked
plot for [i=1:zones] data index i-1 using 1:2:3:4:($2-0.36):($2+0.36) with boxxyerror \
         fillstyle solid noborder linecolor rgb colour(i) title word(titles, i), \
     for [i=1:marked] data index zones using 1:2:3:4 with xerrorbars \
         linewidth 1.5 pointtype -1 linecolor rgb colour(series) notitle
