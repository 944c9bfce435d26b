package loss

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/joint"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/ssvm"
)

func init() { register("missed joints", MissedJoints{}) }

// MissedJoints is the share of a pose's joints that are further than Radius from their places.
type MissedJoints struct {
	Rows, Columns int
	Parents       []int
	Radius        float64
}

func (m MissedJoints) Define() (Info, Rule) {
	info := on(output.Poses(m.Rows, m.Columns, m.Parents), fmt.Sprintf("missed joints (radius %v)", m.Radius), "(1/joints) Σ_j 1(‖z_j − y_j‖ > radius)")
	if !(m.Radius >= 0 && linalg.Finite(m.Radius)) {
		info.Fault = fmt.Errorf("the radius is %v, want 0 or more", m.Radius)
	}
	s := output.Skeleton{Tree: joint.Tree{Rows: m.Rows, Columns: m.Columns, Parents: m.Parents, Radius: m.Radius}}
	return info, missedJoints{s, Layout{Name: "a tree of parts", Outputs: len(m.Parents), Shared: s.Shared(), Parts: m.Rows * m.Columns}}
}

// In missedJoints, θ holds for each pixel and joint the weight of the labels
// that put the joint near there.
type missedJoints struct {
	skeleton output.Skeleton
	layout   Layout
}

func (m missedJoints) pixels(pose any) []int { return m.skeleton.Pixels(pose.([]output.Joint)) }

func (m missedJoints) Of(z, y any) (missed float64) {
	truth := m.pixels(y)
	for j, pixel := range m.pixels(z) {
		missed += linalg.Indicator(m.skeleton.Misses(pixel, truth[j]))
	}
	return missed / float64(len(truth))
}

func (m missedJoints) addPixel(theta []float64, weight float64, pixel int, y any) {
	for j, at := range y.([]output.Joint) {
		theta[j] += weight * linalg.Indicator(!m.skeleton.Misses(pixel, at.Row*m.skeleton.Columns+at.Column))
	}
}

func (m missedJoints) decode(_ context.Context, theta []float64) (any, error) {
	joints := m.layout.Outputs
	if err := m.layout.CheckParts(len(theta) / joints); err != nil {
		return nil, err
	}
	pixels, scores := make([]int, joints), make([]float64, m.layout.Parts)
	for j := range pixels {
		for pixel := range scores {
			scores[pixel] = theta[pixel*joints+j]
		}
		pixels[j] = floats.MaxIdx(scores)
	}
	return m.skeleton.Pose(pixels), nil
}

func (m missedJoints) Bind(_ context.Context, ys []any) (Decoder, error) {
	n, joints := m.layout.Parts, m.layout.Outputs
	return Decoder{Decode: m.decode, U: embed(ys, n*joints, func(theta []float64, weight float64, y any) {
		for pixel := range n {
			m.addPixel(theta[pixel*joints:], weight, pixel, y)
		}
	})}, nil
}

func (m missedJoints) BindParts(_ context.Context, ys []any, parts []int) (Decoder, error) {
	n := m.layout.Parts
	u := embedding.New(len(ys)*n, m.layout.Outputs, func(theta []float64, weight float64, i int) { m.addPixel(theta, weight, i%n, ys[i/n]) })
	return Decoder{U: u, Decode: m.decode}, m.layout.checkRows(parts)
}

func (m missedJoints) Oracle(need Need) (Oracle, error) {
	if !need.Structured {
		return Oracle{}, errWholeImage
	}
	return Oracle{
		Layout:  m.layout,
		Example: func(y any, _ int) (ssvm.Example, error) { return m.skeleton.Example(m.pixels(y)), nil },
		Best:    func(scores []float64) any { return m.skeleton.Pose(m.skeleton.Best(scores)) },
	}, nil
}
