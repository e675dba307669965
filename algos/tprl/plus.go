package tprl

import (
	"cmp"
	"maps"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/kernels"
	"ranklab/internal/regions"
)

// lack is what a variant of tprl-plus goes without: it overrides some parameters.
type lack struct {
	name, title, summary string
	values               algos.Params
	dictionary           bool
}

var lacks = []lack{
	{name: "loss", title: "the ranking loss", summary: "Has β = 0, so the dictionaries only reconstruct.", values: algos.Params{"beta": 0.0}},
	{name: "dict", title: "dictionaries", summary: "Ranks by the null spaces alone.", values: algos.Params{"mix": 0.0}, dictionary: true},
	{name: "null", title: "null spaces", summary: "Ranks by the dictionaries alone.", values: algos.Params{"mix": 1.0}},
	{name: "stripes", title: "stripes", summary: "Takes each descriptor as one block.", values: algos.Params{"stripes": false}},
	{name: "cameras", title: "cameras", summary: "Treats the pictures of all cameras alike.", values: algos.Params{"cameras": false}},
	{name: "cohort", title: "the cohort", summary: "Does not hold back pictures that look like many training people.", values: algos.Params{"commonness": 0.0}},
	{name: "holdout", title: "held-out identities", summary: "Keeps the usual weights on any data.", values: algos.Params{"holdout": 0.0}},
}

func (l lack) applyTo(params algos.Params) algos.Params {
	params = maps.Clone(params)
	maps.Copy(params, l.values)
	return params
}

// plusMethods declares tprl-plus and its ablation.
func plusMethods() []algos.Method {
	methods := []algos.Method{lack{}.method("tprl-plus", "TPRL by stripes, on camera-aware kernels",
		"Learns a top-push dictionary for each stripe and cue, and joins their distance to that of the null spaces.")}
	for _, l := range lacks {
		m := l.method("tprl-plus-no-"+l.name, "tprl-plus without "+l.title, l.summary)
		m.VariantOf = "tprl-plus"
		methods = append(methods, m)
	}
	return methods
}

func (l lack) method(name, title, summary string) algos.Method {
	m := algos.Method{
		Name: name, Title: title, Summary: summary, Citation: "ranklab's own, after Chen, Cheng, Li, Song, 2025",
		Task: algos.ReID, Group: algos.GroupTPRL, Origin: algos.Original, Revision: 2,
		Quadratic: "samples past 2,048 rows",
		Params:    plusParams(), Memory: plusMemory, Train: l.train,
		Tune: []algos.Tunable{{Param: "beta", Min: 0.05, Max: 1.5}, {Param: "ridge", Min: 0.005, Max: 2}, {Param: "width", Min: 1, Max: 16}},
	}
	if l.dictionary || l.values["beta"] != nil {
		m.Tune = m.Tune[1:]
	}
	if !l.dictionary {
		m.Objective = variant{roleM: learned, roleB: learned}.objective()
		m.Objective[1].Formula = "w·Σ meanₖ max(0, f(i,j) − f(i,k) + τ)"
		m.Objective[3].Formula = "N·α₁‖ΔW_M‖² + N·α₂‖ΔW_B‖²"
	}
	return m
}

