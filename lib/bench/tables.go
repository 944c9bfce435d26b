package main

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/structpred/structpred/lib/sp"
)

func init() { jobs["table"], jobs["text"] = classifyTable, labelText }

// classifyTable times Auto from train.csv to its classes and probabilities for test.csv.
func classifyTable(j *job) {
	var model sp.Model[int, int]
	var classes []string
	var predicted []int
	var probabilities [][]float64
	j.measure(func() {
		train := must(sp.ReadClasses(filepath.Join(j.folder, "train.csv"), sp.AutoColumns()))
		classes = train.LabelNames
		model = must(sp.Classes(len(classes)).ZeroOne().Auto().Fit(j.ctx, train))
		test := must(sp.ReadClasses(filepath.Join(j.folder, "test.csv"), sp.Like(model)))
		predicted = must(model.PredictData(j.ctx, test))
		probabilities = must(model.Probabilities(j.ctx, test))
	})
	j.results["peak"], _ = residentBytes("VmHWM")
	file := filepath.Join(j.folder, "model")
	check(model.Export(file))
	j.results["exported"] = float64(must(os.Stat(file)).Size())
	names := make([][]string, len(predicted))
	for i, z := range predicted {
		names[i] = classes[z : z+1]
	}
	j.writeJSON(map[string]any{"predicted": names, "classes": classes, "probabilities": probabilities})
}

// labelText times Auto from the column "text" of train.csv to its label sets for test.csv.
func labelText(j *job) {
	var labels []string
	var predicted []sp.Set
	j.measure(func() {
		train := must(sp.ReadLabelSets(filepath.Join(j.folder, "train.csv"), sp.TextColumns("text")))
		labels = train.LabelNames
		model := must(sp.FScore(len(labels)).Auto().Fit(j.ctx, train))
		predicted = must(model.PredictData(j.ctx, must(sp.ReadLabelSets(filepath.Join(j.folder, "test.csv"), sp.Like(model)))))
	})
	j.results["peak"], _ = residentBytes("VmHWM")
	names := make([][]string, len(predicted))
	for i, z := range predicted {
		names[i] = []string{}
		for _, label := range z.Labels() {
			names[i] = append(names[i], labels[label])
		}
	}
	j.writeJSON(map[string]any{"predicted": names})
}

func (j *job) writeJSON(answer any) {
	check(os.WriteFile(filepath.Join(j.folder, "answer"), must(json.Marshal(answer)), 0o600))
}
