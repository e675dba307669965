package dhpe

import (
	"slices"

	"ranklab/algos"
)

func declaredParams() []algos.Param {
	return slices.Concat([]algos.Param{
		{Name: "alpha", Symbol: "α", Type: algos.Float, Min: 0, Max: 1e6, Log: true, Default: algos.Auto, Paper: 1e-4,
			Help: "Weighs smoothness on the exemplar graph against fitting the tags. Auto is 0.00075/c̄, with c̄ the mean length of a tag's column."},
		{Name: "beta", Symbol: "β", Type: algos.Float, Min: 1e-6, Max: 1e6, Log: true, Default: algos.Auto, Paper: 1e4,
			Help: "Penalty on the tag constraint. A tag's error beyond 1/β is set aside as noise, so a large β ignores the tags. Auto is 0.75/c̄."},
		{Name: "mu", Symbol: "μ", Type: algos.Float, Min: 1e-6, Max: 1e6, Log: true, Default: algos.Auto, Paper: 1.0,
			Help: "First penalty on the gap between real and binary codes. A large μ freezes the codes at their start. Auto is 0.0075/c̄."},
	}, exemplarParams(), []algos.Param{
		{Name: "M", Type: algos.Int, Min: 1, Max: 1e6, Log: true, Default: 20,
			Help: "The most members of each exemplar that become training rows. The paper finds 10 to 40 best."},
		{Name: "s", Type: algos.Int, Min: 1, Max: 100, Default: 5,
			Help: "Canonical views that each image is linked to, in the graph and in the hash function."},
		{Name: "eta", Symbol: "η", Type: algos.Float, Min: 1e-6, Max: 1e6, Log: true, Default: 1.0, Paper: 1e-4,
			Help: "Ridge of the hash function."},
		{Name: "rho", Symbol: "ρ", Type: algos.Float, Min: 1, Max: 10, Default: 1.2,
			Help: "Factor by which μ grows in each iteration."},
		{Name: "smoothing", Type: algos.Int, Min: 0, Max: 1000, Default: 10,
			Help: "Times that the random starting codes are averaged over the graph."},
		algos.Iterations(30),
	})
}

// exemplarParams declares the code length and what shapes the exemplars.
func exemplarParams() []algos.Param {
	return []algos.Param{
		{Name: "K", Type: algos.Int, Min: 1, Max: 1e6, Log: true, Default: algos.Auto, Paper: 9000,
			Help: "Pair-exemplars to look for; it sets Cy = ⌈K/Cx⌉. Small topics give fewer than Cx, so fewer may be found."},
		algos.Bits(),
		{Name: "Cy", Type: algos.Int, Min: 1, Max: 1e5, Log: true, Default: algos.Auto, Paper: 1000,
			Help: "Topics that the tags are clustered into. Set this or K. Auto is one per 32 training rows, up to 1000."},
		{Name: "Cx", Type: algos.Int, Min: 1, Max: 1000, Default: 9, Paper: 9,
			Help: "The most view groups that each topic is split into by its features."},
	}
}

func presets() []algos.Preset {
	paper := func(beta, mu float64) algos.Params {
		return algos.Params{"alpha": 1e-4, "beta": beta, "mu": mu, "eta": 1e-4, "K": 9000.0, "Cy": algos.Auto, "Cx": 9.0}
	}
	return []algos.Preset{
		{Name: "paper-landmark101", Values: paper(1e4, 1),
			Help: "The paper's setting for Landmark-101. Its β sets nearly all of each tag aside, so the codes hardly move."},
		{Name: "paper-mmparis", Values: paper(10, 1e4),
			Help: "The paper's setting for MMParis. Its μ holds the codes at their start."},
	}
}

// topicCount returns Cy for a training set of that many rows.
func topicCount(rows int, p algos.Params) int {
	topics := min(1000, rows/32)
	switch {
	case !p.IsAuto("K"):
		topics = (p.Int("K") + p.Int("Cx") - 1) / p.Int("Cx")
	case !p.IsAuto("Cy"):
		topics = p.Int("Cy")
	}
	return max(1, min(topics, rows))
}

func mostExemplars(rows int, p algos.Params) int { return min(rows, topicCount(rows, p)*p.Int("Cx")) }
