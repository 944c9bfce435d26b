package result

// A Report scores a model by the measures that papers use.
type Report struct {
	Title    string
	Measures []Measure
	Labels   []LabelScore
	Notes    []string
}

// A Measure is one figure of a Report.
type Measure struct {
	Name  string
	Value float64
}

// A LabelScore is one class's or label's line of a Report.
type LabelScore struct {
	Name                  string
	Precision, Recall, F1 float64
	Support               int
}

// A Reliability compares probabilities with how often they came true.
type Reliability struct {
	Of                  string
	Counts              []int
	Predicted, Observed []float64
	Error, LogLoss      float64
	Notes               []string
}

// An Importance says how much a model leans on each column.
type Importance struct {
	Loss           string
	Risk           float64
	Columns        []string
	Rises, StdErrs []float64
	Notes          []string
}

// A Coverage checks a conformal predictor on labelled rows.
type Coverage struct {
	Loss             string
	Level, Radius    float64
	Losses           []float64
	Within           float64
	Predicted, Truth []float64
	Sizes            []int
	Covered          float64
	Examples         []SetExample
	Notes            []string
}

// A SetExample is one row's prediction set, in words.
type SetExample struct {
	Truth   string
	Members []string
	Covered bool
}
