package cli

import (
	"strings"
	"testing"
)

func TestTheBareCommandWithoutATerminal(t *testing.T) {
	t.Setenv("RANKLAB_HOME", t.TempDir())
	for args, want := range map[string]string{"": "ranklab run --data", "--theme ligth": `"light"`, "--method tprll": `"tprl"`} {
		var stdout, stderr strings.Builder
		code := execute(t.Context(), append([]string{}, strings.Fields(args)...), &stdout, &stderr)
		if code != exitUsage || stdout.Len() > 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%q: exit %d, output %q, errors %q", args, code, stdout.String(), stderr.String())
		}
	}
}
