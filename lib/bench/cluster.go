package main

import (
	"path/filepath"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/sp"
)

func init() { jobs["study"], jobs["files"] = study, fitFiles }

// joinCluster gives the job the workers that it was asked to use, if any.
func (j *job) joinCluster() {
	if workers := int(j.read("workers").At(0, 0)); workers > 0 {
		j.ctx = sp.WithSlurm(j.ctx, workers)
	}
}

// study cross-validates a ridge fit for each bandwidth. Its time includes the workers' start.
func study(j *job) {
	j.joinCluster()
	data, lambda := j.training(), j.read("lambda").At(0, 0)
	loss := sp.FScore(len(data.Y[0]))
	var learners []sp.Learner[sp.Set, sp.Set]
	for _, gamma := range j.read("gamma").Data {
		learners = append(learners, loss.QS(sp.Ridge(sp.Gaussian(gamma), lambda)))
	}
	var table sp.Table
	j.measure(func() { table = must(loss.Compare(learners...).CrossValidate(j.ctx, data)) })
	var risks []float64
	for _, row := range table.Cells {
		risks = append(risks, row[0].Mean)
	}
	j.write("answer", linalg.View(1, len(risks), risks))
}

// fitFiles fits Nyström weights to the folder's CSV files, and leaves the test rows' classes as the answer.
func fitFiles(j *job) {
	j.joinCluster()
	k, lambda := j.settings()
	learner := sp.Classes(int(j.read("classes").At(0, 0))).ZeroOne().QS(sp.Nystrom(k, lambda, int(j.read("centers").At(0, 0))))
	var model sp.Model[int, int]
	j.measure(func() { model = must(learner.FitFiles(j.ctx, must(filepath.Glob(filepath.Join(j.folder, "*.csv"))))) })
	var predicted []float64
	for _, class := range must(model.PredictAll(j.ctx, j.read("test").ToRows())) {
		predicted = append(predicted, float64(class))
	}
	j.write("answer", linalg.View(1, len(predicted), predicted))
}
