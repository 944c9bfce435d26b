package figure

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Arcs is a sentence with arrows from heads to their dependents. In characters the
// words run down the page, and only the arrows of Above are drawn.
type Arcs struct {
	Words        []string
	Tags         []string // under the words; may be nil
	Above, Below []Arc
	Remarks      []string // beside the words, in characters only; may be nil
}

// An Arc points to Word from Head, or from outside the sentence if that is negative.
type Arc struct {
	Head, Word int
	Text       string
	Color      Color
	Wrong      bool // dashed, so that colour is not the only clue
}

func (a Arc) ends() (from, to int) {
	if a.Head < 0 {
		return a.Word, a.Word
	}
	return min(a.Head, a.Word), max(a.Head, a.Word)
}

// stack returns the height of each arc, from 1: above every shorter one that it
// shares a gap between words with. An arc from outside is above all that pass its word.
func stack(arcs []Arc, words int) (level []int, top int) {
	order := make([]int, len(arcs))
	for i := range order {
		order[i] = i
	}
	length := func(i int) int {
		from, to := arcs[i].ends()
		return cmp.Or(to-from, words)
	}
	slices.SortStableFunc(order, func(i, j int) int { return length(i) - length(j) })
	level, used := make([]int, len(arcs)), make([]int, words+1) // used[t] is for the gap before word t
	for _, i := range order {
		from, to := arcs[i].ends()
		gaps := used[from+1 : to+1]
		if from == to {
			gaps = used[from : from+2]
		}
		level[i] = slices.Max(gaps) + 1
		for g := range gaps {
			gaps[g] = level[i]
		}
		top = max(top, level[i])
	}
	return level, top
}

var arcType = typeface{size: 9.5}

func (a Arcs) layout() box {
	const gap, pitch, rise = 12, 15, 15
	centers, x := make([]float64, len(a.Words)), 0.0
	room := make([]float64, len(a.Words)) // that labels need between a word and the one before
	for _, arc := range slices.Concat(a.Above, a.Below) {
		if from, to := arc.ends(); to > from && arc.Text != "" {
			for t := from + 1; t <= to; t++ {
				room[t] = max(room[t], (arcType.width(Shorten(arc.Text, maxWord))+26)/float64(to-from))
			}
		}
	}
	for t, word := range a.Words {
		width := max(wordType.width(Shorten(word, maxWord)), 14)
		if a.Tags != nil {
			width = max(width, arcType.width(Shorten(a.Tags[t], maxWord)))
		}
		if t > 0 {
			x = max(x, centers[t-1]+room[t]-width/2)
		}
		centers[t], x = x+width/2, x+width+gap
	}
	above, top := stack(a.Above, len(a.Words))
	below, bottom := stack(a.Below, len(a.Words))
	base := rise*float64(top) + 6
	return box{x - gap, base + 2*pitch + rise*float64(bottom) + 6, func(p painter, x, y float64) {
		for t, word := range a.Words {
			p.text(Shorten(word, maxWord), wordType, point{x + centers[t], y + base + 0.6*pitch}, 0.5, 0)
			if a.Tags != nil {
				p.text(Shorten(a.Tags[t], maxWord), typeface{size: arcType.size, color: Gray}, point{x + centers[t], y + base + 1.5*pitch}, 0.5, 0)
			}
		}
		for i, arc := range a.Above {
			arc.paint(p, x, centers, y+base, -rise*float64(above[i]))
		}
		for i, arc := range a.Below {
			arc.paint(p, x, centers, y+base+2*pitch, rise*float64(below[i]))
		}
	}}
}

// paint draws the arc from the line y out to y + height.
func (a Arc) paint(p painter, x float64, centers []float64, y, height float64) {
	const corner = 5
	out := math.Copysign(1, height)
	tip, label := point{x + centers[a.Word], y}, point{x + centers[a.Word], y + height}
	path := []point{label, tip}
	if a.Head >= 0 {
		way := math.Copysign(1, float64(a.Word-a.Head))
		start := x + centers[a.Head] + way*max(3, 11-math.Abs(height)/7) // higher arcs leave nearer the middle
		path = []point{{start, y}, {start, y + height - out*corner}, {start + way*corner, y + height},
			{tip.x - way*corner, y + height}, {tip.x, y + height - out*corner}, tip}
		label.x = (start + tip.x) / 2
	}
	p.stroke(a.Color, 1.2, a.Wrong, path)
	p.fill(a.Color, 1, []point{tip, {tip.x - 3, y + 6*out}, {tip.x + 3, y + 6*out}})
	if text := Shorten(a.Text, maxWord); text != "" {
		width := arcType.width(text)
		p.fill(White, 1, rect{label.x - width/2 - 1, label.y - 5, width + 2, 10}.outline())
		p.text(text, typeface{size: arcType.size, color: a.Color}, label, 0.5, 0)
	}
}

// The directions in which lines leave a character, as bits of an index into joints.
const (
	north = 1 << iota
	south
	west
	east
)

var joints = []rune(" │││─┘┐┤─└┌├─┴┬┼")

func (a Arcs) lines(t Terminal) []string {
	level, top := stack(a.Above, len(a.Words))
	type cell struct {
		lines int
		color Color
	}
	grid, tips := make([][]cell, len(a.Words)), make([]*Arc, len(a.Words))
	for w := range grid {
		grid[w] = make([]cell, top)
	}
	for i, arc := range a.Above {
		draw := func(row, column, lines int) {
			c := &grid[row][column]
			if c.lines |= lines; arc.Wrong {
				c.color = arc.Color
			}
		}
		from, to := arc.ends()
		turn := top - level[i]
		for row := from; row < to; row++ {
			draw(row, turn, south)
			draw(row+1, turn, north)
		}
		for _, row := range []int{from, to} {
			draw(row, turn, east)
			for column := turn + 1; column < top; column++ {
				draw(row, column, west|east)
			}
		}
		tips[arc.Word] = &a.Above[i]
	}
	names, tags := make([]string, len(a.Words)), make([]string, len(a.Words))
	for w, word := range a.Words {
		if names[w] = Shorten(word, maxWord); a.Tags != nil {
			tags[w] = t.in(Gray, Shorten(a.Tags[w], maxWord))
		}
	}
	lines := make([]string, len(a.Words))
	for w := range lines {
		var drawn strings.Builder
		for _, c := range grid[w] {
			drawn.WriteString(t.in(c.color, string(joints[c.lines])))
		}
		tip := " "
		if arc := tips[w]; arc != nil && arc.Wrong {
			tip = t.in(arc.Color, "×")
		} else if arc != nil {
			tip = ">"
		}
		lines[w] = drawn.String() + tip + " " + padRight(names[w], widest(names)+1) + padRight(tags[w], widest(tags)+1)
		if tips[w] != nil && tips[w].Text != "" {
			lines[w] += Shorten(tips[w].Text, maxWord) + " "
		}
		if a.Remarks != nil {
			lines[w] += t.in(Red, Clean(a.Remarks[w]))
		}
	}
	return lines
}
