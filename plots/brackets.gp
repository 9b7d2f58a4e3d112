# Break-evens, a row for each run. Columns: the best guess, the row, the bracket's ends, the run.
set grid noytics
set ytics scale 0 font small
plot for [i=1:series] data index i-1 using 1:2:3:4 with xerrorbars \
         linewidth 2.5 pointtype shape(i) pointsize 0.6 linecolor rgb colour(i) title word(titles, i), \
     for [i=1:series] data index i-1 using 1:(floor($2 + 0.5)):ytic(5) with dots linecolor rgb '#FFFFFF' notitle
