//go:build deps

// Package internal pins dependencies that no package imports yet.
package internal

import (
	_ "codeberg.org/sbinet/npyio"
	_ "github.com/c-bata/goptuna/tpe"
	_ "github.com/charmbracelet/bubbles/filepicker"
	_ "github.com/charmbracelet/bubbles/progress"
	_ "github.com/charmbracelet/bubbles/textinput"
	_ "github.com/charmbracelet/bubbletea"
	_ "github.com/charmbracelet/lipgloss"
	_ "github.com/charmbracelet/x/ansi/kitty"
	_ "github.com/charmbracelet/x/exp/teatest"
	_ "github.com/disintegration/imaging"
	_ "github.com/ebitengine/purego"
	_ "github.com/gofrs/flock"
	_ "github.com/guptarohit/asciigraph"
	_ "github.com/klauspost/compress/zip"
	_ "github.com/pelletier/go-toml/v2"
	_ "github.com/spf13/cobra"
	_ "golang.org/x/image/webp"
	_ "golang.org/x/sys/cpu"
	_ "golang.org/x/text/encoding/unicode"
	_ "gonum.org/v1/plot/plotter"
	_ "gonum.org/v1/plot/vg/vgpdf"
	_ "google.golang.org/protobuf/encoding/protowire"
)
