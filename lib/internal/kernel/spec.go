// Package kernel computes blocks of kernel matrices.
package kernel

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Kind names a family of kernels. The names are part of the model file format.
type Kind string

// The families of kernels.
const (
	Linear      Kind = "linear"
	Polynomial  Kind = "polynomial"
	Gaussian    Kind = "gaussian"
	Laplacian   Kind = "laplacian"
	Cosine      Kind = "cosine"
	Sum         Kind = "sum"
	Product     Kind = "product"
	Scaled      Kind = "scaled"
	Precomputed Kind = "precomputed"
	Func        Kind = "func"
)

// A Spec describes a kernel. It is plain data, unless it
// CallsUser.
type Spec struct {
	Kind   Kind
	Gamma  float64
	Offset float64
	Degree int
	Factor float64                      // of Scaled
	Parts  []Spec                       // of Sum, Product and Scaled
	Table  [][]float64                  // of Precomputed
	Name   string                       // of Func
	Func   func(x, y []float64) float64 `cbor:"-"`
}

// CallsUser reports whether a user's function is any part of the kernel.
func (s Spec) CallsUser() bool {
	return s.Kind == Func || slices.ContainsFunc(s.Parts, Spec.CallsUser)
}

// String describes the kernel and its settings.
func (s Spec) String() string {
	switch s.Kind {
	case "":
		return "empty kernel"
	case Polynomial:
		return fmt.Sprintf("polynomial(degree %d, γ = %.4g, offset %.4g)", s.Degree, s.Gamma, s.Offset)
	case Gaussian:
		return fmt.Sprintf("Gaussian(γ = %.4g)", s.Gamma)
	case Laplacian:
		return fmt.Sprintf("Laplacian(γ = %.4g)", s.Gamma)
	case Sum:
		return s.join(" + ")
	case Product:
		return s.join(" × ")
	case Scaled:
		return fmt.Sprintf("%.4g × %s", s.Factor, s.join(""))
	case Func:
		return s.Name
	}
	return string(s.Kind)
}

func (s Spec) join(operator string) string {
	names := make([]string, len(s.Parts))
	for i, part := range s.Parts {
		if names[i] = part.String(); part.Kind == Sum && s.Kind != Sum {
			names[i] = "(" + names[i] + ")"
		}
	}
	return strings.Join(names, operator)
}

// Check returns the first fault in the kernel's settings.
func (s Spec) Check() error {
	switch s.Kind {
	case "":
		return errors.New("the kernel is empty: make one with a function such as Gaussian")
	case Linear, Cosine:
		return nil
	case Gaussian, Laplacian:
		return Positive("γ", s.Gamma)
	case Polynomial:
		if s.Degree < 1 {
			return fmt.Errorf("the degree is %d, want 1 or more", s.Degree)
		}
		if !(s.Offset >= 0) || math.IsInf(s.Offset, 0) {
			return fmt.Errorf("the offset is %v, want a finite number, 0 or more", s.Offset)
		}
		return Positive("γ", s.Gamma)
	case Scaled:
		if err := Positive("the factor", s.Factor); err != nil {
			return err
		}
		return s.checkParts()
	case Sum, Product:
		return s.checkParts()
	case Precomputed:
		return checkTable(s.Table)
	case Func:
		if s.Func == nil {
			return errors.New("the kernel's function is nil")
		}
		return nil
	}
	return fmt.Errorf("unknown kind of kernel %q", s.Kind)
}

func (s Spec) checkParts() error {
	if len(s.Parts) == 0 {
		return fmt.Errorf("a %s kernel has no parts", s.Kind)
	}
	for _, part := range s.Parts {
		if err := part.Check(); err != nil {
			return err
		}
	}
	return nil
}

// Positive returns an error unless the named setting is finite and above 0.
func Positive(name string, v float64) error {
	if !(v > 0) || math.IsInf(v, 0) {
		return fmt.Errorf("%s is %v, want a finite number above 0", name, v)
	}
	return nil
}
