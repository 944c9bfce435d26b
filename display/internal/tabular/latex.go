package tabular

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/structpred/structpred/display/internal/figure"
)

// LaTeX writes a tabular with the rules of booktabs. The title and the notes are
// comments, since a paper has its own caption.
func (s Sheet) LaTeX() []byte {
	var body bytes.Buffer
	line := func(row []figure.Entry) { body.WriteString(strings.Join(written(row, latexCell), " & ") + " \\\\\n") }
	body.WriteString(`\begin{tabular}{`)
	for _, right := range s.Right {
		body.WriteString(map[bool]string{false: "l", true: "r"}[right])
	}
	body.WriteString("}\n\\toprule\n")
	if s.Header != nil {
		line(s.header())
		body.WriteString("\\midrule\n")
	}
	for _, row := range s.Rows {
		line(row)
	}
	body.WriteString("\\bottomrule\n\\end{tabular}\n")

	needs := `Needs \usepackage{booktabs}`
	if bytes.ContainsFunc(body.Bytes(), func(r rune) bool { return r > 0x17f && !unicode.Is(unicode.Punct, r) }) {
		needs += ", and LuaLaTeX or XeLaTeX with a font that has all its characters"
	} else if bytes.ContainsAny(body.Bytes(), "ĄąĘęĮįŲųÐðĐđÞþŊŋ«»‹›‚„") {
		needs += ` and \usepackage[T1]{fontenc}`
	}
	var out bytes.Buffer
	for _, comment := range append([]string{s.Title, needs + "."}, s.Notes...) {
		if comment = oneLine(comment); comment != "" {
			out.WriteString("% " + comment + "\n")
		}
	}
	return append(out.Bytes(), body.Bytes()...)
}

func latexCell(e figure.Entry) string {
	text := latex(norm.NFC.String(oneLine(e.Text)))
	if e.Best {
		return `\textbf{\boldmath ` + text + "}"
	}
	return text
}

var negative = regexp.MustCompile(`^-[\d.]+(e[-+]\d+)?( ± .*)?$`)

func latex(s string) string {
	if negative.MatchString(s) {
		s = "−" + s[1:]
	}
	var out strings.Builder
	if strings.HasPrefix(s, "[") || strings.HasPrefix(s, "*") { // or the command that ends the last row would take it
		out.WriteString("{}")
	}
	var last rune
	for _, r := range s {
		if r == last && strings.ContainsRune("-',", r) { // or the font would join them into one sign
			out.WriteString(`\/`)
		}
		if last = r; commands[r] != "" {
			out.WriteString(commands[r])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// commands replaces the characters that TeX would obey, that its default fonts
// would print as others, and the mathematics that pdfLaTeX cannot read.
var commands = func() map[rune]string {
	m := map[rune]string{
		'\\': `\textbackslash{}`, '^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '`': `\textasciigrave{}`,
		'<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`, '"': `{\ttfamily\char34}`,
	}
	for _, r := range "&%$#_{}" {
		m[r] = `\` + string(r)
	}
	for _, pair := range strings.Fields(`
		α\alpha β\beta γ\gamma δ\delta ε\varepsilon ϵ\epsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda μ\mu µ\mu ν\nu ξ\xi οo π\pi
		ρ\rho σ\sigma ς\varsigma τ\tau υ\upsilon φ\varphi ϕ\phi χ\chi ψ\psi ω\omega
		Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Υ\Upsilon Φ\Phi Ψ\Psi Ω\Omega
		±\pm −- ×\times ÷\div ·\cdot ≤\leq ≥\geq ≠\neq ≈\approx ∞\infty ∈\in ∉\notin ⊂\subset ⊆\subseteq ∅\emptyset ∩\cap ∪\cup ∘\circ
		√\surd ∂\partial ∇\nabla ∑\sum ∝\propto ‖\| ⟨\langle ⟩\rangle →\to ←\gets ↔\leftrightarrow ↑\uparrow ↓\downarrow ℓ\ell
		½\frac12 ′^\prime ᵀ^\top ⁻^- ⁺^+ ⁿ^n ₊_+ ᵢ_i ⱼ_j`) {
		runes := []rune(pair)
		m[runes[0]] = "$" + string(runes[1:]) + "$"
	}
	for digit := range 10 {
		m[[]rune("⁰¹²³⁴⁵⁶⁷⁸⁹")[digit]], m['₀'+rune(digit)] = "$^"+string('0'+rune(digit))+"$", "$_"+string('0'+rune(digit))+"$"
	}
	return m
}()
