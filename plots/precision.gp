# Speed against type. Columns: the type's place, operations a second, unused, unused, gain.
# The first line's labels lie under it, and the others' above, each on a white ground.
# No gain gets no label.
set xlabel 'Each label is that line’s gain over its own f32.' font small offset 0, 0.5
set style textbox opaque noborder margins 0.3, 0.3
plot for [i=1:series] data index i-1 using 1:2 with linespoints \
         linewidth 2 pointtype shape(i) pointsize 0.6 linecolor rgb colour(i) title word(titles, i), \
     for [i=1:series] data index i-1 using 1:2:(strcol(5) eq '1.00×' ? '' : strcol(5)) with labels \
         boxed offset 0, (i == 1 ? -0.7 : 0.7) font small textcolor rgb '#222222' notitle
