package protocol

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ranklab/algos"
	"ranklab/internal/usage"
)

var probeCamera = algos.Param{Name: "probe_camera", Type: algos.Choice, Open: true, Added: true, Default: algos.Auto,
	Help: "The name of the camera whose images are the probes; auto is each person's first."}

// namedProbeCamera returns the camera that the options ask for, or −1 if the data
// has none of that name, and whether they ask for one.
func (p Protocol) namedProbeCamera() (camera int, named bool) {
	value, declared := p.Options[probeCamera.Name]
	if !declared || value == algos.Auto {
		return -1, false
	}
	if camera = slices.Index(p.Data.CameraNames, algos.FormatValue(value)); camera >= 0 {
		return camera, true
	}
	return slices.IndexFunc(p.Data.CameraNames, func(name string) bool { // such as 02, which was read as 2
		number, err := strconv.ParseFloat(name, 64)
		return err == nil && number == value
	}), true
}

// probeCameraOf returns the camera whose images of one person are probes.
func (p Protocol) probeCameraOf(images []int) int {
	if camera, named := p.namedProbeCamera(); named {
		return camera
	}
	return slices.Min(Pick(p.Data.Cameras, images))
}

func (p Protocol) checkProbeCamera() error {
	switch camera, named := p.namedProbeCamera(); {
	case !named:
		return nil
	case p.Data.Cameras == nil:
		return fmt.Errorf("protocol.probe_camera needs a camera for each image, and %s has none", p.Data.Name)
	case !p.usesCameras():
		return usage.Errorf("protocol.probe_camera has no effect with protocol.camera_rule=false: set only one of them")
	case camera < 0:
		return usage.Errorf("protocol.probe_camera is %s, and the cameras of %s are %s",
			algos.FormatValue(p.Options[probeCamera.Name]), p.Data.Name, strings.Join(p.Data.CameraNames, ", "))
	}
	return nil
}
