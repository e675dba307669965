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

func ExampleRunner_Run() {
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
		Data: "demo-landmarks", Features: "pixels", Method: "lsh", Params: algos.Params{"bits": 128}, Splits: 2,
	}, experiments.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, result.Protocol, len(result.Metrics["map@50"].Values))
	// Output: done landmark 2
}
