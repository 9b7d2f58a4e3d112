# Speed against type. Columns: the type's place, operations a second, unused, unused, gain.
# The first line's labels lie under it, and the others' above. No gain gets no label.
plot for [i=1:series] data index i-1 using 1:2 with linespoints \
         linewidth 2 pointtype shape(i) pointsize 0.6 linecolor rgb colour(i) title word(titles, i), \
     for [i=1:series] data index i-1 using 1:2:(strcol(5) eq '1.00×' ? '' : strcol(5)) with labels \
         offset 0, (i == 1 ? -0.7 : 0.7) font small textcolor rgb '#222222' notitle
