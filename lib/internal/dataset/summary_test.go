package dataset

import (
	"testing"

	"github.com/structpred/structpred/lib/internal/table"
)

func TestLabelsSpeltAlmostAlikeAreNoted(t *testing.T) {
	origin := &Origin{Fields: []table.Field{{}}}
	for other, want := range map[string]int{"JOY": 1, "joy.": 1, "ｊｏｙ": 1, "jay": 0} {
		if notes := (Data{Header: Header{LabelNames: []string{"joy", other}, Origin: origin}}).notes(); len(notes) != want {
			t.Errorf("%s: got the notes %q, want %d", other, notes, want)
		}
	}
}
