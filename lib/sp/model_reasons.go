package sp

import (
	"context"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/result"
)

// ExplainAt returns the reasons for the model's prediction at one row of any data,
// counted from 0. For a QS model on dense rows it is Explain. Otherwise it gives
// Reasons: the columns, features or words that decided. It serves every learner.
func (m Model[Z, Y]) ExplainAt(ctx context.Context, data Data[Y], row int) (Explanation, error) {
	return explainAt(live(ctx), orZero(m.model), unlabelled(&data), row)
}

func explainAt(ctx context.Context, m *model.Model, d dataset.Data, row int) (Explanation, error) {
	e, err := m.ExplainAt(ctx, d, row)
	if minimize.Failed(err) {
		return Explanation{}, err
	}
	var x []float64
	if dense := d.Dense(); dense != nil {
		x = dense[row]
	}
	return explanationOf(m, e, x), err
}

// A Reason divides one score behind a prediction among the inputs. There is a
// score for a class or a number, and one for each of up to four labels of a set.
//
// A feature's term is what the score loses when that feature alone is set to 0,
// after encoding and scaling: for a number in a table, to its training mean. A
// linear model's score is the sum of the terms and a constant. A kernel's is not.
type Reason struct {
	For      string // what a higher score favours
	Score    float64
	Terms    []Term    // the largest first, whatever their sign
	Passages []Passage // one for each column of text
}

// A Term is what one column, feature or word adds to a score.
type Term struct {
	Name  string
	Score float64
}

// A Passage is the text in one column, with what each of its words adds to a score.
type Passage struct {
	Column, Text string
	Words        []WordScore
}

// A WordScore is what Text[Start:End] adds to a score: its own term, those of its
// trigrams, and half of that of each pair that it is in.
type WordScore struct {
	Start, End int
	Score      float64
}

func reasonOf(r result.Reason) Reason {
	return Reason{r.For, r.Score, each(r.Terms, func(t result.Term) Term { return Term(t) }), each(r.Passages, func(p result.Passage) Passage {
		return Passage{p.Column, p.Text, each(p.Words, func(w result.Word) WordScore { return WordScore(w) })}
	})}
}
