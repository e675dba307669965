package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ranklab/experiments/report"
	"ranklab/experiments/reproduce"
	"ranklab/internal/synthetic"
)

// reproduced runs the quick form, checks that the index links only to files that
// exist and to all of those named, and returns the claims by name.
func reproduced(t *testing.T, args []string, files string) map[string]reproduce.Claim {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "out")
	args = append(args, "--quick", "--out", dir)
	claims := map[string]reproduce.Claim{}
	for _, claim := range decoded[[]reproduce.Claim](t, args...) {
		claims[claim.Name] = claim
	}
	index, err := os.ReadFile(filepath.Join(dir, reproduce.Index))
	if err != nil {
		t.Fatal(err)
	}
	for _, link := range regexp.MustCompile(`href="([^"]+)"`).FindAllSubmatch(index, -1) {
		if _, err := os.Stat(filepath.Join(dir, string(link[1]))); err != nil {
			t.Error(err)
		}
	}
	for _, wanted := range append(strings.Fields(files), "reported on") {
		if !strings.Contains(string(index), wanted) {
			t.Errorf("the index lacks %s", wanted)
		}
	}
	_, notes, _ := invoke(t, args...)
	if again, _ := os.ReadFile(filepath.Join(dir, reproduce.Index)); !strings.Contains(notes, "; 0 splits to train") || string(again) != string(index) {
		t.Errorf("a second call did not resume to the same page: %s", notes)
	}
	return claims
}

func TestReproduceDHPE(t *testing.T) {
	freshStore(t)
	path := generated(t, synthetic.Landmarks(120, 20, 16, 4, 1)) // 64 bits are past several methods' limits
	claims := reproduced(t, line("reproduce dhpe --data DATA --set lssh.iterations=1", path), `table1.tex table2.csv table3.tex table4.tex 0.6438
		figure3.pdf figure4-16bits.svg figure5-64bits.pdf figure6-Cx.pdf figure6-Cy.pdf figure6-M.pdf figure6-eta.pdf
		figure6-alpha-mu.svg figure6-beta-mu.svg figure6-alpha-beta.svg`)
	for _, name := range strings.Fields("rivals cross-modal tags discrete balance l21 convergence") {
		if claim := claims[name]; claim.Verdict != reproduce.WithinNoise || !strings.Contains(claim.Evidence, "2 pairs cannot reach") {
			t.Errorf("%s on two splits: %+v", name, claim)
		}
	}
}

func TestReproduceTPRL(t *testing.T) {
	freshStore(t)
	path := generated(t, synthetic.People(24, 2, 16, 0.5))
	block := func(cols int) string {
		return "file:" + generated(t, map[string]any{"X": synthetic.People(24, 2, cols, 0.5)["X"]})
	}
	args := append(line("reproduce tprl --data DATA --set warca.iterations=5 --features", path), block(8)+"+"+block(12))
	claims := reproduced(t, args, "comparison.tex variants.tex variants-cmc.pdf features.csv figure1-K.pdf figure2-beta.svg 56.9 47.7 rows.tex")
	if len(claims) != 8 || claims["atoms"].Verdict != reproduce.NotTested || !strings.Contains(claims["features"].Evidence, "joined minus") {
		t.Errorf("claims: %+v", claims)
	}
}

func TestReproduceRefusesBeforeItWrites(t *testing.T) {
	freshStore(t)
	path, dir := generated(t, synthetic.People(12, 2, 8, 1)), filepath.Join(t.TempDir(), "out")
	for call, words := range map[string]string{"dhpe": "tags", "tprk": "tprl", "": "one paper", "tprl --set zeta=1": "zeta"} {
		_, stderr, code := invoke(t, append(line("reproduce --data DATA "+call, path), "--out", dir)...)
		if _, err := os.Stat(dir); code == 0 || !strings.Contains(stderr, words) || err == nil {
			t.Errorf("%q exits with %d: %s", call, code, stderr)
		}
	}
}

func TestReproduceTunesAndAccountsForEveryRow(t *testing.T) {
	path := inWorkFolder(t)
	succeed(t, line("reproduce tprl --data DATA --set iterations=2 --set alpha=0.3 --splits 1 --quick --tune 2 --out out", path)...)
	index, _ := os.ReadFile(filepath.Join("out", "index.md"))
	wantAll(t, string(index), "rank-1 tuned", "judged on tuned scores", "--tune 2", "α=0.3")
	_, rows, _ := strings.Cut(string(index), "row by row")
	for _, row := range report.ReportedFor("tprl", "viper")[0].Rows {
		measured := `: \S+[^|]*\|\W*\d+\.\d\W*\|\W*\d+\.\d` // a method, with its default and tuned rank-1
		if row.Method == "" || row.Label == "Matsukawa et al. 2016" {
			measured = ` *\| *(pair network|not specified|needs pictures)`
			wantAll(t, rows, row.Label+" (")
		}
		if !regexp.MustCompile(regexp.QuoteMeta(row.Label) + measured).MatchString(rows) {
			t.Errorf("%s has neither a figure nor a reason in\n%s", row.Label, rows)
			break
		}
	}
}
