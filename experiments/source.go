package experiments

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/usage"
)

// planSource settles whose training side the method learns from: the tested set's
// own, or that of Spec.TrainData.
func (r *Runner) planSource(ctx context.Context, p *plan, monitor *Monitor) error {
	if p.source = p.protocol; p.TrainData == "" {
		return nil
	}
	target := p.protocol.Data
	monitor.stage("reading "+p.TrainData, 0, 0)
	d, err := r.Open(ctx, p.TrainData)
	if err != nil {
		return err
	}
	if strings.Contains("+"+target.Features, "+file:") && d.Source != target.Source {
		return usage.Errorf("a file of features holds the rows of one set, so it cannot describe both %s and %s: "+
			"save each with `ranklab features`, and give those files as the data", d.Name, target.Name)
	}
	if d, err = r.describe(ctx, d, target.Features, monitor); err != nil {
		return err
	}
	if d.X.Cols != target.X.Cols || len(d.Blocks) > 0 && len(target.Blocks) > 0 && !slices.Equal(d.Blocks, target.Blocks) {
		return fmt.Errorf("%s has %s, and %s has %s: a model needs the same features in both", d.Name, featureWords(d), target.Name, featureWords(target))
	}
	if p.method.Needs.Cameras && d.Fingerprint != target.Fingerprint {
		return fmt.Errorf("%s learns a map for each camera of %s, and %s has other cameras", p.Method, d.Name, target.Name)
	}
	if p.source.Data, p.TrainData = d, d.Source; p.source.Check() != nil {
		other := p.WithProtocol(protocol.Default(d, p.method.Task))
		p.source.Entry = protocol.Named(other.Protocol)
		if p.source.Options, err = algos.Complete(p.source.Params, other.Options); err != nil {
			return err
		}
	}
	if p.Side != Test { // validation must see nothing of the tested set
		if p.source.Name != p.protocol.Name {
			return usage.Errorf("validation is cut from the training side of %s, which the %s protocol cannot score: tune on that set alone", d.Name, p.Protocol)
		}
		p.protocol = p.source
	}
	return cmp.Or(Feeds(d, p.method, p.source.Name), p.source.Check())
}

func featureWords(d *data.Dataset) string {
	words := fmt.Sprint(d.X.Cols, " features")
	if len(d.Blocks) > 0 {
		words += " (" + cmp.Or(d.Features, d.Blocks[0].Name) + ")"
	}
	return words
}
