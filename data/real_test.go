package data

import (
	"testing"

	"ranklab/internal/testenv"
)

func TestReal(t *testing.T) {
	for name, rows := range map[string]int{"div150.npz": 8912, "viper": 1264} {
		d, err := Open(t.Context(), testenv.Data(t, name), Options{})
		if err != nil || d.Len() != rows {
			t.Fatal(name, err)
		}
	}
}
