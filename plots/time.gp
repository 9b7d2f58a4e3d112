# Lines with bands. Columns: position, value, low, high.
plot for [i=1:series] data index i-1 using 1:3:4 with filledcurves \
         fillstyle transparent solid 0.2 noborder linecolor rgb colour(i) notitle, \
     for [i=1:series] data index i-1 using 1:2 with linespoints \
         linewidth 2 pointtype shape(i) pointsize 0.5 linecolor rgb colour(i) title word(titles, i)
