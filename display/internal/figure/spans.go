package figure

import "strings"

// Spans is a sentence with layers of labelled bars under its words. It wraps as text does.
type Spans struct {
	Words  []string
	Layers []Layer
}

// A Layer is one line of bars, which do not overlap and are in order.
type Layer struct {
	Name string
	Bars []Span
}

// A Span is a bar under the words from Start up to, but not including, End.
type Span struct {
	Start, End int
	Text       string
	Color      Color
	Wrong      bool // marked with a cross, so that colour is not the only clue
}

// maxWord bounds a word or a label, in characters.
const maxWord = 24

func (s Span) label() string {
	if s.Wrong {
		return "×" + Shorten(s.Text, maxWord)
	}
	return Shorten(s.Text, maxWord)
}

// A stretch is the words from first up to end, which share a line.
type stretch struct{ first, end int }

// set gives each word its left edge and a width that leaves room for the labels,
// in lines no longer than room. A line breaks within a bar only if it must.
func (s Spans) set(word, label func(string) float64, gap, room float64) (left, width []float64, lines []stretch) {
	left, width = make([]float64, len(s.Words)), make([]float64, len(s.Words))
	for t, w := range s.Words {
		width[t] = word(Shorten(w, maxWord))
	}
	joined := make([]bool, len(s.Words)) // a bar runs into the word from the one before
	for _, layer := range s.Layers {
		for _, bar := range layer.Bars {
			for t := bar.Start + 1; t < bar.End; t++ {
				joined[t] = true
			}
			lacking := label(bar.label()) + gap
			for _, w := range width[bar.Start:bar.End] {
				lacking -= w + gap
			}
			width[bar.End-1] += max(lacking, 0)
		}
	}
	x := 0.0
	for t := range s.Words {
		needed := width[t]
		for next := t + 1; !joined[t] && next < len(s.Words) && joined[next]; next++ {
			needed += gap + width[next]
		}
		if t == 0 || x+needed > room {
			lines, x = append(lines, stretch{first: t}), 0
		}
		left[t], lines[len(lines)-1].end = x, t+1
		x += width[t] + gap
	}
	return left, width, lines
}

// within returns the parts of the bars that lie on a line.
func (l Layer) within(line stretch) (bars []Span) {
	for _, bar := range l.Bars {
		if bar.Start, bar.End = max(bar.Start, line.first), min(bar.End, line.end); bar.Start < bar.End {
			bars = append(bars, bar)
		}
	}
	return bars
}

func (s Spans) marks(line stretch) bool {
	for _, layer := range s.Layers {
		if len(layer.within(line)) > 0 {
			return true
		}
	}
	return false
}

var wordType = typeface{size: 13}

func (s Spans) layout() box {
	const gap, pitch, padding = 6, 18, 3
	margin := 0.0
	for _, layer := range s.Layers {
		margin = max(margin, noteType.width(layer.Name)+10)
	}
	left, width, lines := s.set(wordType.width, func(label string) float64 { return tickType.width(label) + 2*padding }, gap, sentenceWidth-margin)
	boxes := make([]box, len(lines))
	for i, line := range lines {
		layers := s.Layers
		if !s.marks(line) {
			layers = nil
		}
		boxes[i] = box{margin + left[line.end-1] + width[line.end-1], pitch * float64(1+len(layers)), func(p painter, x, y float64) {
			for t := line.first; t < line.end; t++ {
				p.text(Shorten(s.Words[t], maxWord), wordType, point{x + margin + left[t], y + pitch/2}, 0, 0)
			}
			for _, layer := range layers {
				y += pitch
				p.text(layer.Name, noteType, point{x, y + pitch/2}, 0, 0)
				for _, bar := range layer.within(line) {
					r := rect{x + margin + left[bar.Start], y + 1, left[bar.End-1] + width[bar.End-1] - left[bar.Start], pitch - 2}
					p.fill(bar.Color.Tint(0.22), 1, r.outline())
					p.stroke(bar.Color, 1.5, false, r.outline()[:2])
					p.text(tickType.shorten(bar.label(), r.width-padding), typeface{size: tickType.size}, point{r.x + padding, y + pitch/2}, 0, 0)
				}
			}
		}}
	}
	return flow(boxes, 0, 0, 3)
}

func (s Spans) lines(t Terminal) (out []string) {
	margin := 0
	for _, layer := range s.Layers {
		margin = max(margin, columns(layer.Name)+2)
	}
	left, width, lines := s.set(func(word string) float64 { return float64(columns(word)) },
		func(label string) float64 { return float64(columns(label) + 2) }, 1, float64(t.Width-margin))
	for _, line := range lines {
		text := ""
		for w := line.first; w < line.end; w++ {
			text = padRight(text, margin+int(left[w])) + Shorten(s.Words[w], maxWord)
		}
		if out = append(out, text); !s.marks(line) {
			continue
		}
		for _, layer := range s.Layers {
			text = t.in(Gray, layer.Name)
			for _, bar := range layer.within(line) {
				inner := int(left[bar.End-1]+width[bar.End-1]-left[bar.Start]) - 2
				drawn := strings.Repeat("─", inner+2)
				if inner > 0 {
					label := truncate(bar.label(), inner)
					drawn = "[" + label + strings.Repeat("─", inner-columns(label)) + "]"
				}
				text = padRight(text, margin+int(left[bar.Start])) + t.in(bar.Color, drawn)
			}
			out = append(out, text)
		}
	}
	return out
}