func plusParams() []algos.Param {
	changed := map[string]algos.Param{
		"alpha":      {Default: 0.02, Help: "Holds the learned distance, W_M and W_B alike, near the cosine that it starts from."},
		"alpha1":     {Default: algos.Auto, Help: "Holds W_M alone. Auto follows α."},
		"alpha2":     {Default: algos.Auto, Help: "Holds W_B alone. Auto follows α."},
		"beta":       {Default: 0.3},
		"K":          {Default: 100, Help: "Atoms in each block's dictionary; fewer than the training rows."},
		"tau":        {Default: 4, Help: "The margin by which a true match must beat each impostor."},
		"lambda":     {Default: 0.05},
		"eta":        {Default: 0.01, Help: "The first step size for the codes. It grows by 1.2 after a step that lowers the objective, and shrinks by 0.8 otherwise."},
		"iterations": {Default: 3},
	}
	var declared []algos.Param
	for _, p := range params() {
		if change, kept := changed[p.Name]; kept {
			p.Default, p.Paper, p.Help = change.Default, nil, cmp.Or(change.Help, p.Help)
			declared = append(declared, p)
		}
	}
	samples := kernels.Samples()
	samples.Default, samples.Help = blockRows, "The most training rows to anchor the kernels: memory grows as their square, and time as their cube."
	return slices.Concat(declared, []algos.Param{
		{Name: "impostors", Type: algos.Int, Min: 1, Max: 100, Log: true, Default: 10,
			Help: "How many of a row's nearest impostors, at the start, the loss pushes away."},
		{Name: "mix", Type: algos.Float, Max: 1, Default: algos.Auto,
			Help: "The dictionaries' share of the distance; the null spaces have the rest. Auto is 0.3, unless held-out identities prefer 0, 0.15 or 0.6."},
		{Name: "ridge", Type: algos.Float, Min: 1e-4, Max: 1000, Log: true, Default: algos.Auto,
			Help: "Softens the null spaces, in within-identity variances. Auto is 0.05, unless held-out identities prefer 0.5 or 5."},
		{Name: "sharing", Symbol: "ρ", Type: algos.Float, Min: 0.05, Max: 1, Default: algos.Auto,
			Help: "The share of a feature that is common to all cameras. Auto is 0.6 for two and 1 for more, unless held-out identities prefer 1 or 0.8."},
		{Name: "commonness", Type: algos.Float, Max: 1, Default: algos.Auto,
			Help: "Holds back a picture by its likeness to the 30 nearest training pictures. Auto is 0.4, unless held-out identities prefer 0.15 or 0."},
		{Name: "holdout", Type: algos.Float, Max: 0.5, Default: 0.25,
			Help: "The share of training identities on which the weights left at auto, and those of joined descriptors, are chosen."},
		{Name: "dimensions", Symbol: "r", Type: algos.Int, Min: 1, Max: 4096, Log: true, Default: algos.Auto,
			Help: "The most directions in each block's null space. Auto is 256, unless held-out identities prefer 96 or 32."},
		{Name: "width", Type: algos.Float, Min: 0.01, Max: 100, Log: true, Default: 4, Common: true,
			Help: "Width of each block's Gaussian kernel, in mean squared distances between training rows."},
		{Name: "stripes", Type: algos.Bool, Default: true,
			Help: "Makes a block of each stripe and cue, if the order of a descriptor's columns is known."},
		{Name: "cameras", Type: algos.Bool, Default: true,
			Help: "Gives each camera an offset and directions of its own, if most identities are seen by several."},
		samples,
	})
}

// plusMemory counts the blocks of LOMO, two cues with their stripes and wholes, for each
// such width of features, since a shape does not say which descriptors it holds.
func plusMemory(shape algos.Shape, params algos.Params) int64 {
	const lomoColumns, lomoBlocks = 26960, 2 * (regions.Stripes + 1)
	n, m, columns := int64(shape.Rows), int64(kernels.Size(shape, params)), int64(shape.Cols)
	blocks := min(max(1, (columns*lomoBlocks+lomoColumns-1)/lomoColumns), 3*lomoBlocks)
	k, r := min(int64(params.Int("K")), m), min(int64(params.Resolve("dimensions", usualDimensions, algos.Discard)), m)
	var (
		kept      = 4*m*columns + 4*blocks*m*(6*r+4*k) // anchors, their codes, and the projections
		whitening = 20*n*m + 48*m*m
		learning  = 4*blocks*(m*(4*r+18*k)+20*k*k) + 8*m*m + 2*m*m/int64(max(shape.Classes, 1))*int64(10+params.Int("impostors"))
	)
	return kept + max(whitening, learning) + 1<<24
}
