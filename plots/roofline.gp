# Columns: flops a byte, flops a second, 0 for a corner of the roof or 1 for a workload, unused, label.
set datafile missing NaN
plot for [i=1:series] data index i-1 using 1:($3 == 0 ? $2 : NaN) with lines \
         linewidth 2.5 linecolor rgb colour(i) title word(titles, i), \
     for [i=1:series] data index i-1 using 1:($3 == 1 ? $2 : NaN) with points \
         pointtype shape(i) pointsize 0.9 linecolor rgb colour(i) notitle, \
     data index 0 using 1:($3 == 1 ? $2 : NaN):($1 < 5 ? '' : strcol(5)) with labels \
         right rotate by 90 offset 0, -0.6 font small notitle, \
     data index 0 using 1:($3 == 1 ? $2 : NaN):($1 < 5 ? strcol(5) : '') with labels \
         center offset 0, 0.9 font small notitle
