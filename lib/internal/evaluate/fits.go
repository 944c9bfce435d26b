package evaluate

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/structpred/structpred/lib/internal/cluster"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/folds"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
)

// splits are the choices of training and test rows in a comparison.
type splits struct {
	train dataset.Data
	test  *dataset.Data // nil if the test rows are among train's too
	count int
	at    func(k int) folds.Split // a nil side stands for all rows
}

func pick(d dataset.Data, rows []int) dataset.Data {
	if rows == nil {
		return d
	}
	return d.Pick(rows)
}

// sizes lists the different numbers of training rows.
func (s splits) sizes() (sizes []int) {
	for k := range s.count {
		n := s.train.Len()
		if rows := s.at(k).Train; rows != nil {
			n = len(rows)
		}
		if !slices.Contains(sizes, n) {
			sizes = append(sizes, n)
		}
	}
	return sizes
}

// A study is what all the fits of a comparison share.
type study struct {
	Names    []string
	Learners []model.Portable
	Losses   []loss.Portable
	Data     []dataset.Portable // the training data first, and the test data last
}

// A fit is one learner on one split.
type fit struct {
	Learner int
	Split   folds.Split
}

// A score is a fit's mean test loss under each loss.
type score struct {
	Risks []result.Estimate
	Notes []string
}

var fits = cluster.Define("comparison", func(_ context.Context, s study) (func(context.Context, fit) (score, error), error) {
	return func(ctx context.Context, f fit) (score, error) {
		scored, err := s.score(ctx, f)
		if err != nil {
			err = fmt.Errorf("%s: %w", s.Names[f.Learner], err)
		}
		return scored, err
	}, nil
})

func (s study) score(ctx context.Context, f fit) (scored score, err error) {
	m, err := s.Learners[f.Learner].Learner.Fit(ctx, pick(s.Data[0].Data, f.Split.Train))
	if err != nil {
		return score{}, err
	}
	test := pick(s.Data[len(s.Data)-1].Data, f.Split.Test)
	p, early := m.Test(ctx, test)
	if minimize.Failed(early) {
		return score{}, early
	}
	for _, under := range s.Losses {
		losses, err := p.Losses(under.Loss, test.Y)
		if err != nil {
			return score{}, err
		}
		scored.Risks = append(scored.Risks, result.EstimateOf(losses))
	}
	scored.Notes = m.Caveats(p, early)
	return scored, nil
}

func (c Comparison) study(on splits) study {
	labels, sizes := c.Losses[0].Labels.Type, sync.OnceValue(on.sizes)
	s := study{Names: c.Names(), Data: []dataset.Portable{{Data: on.train, Type: labels}}}
	if on.test != nil {
		s.Data = append(s.Data, dataset.Portable{Data: *on.test, Type: labels})
	}
	for _, l := range c.Learners {
		s.Learners = append(s.Learners, model.Portable{Learner: l, Sizes: sizes})
	}
	for _, l := range c.Losses {
		s.Losses = append(s.Losses, loss.Portable{Loss: l})
	}
	return s
}

// scores holds the mean test loss by learner, by loss and by split.
type scores struct {
	risks [][][]result.Estimate
	notes []string
}

// run fits every learner to each split.
func (c Comparison) run(ctx context.Context, task string, on splits) (scores, error) {
	if cluster.Size(ctx) == 0 { // a node's memory is its own affair
		if err := c.checkSizes(on); err != nil {
			return scores{}, err
		}
	}
	job, err := fits.Open(ctx, c.study(on))
	if err != nil {
		return scores{}, err
	}
	all := make([]score, on.count*len(c.Learners))
	ctx, bar := progress.Start(ctx, task, len(all))
	defer bar.Finish()
	err = job.Run(ctx, len(all), func(k int) fit { return fit{k / on.count, on.at(k % on.count)} }, func(k int, s score) error {
		all[k] = s
		bar.Add(1)
		return nil
	})
	if err != nil {
		return scores{}, err
	}
	return c.gather(all, on.count), nil
}

// gather sorts the scores of each learner in turn, on so many splits each.
func (c Comparison) gather(all []score, splits int) scores {
	s := scores{risks: make([][][]result.Estimate, len(c.Learners))}
	for i, name := range c.Names() {
		s.risks[i] = make([][]result.Estimate, len(c.Losses))
		for _, one := range all[i*splits:][:splits] {
			for j, risk := range one.Risks {
				s.risks[i][j] = append(s.risks[i][j], risk)
			}
			for _, note := range one.Notes {
				if note = name + ": " + note; !slices.Contains(s.notes, note) {
					s.notes = append(s.notes, note)
				}
			}
		}
	}
	return s
}

// checkSizes refuses a learner that would run out of memory on any split,
// before time is spent on the others.
func (c Comparison) checkSizes(on splits) error {
	var largest dataset.Data
	for _, k := range []int{0, on.count - 1} { // sizes never fall and rise again
		if train := pick(on.train, on.at(k).Train); train.Len() > largest.Len() {
			largest = train
		}
	}
	for i, name := range c.Names() {
		if err := c.Learners[i].CheckSize(largest); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
