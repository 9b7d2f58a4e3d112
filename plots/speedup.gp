# Speed-up against size. Columns: position, speed-up, low, high.
# With `marked`, the last block has the break-evens instead: the best guess, 1, the bracket's two
# ends, and the number of the series that it belongs to.
set arrow from graph 0, first 1 to graph 1, first 1 nohead linewidth 1.5 linecolor rgb '#000000'
set label 'GPU wins' at graph 0.02, 0.95 textcolor rgb '#555555' front
set label 'CPU wins' at graph 0.98, 0.05 right textcolor rgb '#555555' front
curves = series - marked
rgb(i) = int('0x'.colour(int(i))[2:7])
lines = "for [i=1:curves] data index i-1 using 1:3:4 with filledcurves \
         fillstyle transparent solid 0.2 noborder linecolor rgb colour(i) notitle, \
         for [i=1:curves] data index i-1 using 1:2 with linespoints \
         linewidth 2 pointtype shape(i) pointsize 0.4 linecolor rgb colour(i) title word(titles, i)"
marks = "data index curves using 1:2:3:4:(rgb(strcol(5))) with xerrorbars \
         linewidth 2.5 pointtype 13 pointsize 1 linecolor rgb variable notitle, \
         data index curves using 1:2 with points \
         pointtype 12 pointsize 1 linecolor rgb '#000000' title 'break-even'"
eval 'plot '.lines.(marked ? ', '.marks : '')
