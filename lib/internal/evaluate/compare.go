// Package evaluate compares learners on the same training and test rows.
package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
)

// A Comparison is a list of learners, and of losses to score them by.
type Comparison struct {
	Learners []*model.Learner
	Losses   []*loss.Loss
}

// Alone returns the comparison of one learner under its own loss.
func Alone(l *model.Learner) Comparison { return Comparison{[]*model.Learner{l}, []*loss.Loss{l.Loss}} }

func (c Comparison) String() string {
	return fmt.Sprintf("comparison of %q under %q", c.Names(), c.lossNames())
}

func (c Comparison) lossNames() (names []string) {
	for _, l := range c.Losses {
		names = append(names, l.Name)
	}
	return names
}

// Check returns the first fault of a learner or a loss.
func (c Comparison) Check() error {
	if len(c.Learners) == 0 {
		return errors.New("there are no learners to compare")
	}
	var err error
	for _, l := range c.Learners {
		err = cmp.Or(err, l.Check())
	}
	if err != nil {
		return err
	}
	for _, l := range c.Losses {
		err = cmp.Or(err, l.Err())
	}
	return err
}

// Names tells apart learners that have the same name.
func (c Comparison) Names() []string {
	names := make([]string, len(c.Learners))
	for i, l := range c.Learners {
		names[i] = l.Name
		if slices.ContainsFunc(c.Learners, func(o *model.Learner) bool { return o.Name == l.Name && o.Loss.Name != l.Loss.Name }) {
			names[i] += ", for " + l.Loss.Name
		}
	}
	for i := len(names) - 1; i > 0; i-- {
		if slices.Contains(names[:i], names[i]) {
			names[i] += fmt.Sprintf(" (learner %d)", i)
		}
	}
	return names
}

// A split is one choice of training and test rows.
type split struct{ train, test dataset.Data }

// scores holds the mean test loss by learner, by loss and by split.
type scores struct {
	risks [][][]result.Estimate
	notes []string
}

// run fits every learner to each of n splits.
func (c Comparison) run(ctx context.Context, task string, n int, splitAt func(int) split) (scores, error) {
	if err := c.checkSizes(n, splitAt); err != nil {
		return scores{}, err
	}
	ctx, bar := progress.Start(ctx, task, n*len(c.Learners))
	defer bar.Finish()
	s := scores{risks: make([][][]result.Estimate, len(c.Learners))}
	for i, name := range c.Names() {
		s.risks[i] = make([][]result.Estimate, len(c.Losses))
		for k := range n {
			risks, notes, err := c.score(ctx, c.Learners[i], splitAt(k))
			if err != nil {
				return s, fmt.Errorf("%s: %w", name, err)
			}
			for j, risk := range risks {
				s.risks[i][j] = append(s.risks[i][j], risk)
			}
			for _, note := range notes {
				if note = name + ": " + note; !slices.Contains(s.notes, note) {
					s.notes = append(s.notes, note)
				}
			}
			bar.Add(1)
		}
	}
	return s, nil
}

// checkSizes refuses a learner that would run out of memory on any of n splits,
// before time is spent on the others.
func (c Comparison) checkSizes(n int, splitAt func(int) split) error {
	var largest dataset.Data
	for _, k := range []int{0, n - 1} { // sizes never fall and rise again
		if train := splitAt(k).train; train.Len() > largest.Len() {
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

func (c Comparison) score(ctx context.Context, l *model.Learner, on split) (risks []result.Estimate, notes []string, err error) {
	m, err := l.Fit(ctx, on.train)
	if err != nil {
		return nil, nil, err
	}
	p, early := m.Test(ctx, on.test)
	if minimize.Failed(early) {
		return nil, nil, early
	}
	for _, under := range c.Losses {
		losses, err := p.Losses(under, on.test.Y)
		if err != nil {
			return nil, nil, err
		}
		risks = append(risks, result.EstimateOf(losses))
	}
	return risks, m.Caveats(p, early), nil
}

func (c Comparison) table(title string, s scores, combine func([]result.Estimate) result.Estimate) result.Table {
	t := result.Table{Title: title, Rows: c.Names(), Columns: c.lossNames(), Notes: s.notes, Cells: make([][]result.Estimate, len(c.Learners))}
	for i, byLoss := range s.risks {
		for _, bySplit := range byLoss {
			t.Cells[i] = append(t.Cells[i], combine(bySplit))
		}
	}
	return t
}

// Test fits each learner to train and returns its risk on test under each loss.
// The standard errors are over the test rows.
func (c Comparison) Test(ctx context.Context, train, test dataset.Data) (result.Table, error) {
	if err := c.checkSplit(train, test); err != nil {
		return result.Table{}, err
	}
	s, err := c.run(ctx, "comparing", 1, func(int) split { return split{train, test} })
	if err != nil {
		return result.Table{}, err
	}
	title := fmt.Sprintf("Risk on %d test rows ± standard error", test.Len())
	return c.table(title, s, func(only []result.Estimate) result.Estimate { return only[0] }), nil
}

// checkSplit finds bad data before any fit, while its rows still have their numbers.
func (c Comparison) checkSplit(train, test dataset.Data) error {
	if err := c.Check(); err != nil {
		return err
	}
	if err := model.CheckData(c.Losses[0], train); err != nil {
		return fmt.Errorf("training data: %w", err)
	}
	if err := model.CheckData(c.Losses[0], test); err != nil {
		return fmt.Errorf("test data: %w", err)
	}
	return nil
}
