# Stacked shares. Columns: the bar's number, from and to in percent, unused, and a label:
# the size in the first block, and the whole time in the second.
set xlabel unit
set yrange [0:112]
set ytics 0, 25, 100 format '%g%%'
set xtics font small
set autoscale xfix
set offsets 0.2, 0.2, 0, 0
unset grid
plot for [i=1:series] data index i-1 using 1:2:($1-0.4):($1+0.4):2:3 with boxxyerror \
         fillstyle solid noborder linecolor rgb colour(i) title word(titles, i), \
     data index 0 using 1:(0):xtic(5) with dots linecolor rgb '#777777' notitle, \
     data index 1 using 1:(106):5 with labels font small notitle
