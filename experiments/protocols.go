package experiments

import (
	"fmt"
	"slices"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/metrics"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/usage"
)

// Protocols lists the protocols' names.
func Protocols() []string { return protocol.Names() }

// ProtocolOptions declares the options of a protocol.
func ProtocolOptions(name string) []algos.Param { return slices.Clone(protocol.Named(name).Params) }

// KeyMetrics names the scores that a protocol's tables show, the main one first.
func KeyMetrics(protocolName string) []string {
	return slices.Clone(protocol.Named(protocolName).Metrics)
}

// Metric describes a kind of score.
type Metric struct {
	Name string `json:"name"` // each of the capitals K and N stands for a number
	Help string `json:"help"`
}

// Metrics lists the scores that Spec.Columns can ask for.
func Metrics() (all []Metric) {
	for _, e := range metrics.Entries {
		all = append(all, Metric{e.Name, e.Help})
	}
	return all
}

// Suits reports whether a protocol is made for methods of a task, so that
// AllMethods takes them in.
func Suits(protocolName string, task algos.Task) bool {
	return protocol.Named(protocolName).Suits(task)
}

// Scores reports whether a protocol can score a data set, as far as a ground truth
// or the lack of one decides that.
func Scores(protocolName string, d *data.Dataset) bool {
	return protocol.Named(protocolName).Fits(d) == nil
}

// DefaultProtocol returns the protocol that a method takes on a data set.
func DefaultProtocol(d *data.Dataset, m algos.Method) string { return protocol.Default(d, m.Task) }

// Feeds reports why a data set cannot feed a method under a protocol ("" for
// the default one), or nil if it can. It needs no descriptors.
func Feeds(d *data.Dataset, m algos.Method, protocolName string) error {
	switch {
	case m.Needs.Tags && len(d.Tags.Index) == 0:
		return fmt.Errorf("%s learns from tags, and %s has none", m.Name, d.Name)
	case m.Needs.Cameras && len(d.CameraNames) < 2:
		return fmt.Errorf("%s needs images from two cameras, and %s has %d", m.Name, d.Name, len(d.CameraNames))
	case d.GroundTruth != nil && (m.Supervised() || m.Task == algos.ReID):
		return fmt.Errorf("%s learns from labels, and %s has only the ground truth that it is scored by: --train-data names a set to train on", m.Name, d.Name)
	case m.Task != algos.ReID:
		return nil
	case !Suits(protocolName, m.Task):
		return usage.Errorf("%s learns from labels, and the %s protocol tests on the classes that it trains on: use %s",
			m.Name, protocolName, DefaultProtocol(d, m))
	case d.LabelSets != nil:
		return fmt.Errorf("%s needs one identity per image, and %s has several labels for some", m.Name, d.Name)
	case len(d.ClassNames) < 4:
		return fmt.Errorf("%s needs four or more identities, to train on some and test on others, and %s has %d", m.Name, d.Name, len(d.ClassNames))
	}
	return nil
}
