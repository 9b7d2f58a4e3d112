# Bars that start at 1x. Columns: speed-up, the bar's number, its two ends, and its label.
unset grid
set lmargin at screen 0.52
set border 0
set ytics scale 0 font small
unset xtics
set arrow from first 1, graph 0 to first 1, graph 1 nohead front linewidth 1.5 linecolor rgb '#000000'
plot for [i=1:series] data index i-1 using 1:2:3:4:($2-0.33):($2+0.33) with boxxyerror \
         fillstyle solid noborder linecolor rgb colour(i) title word(titles, i), \
     for [i=1:series] data index i-1 using 4:2:5 with labels left offset 0.5, 0 notitle
