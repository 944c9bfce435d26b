package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
)

var errNotDense = errors.New("its X is nil, since its rows are sparse or not yet encoded: want dense rows")

// LowerHalves takes the upper half of each checked image for the input, and its
// lower half as a histogram for the label.
func LowerHalves(images Data) (Data, error) {
	if images.Dense() == nil {
		return Data{}, errNotDense
	}
	width, size := images.ImageWidth, images.Width()
	if width < 1 || images.PartWidth > 0 || size%(2*width) != 0 {
		return Data{}, fmt.Errorf("rows of %d features with ImageWidth %d are not single images of even height", size, width)
	}
	blank := math.Inf(1)
	for _, image := range images.Dense() {
		blank = min(blank, slices.Min(image))
	}
	var upper rows.Dense
	halves := Data{Header: Header{Name: cmp.Or(images.Name, "images") + ", lower halves", ImageWidth: width}}
	for i, image := range images.Dense() {
		pixels := slices.Clone(image)
		floats.AddConst(-blank, pixels)
		lower, err := output.HistogramOf(pixels[size/2:])
		if err != nil {
			return Data{}, fmt.Errorf("row %d: lower half: %w", i, err)
		}
		upper, halves.Y = append(upper, slices.Clip(pixels[:size/2])), append(halves.Y, lower)
	}
	halves.X = upper
	return halves, nil
}

// StackTasks returns the rows of several tasks in turn. A row's label holds its
// own task's value, and NaN for the rest.
func StackTasks(tasks []Data) (Data, error) {
	if len(tasks) == 0 {
		return Data{}, errors.New("there are no tasks")
	}
	var x rows.Dense
	all, reals := Data{Header: tasks[0].Header}, output.Reals()
	all.Name, all.LabelNames = fmt.Sprintf("%d tasks", len(tasks)), nil
	for t, task := range tasks {
		if task.Len() > 0 && task.Dense() == nil {
			return Data{}, fmt.Errorf("task %d: %w", t, errNotDense)
		}
		task.LabelNames = nil
		err := cmp.Or(task.Check(), reals.CheckAll("row", task.Y), task.SameColumns(tasks[0].Header, tasks[0].Width(), "task 0"),
			limit.Table(len(x)+task.Len(), len(tasks)))
		if err != nil {
			return Data{}, fmt.Errorf("task %d: %w", t, err)
		}
		x = append(x, task.Dense()...)
		for _, value := range task.Y {
			y := output.Unobserved(len(tasks))
			y[t] = value.(float64)
			all.Y = append(all.Y, y)
		}
	}
	all.X = x
	return all, nil
}
