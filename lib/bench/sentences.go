package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/structpred/structpred/lib/sp"
)

// annotate times a learner from the file "train" to its predictions for the file
// "test", and leaves those as the answer, with the given name for each word's label.
func annotate[Y ~[]T, T any](j *job, read func(string, ...sp.ReadOption) (sp.Data[Y], error), learner func(names []string) sp.Learner[Y, Y], name func(T, []string) string) {
	var test sp.Data[Y]
	var predicted []Y
	j.measure(func() {
		train := must(read(filepath.Join(j.folder, "train")))
		model := must(learner(train.LabelNames).Fit(j.ctx, train))
		test = must(read(filepath.Join(j.folder, "test"), sp.Like(model)))
		predicted = must(model.PredictData(j.ctx, test))
	})
	j.results["peak"], _ = residentBytes("VmHWM")
	answer := make([][]string, len(predicted))
	for i, z := range predicted {
		for _, label := range z {
			answer[i] = append(answer[i], name(label, test.LabelNames))
		}
	}
	check(os.WriteFile(filepath.Join(j.folder, "answer"), must(json.Marshal(answer)), 0o600))
}

func tagging(loss func(tags []string) sp.Loss[sp.Sequence, sp.Sequence]) func(*job) {
	return func(j *job) {
		annotate(j, sp.ReadTagged, func(tags []string) sp.Learner[sp.Sequence, sp.Sequence] { return loss(tags).Auto() },
			func(tag int, names []string) string { return names[tag] })
	}
}

func parsing(learner sp.Learner[sp.Tree, sp.Tree]) func(*job) {
	return func(j *job) {
		annotate(j, sp.ReadTrees, func([]string) sp.Learner[sp.Tree, sp.Tree] { return learner },
			func(head int, _ []string) string { return fmt.Sprint(head + 1) })
	}
}

func init() {
	jobs["spans"] = tagging(sp.SpanFScore)
	jobs["tags"] = tagging(func(tags []string) sp.Loss[sp.Sequence, sp.Sequence] {
		return sp.SequenceHamming(len(tags), sp.AnyLength)
	})
	jobs["trees"] = parsing(sp.Attachment().Auto())
	jobs["trees-svm"] = parsing(sp.Attachment().SVM(sp.Linear(), sp.HardMargin))
	jobs["trees-qs"] = parsing(sp.Attachment().QS(sp.AutoRidge()))
	jobs["relations"] = func(j *job) {
		annotate(j, sp.ReadLabeledTrees, func([]string) sp.Learner[sp.LabeledTree, sp.LabeledTree] { return sp.LabeledAttachment().Auto() },
			func(d sp.Dependency, names []string) string { return fmt.Sprint(d.Head+1, " ", names[d.Relation]) })
	}
}
