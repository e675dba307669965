package protocol

import (
	"math/rand/v2"
	"slices"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/post"
)

// people completes an entry with what the re-identification protocols share.
func people(e Entry) Entry {
	e.Params = slices.Concat(e.Params, []algos.Param{cameraRule, TrainSize}, post.Rerank.Options(), metricOptions)
	e.Tasks, e.Splits, e.UnseenClasses, e.samplesIdentities = []algos.Task{algos.ReID}, 10, true, true
	e.Metrics, e.Percent, e.Curve = []string{"rank1", "rank5", "rank10", "rank20", "rank30", "map"}, true, "cmc"
	e.NoQueries = "some tested identity needs two images, from different cameras unless protocol.camera_rule=false"
	return e
}

var singleShot = people(Entry{
	Name: "single-shot",
	Summary: "half of the identities train, or the set's usual count; the others' first-camera images probe a gallery " +
		"with one random image of each from another camera",
	Params: []algos.Param{testIdentities, probeCamera}, splitter: acrossClasses(oneInGallery), check: Protocol.checkProbeCamera,
	claim: func(_ *data.Dataset, task algos.Task) claim { return claimIf(task != algos.Hashing, byTask) },
})

var multiShot = people(Entry{
	Name: "multi-shot", Summary: "as single-shot, with every gallery image",
	Params: []algos.Param{testIdentities, probeCamera}, splitter: acrossClasses(allInGallery), check: Protocol.checkProbeCamera,
})

var market = people(Entry{
	Name: "market",
	Summary: "the set's fixed training set, queries and gallery; identity −1, and items with the query's identity and " +
		"camera, are ignored",
	FixedSplit: true, IgnoresJunk: true, splitter: fixedGallery{probePerCamera},
	claim: func(d *data.Dataset, task algos.Task) claim {
		return claimIf(task != algos.Hashing && d.Cameras != nil && hasFixedGallery(d), byData)
	},
})

// allInGallery probes with one camera, and searches the others.
// Someone who cannot be matched joins the gallery as a distractor.
func allInGallery(p Protocol, images []int) (probes, gallery []int) {
	if p.usesCameras() {
		camera := p.probeCameraOf(images)
		probes = filter(images, func(row int) bool { return p.Data.Cameras[row] == camera })
		gallery = filter(images, func(row int) bool { return p.Data.Cameras[row] != camera })
	} else {
		probes, gallery = images[:1], images[1:]
	}
	if len(gallery) == 0 {
		return nil, probes
	}
	return probes, gallery
}

func oneInGallery(p Protocol, images []int) (probes, gallery []int) {
	if !p.usesCameras() {
		return images[1:], images[:1]
	}
	probes, gallery = allInGallery(p, images)
	return probes, gallery[:1]
}

// probePerCamera picks validation probes as the fixed queries of Market-1501 were picked.
func probePerCamera(p Protocol, images []int) (probes, gallery []int) {
	if !p.usesCameras() {
		return allInGallery(p, images)
	}
	seen := map[int]bool{}
	for _, row := range images {
		if camera := p.Data.Cameras[row]; !seen[camera] {
			probes, seen[camera] = append(probes, row), true
		}
	}
	return probes, images
}

// fixedGallery tests on the data's own queries and gallery.
type fixedGallery struct{ acrossClasses }

func (fixedGallery) test(p Protocol, own *data.Split, rng *rand.Rand) Split {
	return Split{Train: shuffled(Classed(p.Data, own.Train), rng), Queries: own.Query, Gallery: shuffled(own.Gallery, rng)}
}
