// Package display turns values into text, tables and pictures, for a notebook
// or a terminal.
//
// A cell's last value shows itself, and [Show] shows any others. The library's
// results, gonum's matrices and plots, and images are drawn; a [Displayer] says
// what to draw in its place; anything else is printed as fmt would, and cut
// short if it is huge.
//
// [Line], [Scatter], [Function], [Histogram], [Bar], [HeatMap] and [Images] make
// quick pictures, and [Table], [Markdown], [LaTeX] and [HTML] rich text.
// [SideBySide] arranges values, a [Slot] updates one in place, and [Save] writes
// one to a file. [Record] names a result, for a sweep to gather.
//
// [Interact] puts sliders on any function, and [ExploreInput], [ExploreFit],
// [ExploreErrors] and [ExploreCost] are ready-made ones.
//
// Only programs that host cells need [Render], [Escape], [Connect] and [WithProgress].
package display
