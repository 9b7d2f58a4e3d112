# Columns: GFLOP a joule, the bar's number, unused, unused, label.
set xlabel 'GFLOP for each joule: longer is better'
set xrange [0:*]
unset ytics
unset key
plot for [i=1:series] data index i-1 using 1:2:(0):1:($2-0.2):($2+0.2) with boxxyerror \
         fillstyle solid noborder linecolor rgb colour(i), \
     for [i=1:series] data index i-1 using (0):($2-0.35):5 with labels left offset 0.5, 0
