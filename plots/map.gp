# Who wins: a bar for each workload. Columns: unused, the row, and a stretch's two ends.
# With `marked`, the last block has the break-evens instead: the best guess, the row, the bracket.
zones = series - marked
# gnuplot's own key would lay these long titles out differently for each terminal.
unset key
do for [i=1:zones] {
    set label word(titles, i) at screen 0.1 + 0.45 * ((i-1) / 2), from_top(44 + 20 * ((i-1) % 2)) \
        left font small offset 0.5, -0.3 point pointtype 5 linecolor rgb colour(i)
}
bars = "for [i=1:zones] data index i-1 using 1:2:3:4:($2-0.36):($2+0.36) with boxxyerror \
        fillstyle solid noborder linecolor rgb colour(i)"
brackets = "data index zones using 1:2:3:4 with xerrorbars \
            linewidth 1.5 pointtype -1 linecolor rgb colour(series)"
eval 'plot '.bars.(marked ? ', '.brackets : '')
