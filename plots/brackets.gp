# Break-evens, a row for each node. Columns: the best guess, the row, and the bracket's two ends.
plot for [i=1:series] data index i-1 using 1:2:3:4 with xerrorbars \
         linewidth 2.5 pointtype shape(i) pointsize 0.6 linecolor rgb colour(i) title word(titles, i)
