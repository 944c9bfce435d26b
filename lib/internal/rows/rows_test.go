package rows

import (
	"reflect"
	"testing"
)

func TestSparseRowsEqualTheirDenseForm(t *testing.T) {
	dense := Dense{{0, 2, 0, -1}, {0, 0, 0, 0}, {3, 0, 0, 0}}
	sparse := Sparse{Columns: 4, Rows: []Row{{[]int32{1, 3}, []float64{2, -1}}, {}, {[]int32{0}, []float64{3}}}}
	w := []float64{1, 10, 100, 1000}
	for _, x := range []Rows{dense, sparse} {
		if got := Expand(x); !reflect.DeepEqual(got, dense) {
			t.Errorf("%T expands to %v, want %v", x, got, dense)
		}
		if got, want := Expand(x.Pick([]int{2, 0, 2})), (Dense{dense[2], dense[0], dense[2]}); !reflect.DeepEqual(got, want) {
			t.Errorf("%T picks %v, want %v", x, got, want)
		}
		sum := make([]float64, x.Width())
		for i, want := range []float64{-980, 0, 3} {
			if got := x.At(i).Dot(w); got != want {
				t.Errorf("%T: row %d times w is %v, want %v", x, i, got, want)
			}
			x.At(i).AddTo(sum, 2)
		}
		if want := []float64{6, 4, 0, -2}; !reflect.DeepEqual(sum, want) {
			t.Errorf("%T: twice the rows add to %v, want %v", x, sum, want)
		}
	}
}
