package prose

import "testing"

func TestFormula(t *testing.T) {
	for tex, want := range map[string]string{
		`f(x) = \arg\min_z \sum_{i=1}^n \alpha_i(x)\, L(z, y_i)`: "f(x) = argmin_z Σᵢ₌₁ⁿ αᵢ(x) L(z, yᵢ)",
		`(K + n\lambda I)^{-1} k_x`:                              "(K + nλ I)⁻¹ kₓ",
		`\frac{2|z \cap y|}{|z| + |y|}`:                          "(2|z ∩ y|)/(|z| + |y|)",
		`z \in \{0,1\}^m,\ \mathbb{E}\,\sqrt{r}`:                 "z ∈ {0,1}ᵐ, 𝔼 √r",
		`n^{-1/4} } \frac`:                                       "n^(-1/4) /",
	} {
		if got := formula(tex); got != want {
			t.Errorf("%s\n got %s\nwant %s", tex, got, want)
		}
	}
}

func TestRender(t *testing.T) {
	const markdown = "# Title\nOne **two**\nthree $\\alpha$ `$x$` four.\n$$a \\qquad b$$\n- first item of a list\n- second\n\n```go\nx := a*b*c\n```"
	const want = "# Title\n\nOne two three α\n`$x$` four.\n\n    a\n    b\n\n- first item of\n  a list\n- second\n\n    x := a*b*c"
	if got := Render(markdown, 16, false); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
