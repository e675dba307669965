package outside

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"ranklab/internal/linalg"
)

const protocolVersion = 1

// The requests.
const (
	opDescribe  = "describe"
	opFit       = "fit"
	opTransform = "transform"
	opDistances = "distances"
	opForget    = "forget"
)

type request struct {
	ID       string         `json:"id"`
	Op       string         `json:"op"`
	Protocol int            `json:"protocol,omitempty"`
	Python   *pythonTarget  `json:"python,omitempty"`
	Params   map[string]any `json:"params,omitzero"`
	Seed     *int32         `json:"seed,omitempty"`
	X        *matrixFile    `json:"X,omitempty"`
	Labels   *matrixFile    `json:"labels,omitempty"`
	Tags     *matrixFile    `json:"tags,omitempty"`
	Cameras  *matrixFile    `json:"cameras,omitempty"`
	Queries  *matrixFile    `json:"queries,omitempty"`
	Gallery  *matrixFile    `json:"gallery,omitempty"`
	Out      string         `json:"out,omitempty"`
}

type reply struct {
	ReplyTo string          `json:"reply_to"`
	Report  *Point          `json:"report"`
	At      string          `json:"at"`
	Result  json.RawMessage `json:"result"`
	Error   string          `json:"error"`
	Files   []string        `json:"files"`
}

// Point is one point of the objective. JSON has no NaN, so nil stands for what is not finite.
type Point struct {
	Objective *float64            `json:"objective"`
	Terms     map[string]*float64 `json:"terms"`
}

// Description is what a method says of itself.
type Description struct {
	Title     string            `json:"title"`
	Summary   string            `json:"summary"`
	Params    []Param           `json:"params"`
	Variants  []Variant         `json:"variants"`
	Needs     []string          `json:"needs"` // of labels, tags and cameras
	Takes     []string          `json:"takes"` // of tags and cameras, if the data has them
	Distances bool              `json:"distances"`
	Packages  map[string]string `json:"packages"`
	Files     []string          `json:"files"`
	// Sources holds the texts that the Python client ran, by path.
	Sources map[string][]byte `json:"sources"`
}

// Param is a parameter as a client declares it.
type Param struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"`
	Default any      `json:"default"`
	Min     *float64 `json:"min"`
	Max     *float64 `json:"max"`
	Log     bool     `json:"log"`
	Choices []any    `json:"choices"`
	Open    bool     `json:"open"`
	Tune    bool     `json:"tune,omitempty"` // of a choice or a bool; a number is tuned if it has a range
	Help    string   `json:"help"`
}

// Variant is a named setting.
type Variant struct {
	Name   string         `json:"name"`
	Params map[string]any `json:"params"`
}

// matrixFile is a matrix in a file: row by row, little-endian, with no header.
type matrixFile struct {
	File string `json:"file"`
	Type string `json:"type"`
	Rows int    `json:"rows"`
	Cols int    `json:"cols"`
}

// Rows is a matrix as it travels. Booleans are held as 0 and 1.
type Rows struct {
	linalg.Matrix
	Boolean bool
}

// parcel writes the matrices of one call, and keeps the first error.
type parcel struct {
	dir   string
	paths []string
	err   error
}

func (p *parcel) path(name string) string {
	p.paths = append(p.paths, filepath.Join(p.dir, "ranklab-"+name))
	return p.paths[len(p.paths)-1]
}

func (p *parcel) put(name, kind string, rows, cols int, content []byte) *matrixFile {
	file := &matrixFile{p.path(name), kind, rows, cols}
	if err := os.WriteFile(file.File, content, 0o600); err != nil && p.err == nil {
		p.err = fmt.Errorf("its rows cannot be written (%w): set TMPDIR to a folder with room", err)
	}
	return file
}

// rows returns nil for a matrix without rows.
func (p *parcel) rows(name string, m Rows) *matrixFile {
	if m.Rows == 0 {
		return nil
	}
	if !m.Boolean {
		return p.put(name, "float32", m.Rows, m.Cols, linalg.Bytes(m.Data))
	}
	content := make([]byte, len(m.Data))
	for i, value := range m.Data {
		content[i] = byte(value)
	}
	return p.put(name, "bool", m.Rows, m.Cols, content)
}

// list returns nil without values.
func (p *parcel) list(name string, rows int, values []int) *matrixFile {
	if len(values) == 0 {
		return nil
	}
	var content []byte
	for _, value := range values {
		content = binary.LittleEndian.AppendUint32(content, uint32(value))
	}
	return p.put(name, "int32", rows, len(values)/rows, content)
}

func (p *parcel) remove() {
	for _, path := range p.paths {
		os.Remove(path)
	}
}

// read returns the matrix that a client has written to path.
func (m matrixFile) read(path string) (Rows, error) {
	size := map[string]int64{"float32": 4, "bool": 1}[m.Type]
	if size == 0 {
		return Rows{}, fmt.Errorf("the type must be float32 or bool, not %q", m.Type)
	}
	file, err := os.Open(path)
	if err != nil {
		return Rows{}, errors.New("it wrote nothing to the file named by out")
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Rows{}, err
	}
	if float64(info.Size()) != float64(size)*float64(m.Rows)*float64(m.Cols) {
		return Rows{}, fmt.Errorf("%d bytes are not %d × %d values of %s", info.Size(), m.Rows, m.Cols, m.Type)
	}
	rows := Rows{linalg.New[float32](m.Rows, m.Cols), m.Type == "bool"}
	if !rows.Boolean {
		_, err = io.ReadFull(file, linalg.Bytes(rows.Data))
		return rows, err
	}
	content := make([]byte, info.Size())
	_, err = io.ReadFull(file, content)
	for i, value := range content {
		rows.Data[i] = float32(min(value, 1))
	}
	return rows, err
}
