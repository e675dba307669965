//go:build linux

// Command bench measures ranklab's time and memory, beside an earlier release and
// whichever peers it is given, and prints a Markdown table. It runs on Linux, from
// within the repository:
//
//	go run ./cmd/internal/bench --release FILE --python ENV/bin/python --reference DIR --data DIR
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"ranklab/internal/memory"
)

// bench holds the peers' paths, any of which may be empty, and a scratch folder.
type bench struct {
	release, python, faiss, reference, data string
	repeats                                 int
	inputs                                  string // where generated sets are kept
	page                                    string // the document whose rows are replaced
	scratch, ranklab                        string
}

// row is one line of the table.
type row struct{ work, ours, peer, result string }

// group is a measurement that gives some rows of the table.
type group struct {
	name string
	run  func(*bench) ([]row, error)
}

var groups = []group{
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
	{"open-npy", (*bench).openNPY},
	{"reading", (*bench).reading},
	{"4gb-itq", withinLimit("itq", 20_000, 1e9)},
	{"4gb-dhpe", withinLimit("dhpe", 100_000, 3e9)},
	{"4gb-dhpe-plus", withinLimit("dhpe-plus", 100_000, 3e9)},
	{"tenfold-hashing", tenfold(false)},
	{"tenfold-reid", tenfold(true)},
}

func main() {
	log.SetFlags(0)
	memory.BoundGarbage() // as the command does, for the work that is timed in this process
	var b bench
	flag.StringVar(&b.ranklab, "ranklab", "", "the binary to measure; by default it is built")
	flag.StringVar(&b.release, "release", "", "the binary of an earlier release")
	flag.StringVar(&b.inputs, "inputs", "", "a folder that keeps the generated sets for the next call")
	flag.StringVar(&b.python, "python", "", "a Python with NumPy, SciPy, scikit-learn and h5py")
	flag.StringVar(&b.faiss, "faiss", "", "Pythons with FAISS, one for each build, separated by commas")
	flag.StringVar(&b.reference, "reference", "", "a folder with the NumPy implementations dhpe.py and tprl.py")
	flag.StringVar(&b.data, "data", "", "a folder with div150.npz and viper/")
	flag.StringVar(&b.page, "into", "", "a Markdown file in which each group's rows take the place of its earlier ones")
	flag.IntVar(&b.repeats, "repeats", 3, "times to run each side; the median counts")
	only := flag.String("only", ".*", "run only the groups with these names, separated by commas; each may be a regular expression")
	list := flag.Bool("list", false, "print the names of the groups, and exit")
	generate := flag.String("generate", "", "write this generated set to the file named next, and exit")
	flag.Parse()
	var err error
	switch {
	case *list:
		for _, group := range groups {
			fmt.Println(group.name)
		}
	case *generate != "":
		err = writeGenerated(*generate, flag.Arg(0))
	default:
		err = b.run(*only)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(only string) error {
	wanted, err := regexp.Compile("^(" + strings.ReplaceAll(only, ",", "|") + ")$")
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return !wanted.MatchString(g.name) })
	if len(chosen) == 0 {
		return fmt.Errorf("no group is called %s: --list names them", only)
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
	fmt.Println("| group | work | ranklab | against | result |\n| --- | --- | --- | --- | --- |")
	// One that fails does not cost the others their turn.
	var failures error
	for _, group := range chosen {
		start := time.Now()
		rows, err := group.run(b)
		if err == nil {
			err = b.publish(group.name, rows)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", group.name, err))
		}
		log.Printf("%s took %s", group.name, duration(time.Since(start).Seconds()))
	}
	return failures
}

// publish prints a group's rows, of which the first bears its name, and puts them into the page.
func (b *bench) publish(group string, rows []row) error {
	var text strings.Builder
	name := " `" + group + "` "
	for _, r := range rows {
		fmt.Fprintf(&text, "|%s| %s | %s | %s | %s |\n", name, r.work, r.ours, r.peer, r.result)
		name = " "
	}
	if fmt.Print(text.String()); b.page == "" || rows == nil {
		return nil
	}
	page, err := os.ReadFile(b.page)
	if err != nil {
		return err
	}
	earlier := regexp.MustCompile("(?m)^\\| `" + group + "` \\|.*\n(\\| \\|.*\n)*").FindIndex(page)
	if earlier == nil {
		return fmt.Errorf("%s has no row for it", b.page)
	}
	return os.WriteFile(b.page, slices.Concat(page[:earlier[0]], []byte(text.String()), page[earlier[1]:]), 0o600)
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
