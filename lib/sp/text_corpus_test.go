package sp_test

import (
	"os"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

func TestAutoOnGoEmotions(t *testing.T) {
	if os.Getenv("SP_SLOW") == "" {
		t.Skip("it fits a whole corpus")
	}
	train := must(sp.ReadLabelSets(dataFile(t, "goemotions/train.csv.gz"), sp.TextColumns("text")))
	model := must(sp.FScore(28).Auto().Fit(t.Context(), train))
	if risk := must(model.Risk(t.Context(), must(sp.ReadLabelSets(dataFile(t, "goemotions/test.csv.gz"), sp.Like(model))))); risk > 0.405 {
		t.Errorf("the risk is %.4f, want at most 0.405", risk)
	}
}
