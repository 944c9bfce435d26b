package sp

import "github.com/structpred/structpred/lib/internal/samples"

// SampleFile writes a small file of real data into a new temporary folder, and
// returns its path. It needs no network.
//
//   - "penguins.csv" has 344 penguins, with numbers, categories and gaps. It is by
//     K. Gorman, T. Williams and W. Fraser (2014).
//   - "comments.csv" has 563 short comments, each with some of six emotions. It is an
//     excerpt of GoEmotions, by D. Demszky and others (2020).
func SampleFile(name string) (string, error) { return samples.Write(name) }
