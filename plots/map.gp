# Who wins: a bar for each workload. Columns: unused, the row, and a stretch's two ends.
# gnuplot's own key would lay these long titles out differently for each terminal.
unset key
do for [i=1:series] {
    set label word(titles, i) at screen 0.04 + 0.43 * ((i-1) % 2), from_top(key_top + 8 + 18 * ((i-1) / 2)) \
        left font small offset 0.5, -0.3 point pointtype 5 linecolor rgb colour(i)
}
plot for [i=1:series] data index i-1 using 1:2:3:4:($2-0.36):($2+0.36) with boxxyerror \
         fillstyle solid noborder linecolor rgb colour(i)
