package sp

import "github.com/structpred/structpred/lib/internal/learner"

// Auto returns the learner that suits the loss and the data that it is fitted to.
// It chooses the method, the encoding and the settings on the training rows
// alone, and the model's Summary says what it chose and why.
//
// On rows and tables it tunes a linear model, a linear model on step features of
// a table's numbers and, unless the rows are sparse, kernel ridge. All are scored
// by the loss on the same held-out rows. A costlier method is kept only if it wins
// by a standard error. The winner is then fitted to all the rows.
//
// On sentences it is a CRF on their words' features, decoded for the loss.
//
// A linear model has no weights α, so Alpha and Reuse serve only a kernel's.
func (l Loss[Z, Y]) Auto() Learner[Z, Y] { return Learner[Z, Y]{newLearner(l.loss, learner.Auto{})} }
