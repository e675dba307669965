// Package dhpe implements discrete hashing with pair-exemplars (Zhu, Huang,
// Chang, Song and Shen, ACM Multimedia 2017), its ablations, and dhpe-plus. They
// learn binary codes from image features and noisy tags; a query needs only its image.
//
// Rows are samples, so every matrix is the transpose of the paper's: Z and B are
// N×l, Y is N×c, U is l×c, and V is N×K.
package dhpe

import (
	"errors"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
)

const citation = "Zhu, Huang, Chang, Song, Shen. Exploring Consistent Preferences: " +
	"Discrete Hashing with Pair-Exemplar for Scalable Landmark Search. ACM Multimedia 2017."

// The terms of the objective.
const (
	tagTermName   = "tags"
	graphTermName = "graph"
)

// variant says which parts of DHPE an ablation takes away.
type variant struct {
	noTags     bool
	relaxed    bool // B is not rounded
	unbalanced bool
	frobenius  bool
}

// Methods returns DHPE, its variants, and dhpe-plus.
func Methods() []algos.Method {
	return []algos.Method{
		variant{}.method("dhpe", "Discrete hashing with pair-exemplars",
			"Binary codes that explain the tags of visually coherent groups and vary smoothly over a graph of their canonical views."),
		variant{noTags: true}.method("dhpe-i", "DHPE without tag guidance",
			"Drops the tag term, so β has no effect; the exemplars still come from tags."),
		variant{relaxed: true}.method("dhpe-ii", "DHPE without the discrete constraint",
			"Solves for real codes and thresholds them afterwards."),
		variant{unbalanced: true}.method("dhpe-iii", "DHPE without bit balance",
			"A bit need not split the images in half."),
		variant{frobenius: true}.method("dhpe-frobenius", "DHPE with the Frobenius norm",
			"Squared error in place of the ℓ2,1 norm, so no tag is set aside as noise."),
		plusMethod(),
	}
}

func (v variant) method(name, title, summary string) algos.Method {
	m := algos.Method{
		Name: name, Title: title, Summary: summary, Citation: citation,
		Task: algos.Hashing, Group: algos.GroupDHPE, Origin: algos.Published, Revision: 1,
		Tune:  []algos.Tunable{{Param: "beta", Min: 0.01, Max: 1}, {Param: "Cx", Min: 3, Max: 20}, {Param: "s", Min: 2, Max: 10}},
		Needs: algos.Needs{Tags: true}, EncodesText: true, TextIsExtension: true,
		Params: declaredParams(), Presets: presets(), Objective: v.terms(),
		Check: v.check, Memory: memory, Train: v.train,
	}
	if v.noTags { // β has no effect
		m.Tune = m.Tune[1:]
	}
	if v != (variant{}) {
		m.VariantOf = "dhpe"
	}
	return m
}

func (v variant) terms() []algos.TermInfo {
	graph := algos.TermInfo{Name: graphTermName, Formula: "α·tr(BᵀΩB)"}
	switch {
	case v.noTags:
		return []algos.TermInfo{graph}
	case v.frobenius:
		return []algos.TermInfo{{Name: tagTermName, Formula: "‖Y − BU‖²/2c̄"}, graph}
	}
	return []algos.TermInfo{{Name: tagTermName, Formula: "Σⱼ‖Yⱼ − (BU)ⱼ‖"}, graph}
}

func (v variant) check(shape algos.Shape, p algos.Params) error {
	if err := checkExemplars(p); err != nil {
		return err
	}
	return v.checkBits(p.Int("bits"), min(shape.Rows, mostExemplars(shape.Rows, p)*p.Int("M")))
}

func checkExemplars(p algos.Params) error {
	if !p.IsAuto("K") && !p.IsAuto("Cy") {
		return errors.New("both K and Cy are set, but K only stands for Cy·Cx: leave one of them at auto")
	}
	return nil
}

// checkBits refuses more bits than there are orthogonal directions among the
// rows, of which balance takes one.
func (v variant) checkBits(bits, rows int) error {
	if v.unbalanced {
		return hashing.CheckBits(bits, hashing.Limit{Bits: rows, Reason: fmt.Sprintf("%d training rows", rows)})
	}
	return hashing.CheckBits(bits, hashing.CentredRows(rows))
}

// memory counts the canonical views, two N×c and ten N×l matrices, the l×l
// factorisations, and the graph.
func memory(shape algos.Shape, p algos.Params) int64 {
	rows, exemplars, bits := int64(shape.Rows), int64(mostExemplars(shape.Rows, p)), int64(p.Int("bits"))
	trained := min(rows, exemplars*int64(p.Int("M")))
	return 4 * (exemplars*int64(shape.Cols) + trained*(2*int64(shape.Tags)+10*bits) + 10*bits*bits + 8*rows*int64(p.Int("s")))
}
