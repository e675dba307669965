package protocol

import (
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
)

func TestProbesComeFromTheNamedCamera(t *testing.T) {
	d := classes(slices.Repeat([]int{4}, 12)...)
	d.CameraNames = []string{"Gate", "02"}
	usual := under(t, singleShot.Name, d, nil).Test(0)
	for name, camera := range map[string]int{"Gate": 0, "02": 1} {
		p := under(t, singleShot.Name, d, algos.Params{"probe_camera": name})
		s := p.Test(0)
		if err := p.Check(); err != nil || len(s.Queries) != 12 || slices.Contains(Pick(d.Cameras, s.Queries), 1-camera) || slices.Contains(Pick(d.Cameras, s.Gallery), camera) {
			t.Errorf("probes from %s: %+v, %v", name, s, err)
		}
		if !slices.Equal(s.Train, usual.Train) {
			t.Errorf("probes from %s change the training rows", name)
		}
	}
	for want, options := range map[string]algos.Params{"Gate, 02": {"probe_camera": "hall"}, "no effect": {"probe_camera": "Gate", "camera_rule": false}} {
		if err := under(t, multiShot.Name, d, options).Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v", options, err)
		}
	}
}
