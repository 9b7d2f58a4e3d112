# Columns: the measured time, and the estimated one. The first block is the line where they agree.
plot data index 0 using 1:2 with lines linewidth 1.5 linecolor rgb colour(1) notitle, \
     for [i=2:series] data index i-1 using 1:2 with points \
         pointtype shape(i-1) pointsize 0.35 linecolor rgb colour(i) title word(titles, i)
