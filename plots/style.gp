# The look that all plots share. Each plot's own script sets `name`, `heading`, `subheading`,
# `rows` and `tall` before loading this; then its axes, and `series`, `titles` and `colours`, one for
# each block of its data; and then loads one of the other scripts here. Those only draw.
# `breakeven report` copies them all beside its data anew each time, so edit a copy of that folder.
set encoding utf8
if (!exists('ending')) { ending = 'svg' }
# A plot is narrow for its letters, so that they stay legible on a phone and in half a printed page.
width = 480
small = ',13'
squeeze = 0
# In pixels from the top: where the key starts, and where the plot does.
key_top = subheading eq '' ? 30 : 50
plot_top = key_top + (tall ? 88 : rows ? 60 : 56)
# A plot with a labelled row for each thing is as tall as they need.
# A `tall` one packs them closer, and repeats its scale above them.
height = plot_top + (tall ? 60 + 20 * rows : rows ? 60 + 27 * rows : 300)
from_top(pixels) = 1 - real(pixels) / height
if (ending eq 'svg') {
    set terminal svg size width,height noenhanced font 'sans-serif,15' background '#FFFFFF'
    small = ',14'
    squeeze = -2
} else {
    if (strstrt(GPVAL_TERMINALS, 'pngcairo') > 0) {
        set terminal pngcairo size 1.5*width,1.5*height noenhanced font 'sans,14' linewidth 1.4 pointscale 2
    } else {
        set terminal png size 1.5*width,1.5*height noenhanced truecolor
    }
}
set output name.'.'.ending
data = name.'.dat'
colour(i) = word(colours, i)
shape(i) = word('7 5 9 11 15', i) + 0

set label heading at screen 0.5, from_top(16) center
set label subheading at screen 0.5, from_top(36) center
set tmargin at screen from_top(plot_top)
set border 3 linecolor rgb '#777777'
set tics nomirror out scale 0.5 textcolor rgb '#222222'
set grid linetype 1 linecolor rgb '#E4E4E4'
set key at screen 0.5, from_top(key_top) center top vertical maxrows 2 reverse Left samplen 1 width squeeze font small
set rmargin 3
set xtics offset 0, 0.3
set ytics offset 0.5, 0
set xlabel offset 0, 0.6
if (rows) {
    set yrange [rows - 0.5:-0.5]
    set ytics () scale 0 font small
    set xtics font small
    set grid noytics
    set border 1
    set bmargin at screen 60.0 / height
    set errorbars 0.7
}
if (tall) {
    set border 5
    set x2tics nomirror out scale 0.5 offset 0, -0.4 font small textcolor rgb '#222222'
}
