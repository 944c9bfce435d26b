package serve

import (
	"strconv"
	"strings"

	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/output"
)

// An Answer is a prediction in the words of the training file.
type Answer struct {
	Text    string
	Names   []string
	Numbers []float64
}

func answerOf(l *loss.Loss, z any) (a Answer) {
	var named []int
	switch z := z.(type) {
	case int:
		named = []int{z}
	case []int:
		named = z
	case []bool:
		for label, in := range z {
			if in {
				named = append(named, label)
			}
		}
	case float64:
		a.Numbers = []float64{z}
	case []float64:
		a.Numbers = z
	default:
		return Answer{Text: l.Predictions.Text(z, l.LabelNames)}
	}
	for _, k := range named {
		a.Names = append(a.Names, output.NameOf(k, l.LabelNames))
	}
	texts := a.Names
	for _, v := range a.Numbers {
		texts = append(texts, strconv.FormatFloat(v, 'g', -1, 64))
	}
	a.Text = strings.Join(texts, ";")
	return a
}
