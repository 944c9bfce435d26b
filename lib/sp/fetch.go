package sp

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/structpred/structpred/lib/internal/mulan"
)

// Fetch returns a multilabel benchmark of the Mulan project, in its standard
// split: bibtex, birds, cal500, corel5k, emotions, enron, medical, scene or
// yeast. cal500 has no such split, so every fifth row of it is a test row.
//
// Fetch looks in $SP_DATA/name, then in the user's cache, and then downloads to
// the cache from Mulan's repository, or from $SP_DATA_URL if that is set. Every
// file is checked against its SHA-256 sum, wherever it is found.
func Fetch(ctx context.Context, name string) (train, test Data[Set], err error) {
	set, err := mulan.Lookup(name)
	if err != nil {
		return Data[Set]{}, Data[Set]{}, err
	}
	store := mulan.Store{
		Local: os.Getenv("SP_DATA"),
		Cache: func() (string, error) {
			cache, err := os.UserCacheDir()
			return filepath.Join(cache, "structpred", "data"), err
		},
		URL:      cmp.Or(os.Getenv("SP_DATA_URL"), mulan.Repository),
		Patience: 30 * time.Second,
	}
	paths, err := store.Paths(ctx, set)
	if err != nil {
		return Data[Set]{}, Data[Set]{}, err
	}
	labels, stop := LabelFile(paths[0]), ReadContext(ctx)
	if train, err = ReadLabelSets(paths[1], labels, stop); err != nil {
		return Data[Set]{}, Data[Set]{}, err
	}
	if len(paths) == 2 {
		train, test = holdOutEveryFifth(train)
	} else if test, err = ReadLabelSets(paths[2], labels, stop, Like(train)); err != nil {
		return Data[Set]{}, Data[Set]{}, err
	}
	train.Name, test.Name = set.Name, set.Name
	return train, test, nil
}

func holdOutEveryFifth(all Data[Set]) (train, test Data[Set]) {
	train, test = all, all
	train.X, train.Y, test.X, test.Y = nil, nil, nil, nil
	for i := range all.X {
		part := &train
		if i%5 == 4 {
			part = &test
		}
		part.X, part.Y = append(part.X, all.X[i]), append(part.Y, all.Y[i])
	}
	return train, test
}
