# Break-evens, a row for each node. Columns: the best guess, the row, and the bracket's two ends.
do for [row=1:rows-1] {
    set arrow from graph 0, first row - 0.5 to graph 1, first row - 0.5 nohead linecolor rgb '#BBBBBB'
}
plot for [i=1:series] data index i-1 using 1:2:3:4 with xerrorbars \
         linewidth 2.5 pointtype shape(i) pointsize 0.6 linecolor rgb colour(i) title word(titles, i)
