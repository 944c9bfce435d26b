package display

import (
	"context"
	"fmt"
	"html"
	"strings"
	"time"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/display/internal/plain"
	"github.com/structpred/structpred/lib/sp"
)

const (
	progressDelay    = 400 * time.Millisecond // quicker calls show no bar
	progressInterval = 150 * time.Millisecond
	liveInterval     = 400 * time.Millisecond // JupyterLab drops output beyond 1 MB a second
)

// WithProgress returns a context under which the library's long calls show one
// progress bar, which updates in place and goes when they end, and their
// warnings. A cell's ctx is such a context.
func WithProgress(ctx context.Context) context.Context {
	return sp.WithProgress(ctx, (&meter{now: time.Now}).report)
}

// A meter turns reports into updates of one bar, at a pace that a front end can follow.
type meter struct {
	now     func() time.Time
	slot    Slot
	started time.Time // zero between tasks
	due     time.Time // of the next update
	visible bool
}

func (m *meter) report(p sp.Progress) {
	to, now := currentFrontEnd(), m.now()
	switch {
	case p.Warning != "":
		to.send(Output{Bundle: textBundle("warning: " + plain.Sprint(p.Warning)), Warning: true})
	case p.Finished:
		if m.visible {
			m.slot.put(to, Output{Bundle: textBundle(""), Progress: true})
		}
		m.started, m.visible = time.Time{}, false
	case m.started.IsZero():
		m.started, m.due = now, now.Add(progressDelay)
	case !now.Before(m.due):
		m.slot.put(to, Output{Bundle: progressBundle(p, now.Sub(m.started), to.dev), Progress: true})
		m.due, m.visible = m.now().Add(progressInterval), true
		if p.Live != nil && to.dev.Notebook {
			m.due = m.now().Add(liveInterval)
		}
	}
}

func progressBundle(p sp.Progress, elapsed time.Duration, dev Device) Bundle {
	const barWidth = 20
	task, bar, element := figure.Shorten(p.Task, 40), "", "<progress></progress>"
	status := elapsed.Round(time.Second).String()
	if p.Total > 0 {
		share := max(0, min(1, float64(p.Done)/float64(p.Total)))
		filled := int(barWidth * share)
		bar = strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled) + " "
		element = fmt.Sprintf(`<progress max="%d" value="%d"></progress>`, p.Total, p.Done)
		if status = fmt.Sprintf("%.0f%%, %s", 100*share, status); share >= 0.02 && share < 1 && p.Live == nil {
			status += fmt.Sprintf(", about %s left", max(time.Duration(float64(elapsed)*(1-share)/share), time.Second).Round(time.Second))
		}
	} else if p.Done > 0 {
		status = fmt.Sprintf("step %d, %s", p.Done, status)
	}
	if p.Status != "" { // its words tell more than the bar, and a terminal has no room for both
		bar, status = "", p.Status+"; "+status
	}
	// A line that reached the last column would wrap, and could not be redrawn.
	b := textBundle(figure.Shorten(task+" "+bar+status+latest(p.Live), dev.terminal().Width-1))
	if dev.Notebook {
		b.Data[mimeHTML] = fmt.Sprintf(`<div class="tex2jax_ignore mathjax_ignore">%s %s %s</div>`, html.EscapeString(task), element, html.EscapeString(status))
		if p.Live != nil {
			dev.Live = true
			live, err := Render(p.Live, dev)
			if err != nil {
				live = textBundle(err.Error())
			}
			b.Data[mimeHTML] += live.html()
		}
	}
	return b
}

// latest gives a solver's gap, or the last value of each line of a curve.
func latest(live any) string {
	if c, ok := live.(sp.Convergence); ok {
		return fmt.Sprintf(", gap %.2g", c.Gap())
	}
	curve, _ := live.(sp.Curve)
	text := ""
	for _, s := range curve.Series {
		if len(s.Y) > 0 && !s.Reference {
			text += fmt.Sprintf(", %s %.4g", s.Name, s.Y[len(s.Y)-1])
		}
	}
	return text
}
