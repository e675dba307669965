package main

import (
	"math/rand/v2"
	"testing"

	"ranklab/algos"
	"ranklab/algos/algotest"
	"ranklab/data"
	"ranklab/experiments"
)

func TestContract(t *testing.T) { algotest.Check(t, method, algos.Params{"bits": 32}) }

// Each of four classes lies around an axis of its own, so nearly every hit is right.
func TestOnMatricesInMemory(t *testing.T) {
	x, labels, rng := algos.NewMatrix(400, 4), make([]int, 400), rand.New(rand.NewPCG(1, 2))
	for i := range labels {
		labels[i] = i % 4
		x.Set(i, labels[i], 1+rng.Float32()/10)
	}
	set, err := data.New(t.Context(), data.Dataset{Name: "axes", X: x, Labels: labels})
	if err != nil {
		t.Fatal(err)
	}
	runner, err := experiments.NewRunner(experiments.Config{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	result, err := runner.Run(t.Context(), experiments.Spec{Data: runner.Use(set), Method: "bisectors", Splits: 2}, experiments.RunOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if score := result.Metrics["map@50"].Mean; score < 0.99 {
		t.Errorf("mAP@50 is %g", score)
	}
}
