package index_test

import (
	"context"
	"fmt"
	"image"
	"log"
	"os"
	"path/filepath"

	_ "ranklab/algos/all"
	"ranklab/experiments"
	"ranklab/experiments/index"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Train a model, index a collection with it, and search that with a picture.
func Example() {
	ctx := context.Background()
	home, err := os.MkdirTemp("", "ranklab")
	check(err)
	defer os.RemoveAll(home)

	runner, err := experiments.NewRunner(experiments.Config{Home: home})
	check(err)
	spec := experiments.Spec{Data: "demo-people", Features: "pixels,size=16x6", Method: "xqda", Splits: 1}
	run, err := runner.Run(ctx, spec, experiments.RunOptions{})
	check(err)
	built, err := index.Build(ctx, runner, run.Summary, run.FirstSplit, index.BuildOptions{Data: "demo-people"})
	check(err)
	check(built.Save(filepath.Join(home, "people.idx")))

	// Any picture will do, such as one from data.ReadPicture.
	people, err := runner.Open(ctx, "demo-people")
	check(err)
	picture, err := people.Pictures.Image(0)
	check(err)

	// From here on only the file is needed.
	ix, err := index.Open(filepath.Join(home, "people.idx"))
	check(err)
	hits, err := ix.SearchPictures(ctx, []*image.NRGBA{picture}, index.SearchOptions{Top: 3})
	check(err)
	fmt.Println(len(hits[0]), "of", ix.Info().Items)
	fmt.Println("the nearest is the picture itself:", hits[0][0].Name == people.Names[0])
	// Output:
	// 3 of 800
	// the nearest is the picture itself: true
}
