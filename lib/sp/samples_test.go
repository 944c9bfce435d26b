package sp_test

import (
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

func TestSampleFilesAreAsDocumented(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	penguins, err := sp.SampleFile("penguins.csv")
	if data, readErr := sp.ReadClasses(penguins, sp.LabelColumns("species"), sp.AutoColumns()); err != nil || data.Len() != 344 {
		t.Errorf("got %d penguins, %v, %v", data.Len(), err, readErr)
	}
	comments, err := sp.SampleFile("comments.csv")
	if data, readErr := sp.ReadLabelSets(comments, sp.TextColumns("text")); err != nil || data.Len() != 563 || len(data.LabelNames) != 6 {
		t.Errorf("got %d comments with %v, %v, %v", data.Len(), data.LabelNames, err, readErr)
	}
	if _, err := sp.SampleFile("iris"); err == nil || !strings.Contains(err.Error(), "penguins.csv") {
		t.Errorf("got %v", err)
	}
}
