package linear

import "github.com/structpred/structpred/lib/internal/rows"

// These two loops are nearly all of a primal fit's time. Both take a row-major w with
// len(f) columns, and hold up to eight of them in registers.

// gather adds x·w to f.
func gather(f, w []float64, x rows.Row) {
	m, c := len(f), 0
	for ; c+8 <= m; c += 8 {
		g := (*[8]float64)(f[c:])
		f0, f1, f2, f3, f4, f5, f6, f7 := g[0], g[1], g[2], g[3], g[4], g[5], g[6], g[7]
		for k, v := range x.Value {
			at := x.Column(k)*m + c
			r := w[at : at+8 : at+8]
			f0, f1, f2, f3 = f0+v*r[0], f1+v*r[1], f2+v*r[2], f3+v*r[3]
			f4, f5, f6, f7 = f4+v*r[4], f5+v*r[5], f6+v*r[6], f7+v*r[7]
		}
		*g = [8]float64{f0, f1, f2, f3, f4, f5, f6, f7}
	}
	for ; c+4 <= m; c += 4 {
		f0, f1, f2, f3 := f[c], f[c+1], f[c+2], f[c+3]
		for k, v := range x.Value {
			at := x.Column(k)*m + c
			r := w[at : at+4 : at+4]
			f0, f1, f2, f3 = f0+v*r[0], f1+v*r[1], f2+v*r[2], f3+v*r[3]
		}
		f[c], f[c+1], f[c+2], f[c+3] = f0, f1, f2, f3
	}
	for ; c+2 <= m; c += 2 {
		f0, f1 := f[c], f[c+1]
		for k, v := range x.Value {
			at := x.Column(k)*m + c
			f0, f1 = f0+v*w[at], f1+v*w[at+1]
		}
		f[c], f[c+1] = f0, f1
	}
	if c < m {
		sum := f[c]
		for k, v := range x.Value {
			sum += v * w[x.Column(k)*m+c]
		}
		f[c] = sum
	}
}

// scatter adds xᵀ·f to w. It skips columns where f is 0, as most are in a rectified fit.
func scatter(w []float64, x rows.Row, f []float64) {
	m, c := len(f), 0
	for ; c+4 <= m; c += 4 {
		f0, f1, f2, f3 := f[c], f[c+1], f[c+2], f[c+3]
		if f0 == 0 && f1 == 0 && f2 == 0 && f3 == 0 {
			continue
		}
		for k, v := range x.Value {
			at := x.Column(k)*m + c
			r := w[at : at+4 : at+4]
			r[0], r[1], r[2], r[3] = r[0]+v*f0, r[1]+v*f1, r[2]+v*f2, r[3]+v*f3
		}
	}
	for ; c+2 <= m; c += 2 {
		f0, f1 := f[c], f[c+1]
		for k, v := range x.Value {
			at := x.Column(k)*m + c
			w[at], w[at+1] = w[at]+v*f0, w[at+1]+v*f1
		}
	}
	if c < m {
		for k, v := range x.Value {
			w[x.Column(k)*m+c] += v * f[c]
		}
	}
}
