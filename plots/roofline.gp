# Columns: flops a byte, flops a second, 0 for a corner of the roof or 1 for a workload, where along
# the axis its label stands, and the label. The labels hang from `level`.
# The corners get no dot, by falling far below the plot: a block with no points is warned of.
plot for [i=1:series] data index i-1 using 1:($3 == 0 ? $2 : NaN) with lines \
         linewidth 2.5 linecolor rgb colour(i) title word(titles, i), \
     for [i=1:series] data index i-1 using 1:($3 == 1 ? $2 : $2 * 1e-30) with points \
         pointtype shape(i) pointsize 0.7 linecolor rgb colour(i) notitle, \
     data index 0 using 1:2:($3 * ($4 - $1)):($3 * (level - $2)) with vectors nohead \
         linecolor rgb '#999999' notitle, \
     data index 0 using ($3 == 1 ? $4 : $1):(level):($3 == 1 ? strcol(5) : '') with labels \
         right rotate by 90 offset 0, -0.1 font small notitle
