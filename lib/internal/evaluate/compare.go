// Package evaluate compares learners on the same training and test rows.
package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/folds"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/model"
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
	s, err := c.run(ctx, "comparing", splits{train, &test, 1, func(int) folds.Split { return folds.Split{} }})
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
