//go:build linux

// Command bench measures ranklab's time and memory, beside an earlier release and
// whichever peers it is given, and prints a Markdown table. It runs on Linux, from
// within the repository:
//
//	go run ./cmd/internal/bench --release FILE --python ENV/bin/python --reference DIR --data DIR
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
)

// bench holds the peers' paths, any of which may be empty, and a scratch folder.
type bench struct {
	release, python, faiss, reference, data string
	repeats                                 int
	inputs                                  string // where generated sets are kept
	scratch, ranklab                        string
}

// row is one line of the table.
type row struct{ work, ours, peer, result string }

// groups lists the measurements, each of which gives some rows of the table.
var groups = []struct {
	name string
	run  func(*bench) ([]row, error)
}{
	{"div150", (*bench).div150},
	{"paper-size", (*bench).paperSize},
	{"viper", (*bench).viper},
	{"scaling", (*bench).scaling},
	{"market", (*bench).market},
	{"mining", (*bench).mining},
	{"market-pictures", (*bench).marketPictures},
	{"outside", (*bench).outside},
	{"products", (*bench).products},
	{"eigen", (*bench).eigen},
	{"training", (*bench).training},
	{"hamming", (*bench).hamming},
	{"full-map", (*bench).fullMAP},
	{"search", (*bench).search},
	{"dhpe-plus", (*bench).plusScaling},
	{"rerun", (*bench).rerun},
	{"reading", (*bench).reading},
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.ranklab, "ranklab", "", "the binary to measure; by default it is built")
	flag.StringVar(&b.release, "release", "", "the binary of an earlier release")
	flag.StringVar(&b.inputs, "inputs", "", "a folder that keeps the generated sets for the next call")
	flag.StringVar(&b.python, "python", "", "a Python with NumPy, SciPy, scikit-learn and h5py")
	flag.StringVar(&b.faiss, "faiss", "", "Pythons with FAISS, one for each build, separated by commas")
	flag.StringVar(&b.reference, "reference", "", "a folder with the NumPy implementations dhpe.py and tprl.py")
	flag.StringVar(&b.data, "data", "", "a folder with div150.npz and viper/")
	flag.IntVar(&b.repeats, "repeats", 3, "times to run each side; the median counts")
	only := flag.String("only", "", "run only the groups that match this regular expression")
	generate := flag.String("generate", "", "write this generated set to the file named next, and exit")
	flag.Parse()
	var err error
	if *generate != "" {
		err = writeGenerated(*generate, flag.Arg(0))
	} else {
		err = b.run(*only)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "ranklab-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if b.inputs = cmp.Or(b.inputs, b.scratch); b.ranklab == "" {
		b.ranklab = filepath.Join(b.scratch, "ranklab")
		if out, err := exec.Command("go", "build", "-o", b.ranklab, "ranklab/cmd/ranklab").CombinedOutput(); err != nil {
			return fmt.Errorf("building ranklab: %w\n%s", err, out)
		}
	}
	fmt.Printf("%d threads, medians of %d.\n\n", runtime.GOMAXPROCS(0), b.repeats)
	fmt.Println("| work | ranklab | against | result |\n| --- | --- | --- | --- |")
	for _, group := range groups {
		if !wanted.MatchString(group.name) {
			continue
		}
		rows, err := group.run(b)
		if err != nil {
			return fmt.Errorf("%s: %w", group.name, err)
		}
		for _, r := range rows {
			fmt.Printf("| %s | %s | %s | %s |\n", r.work, r.ours, r.peer, r.result)
		}
	}
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func duration(seconds float64) string {
	if seconds < 1 {
		return fmt.Sprintf("%.3g ms", 1000*seconds)
	}
	return fmt.Sprintf("%.3g s", seconds)
}

// race returns the row for two times; theirs is 0 if the peer is absent.
func race(work string, ours float64, peer string, theirs float64) row {
	if theirs == 0 {
		return row{work, duration(ours), "not given", ""}
	}
	return row{work, duration(ours), peer + ", " + duration(theirs), fmt.Sprintf("%.2f×", theirs/ours)}
}
