# A map. Each block is a class of speed-up. Columns: the size's number, calls, speed-up, unused, size.
set xlabel unit
set ylabel 'calls for each round trip'
set logscale y
set yrange [0.7:1450]
set ytics ('1' 1, '4' 4, '16' 16, '64' 64, '256' 256, '1,024' 1024)
set xtics font small
set autoscale xfix
unset grid
plot for [i=1:series] data index i-1 using 1:2:($1-0.48):($1+0.48):($2/1.39):($2*1.39):xtic(5) \
         with boxxyerror fillstyle solid noborder linecolor rgb colour(i) title word(titles, i)
