package experiments_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"ranklab/algos"
	_ "ranklab/algos/all"
	"ranklab/experiments"
)

// thresholds hashes a row by comparing some of its columns with their means.
type thresholds struct {
	Columns []int
	Means   []float32
}

func (t thresholds) Distance() algos.Distance { return algos.Distance{Kind: algos.Hamming} }

func (t thresholds) Encode(_ context.Context, rows algos.Rows) (algos.Encoding, error) {
	margins := algos.NewMatrix(rows.X.Rows, len(t.Columns))
	for i := range rows.X.Rows {
		for bit, column := range t.Columns {
			margins.Set(i, bit, rows.X.At(i, column)-t.Means[bit])
		}
	}
	return algos.Encoding{Codes: algos.Pack(margins)}, nil
}

func trainThresholds(_ context.Context, set algos.Training, params algos.Params, _ algos.Observer) (algos.Model, algos.Stop, error) {
	var model thresholds
	rng := set.Rand("columns")
	for range params.Int("bits") {
		column, sum := rng.IntN(set.X.Cols), float32(0)
		for i := range set.X.Rows {
			sum += set.X.At(i, column)
		}
		model.Columns, model.Means = append(model.Columns, column), append(model.Means, sum/float32(set.X.Rows))
	}
	return model, algos.Solved, nil
}

func init() {
	algos.RegisterModel("example.thresholds", thresholds{})
	algos.Register(algos.Method{
		Name: "thresholds", Title: "Random columns, cut at their means", Task: algos.Hashing, Revision: 1,
		Params: []algos.Param{algos.Bits()}, Train: trainThresholds,
	})
}

// A method of one's own is a declaration, a training function and a model. Once
// registered, it runs like any other.
func Example_ownMethod() {
	home, err := os.MkdirTemp("", "ranklab")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	runner, err := experiments.NewRunner(experiments.Config{Home: home})
	if err != nil {
		log.Fatal(err)
	}
	result, err := runner.Run(context.Background(), experiments.Spec{
		Data: "demo-landmarks", Features: "pixels", Method: "thresholds", Params: algos.Params{"bits": 128}, Splits: 2,
	}, experiments.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, result.Protocol, len(result.Metrics["map@50"].Values))
	// Output: done landmark 2
}
