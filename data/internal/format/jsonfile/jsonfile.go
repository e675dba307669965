// Package jsonfile reads JSON and JSON Lines as the values of package nested.
package jsonfile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/nested"
)

// Load returns a file's value or, if it has several as JSON Lines does, a list of them.
func Load(ctx context.Context, r io.ReaderAt, size int64) (any, error) {
	const bytesPerByte = 8 // of the text, its decoded values and the matrix
	if err := array.CheckMemory(bytesPerByte * size); err != nil {
		return nil, err
	}
	text, err := io.ReadAll(transform.NewReader(io.NewSectionReader(r, 0, size), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	text = withoutNaN(text)
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	var values []any
	for len(bytes.TrimSpace(text[d.InputOffset():])) > 0 {
		value, err := decode(ctx, d, 0)
		if _, invalid := errors.AsType[*json.SyntaxError](err); invalid {
			return nil, fmt.Errorf("line %d is not valid JSON (%w): mend it, or save it again with json.dump", 1+bytes.Count(text[:d.InputOffset()], []byte("\n")), err)
		} else if err != nil {
			return nil, array.Cause(err)
		}
		values = append(values, value)
	}
	if len(values) == 1 {
		return values[0], nil
	}
	return values, nil
}

var textOrNaN = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|Infinity`)

// withoutNaN respells the two words that Python writes although JSON lacks them.
func withoutNaN(text []byte) []byte {
	if !bytes.Contains(text, []byte("NaN")) && !bytes.Contains(text, []byte("Infinity")) {
		return text
	}
	return textOrNaN.ReplaceAllFunc(text, func(found []byte) []byte {
		switch found[0] {
		case 'N':
			return []byte("null")
		case 'I':
			return []byte("1e999")
		}
		return found
	})
}

func decode(ctx context.Context, d *json.Decoder, depth int) (any, error) {
	token, err := d.Token()
	switch token := token.(type) {
	case json.Number:
		if whole, err := token.Int64(); err == nil {
			return whole, nil
		}
		value, _ := token.Float64() // infinite if it is out of range
		return value, nil
	case json.Delim:
		if depth > array.MaxNesting {
			return nil, array.ErrNesting
		}
		return decodeMembers(ctx, d, token == '{', depth)
	}
	return token, err
}

// decodeMembers reads an object or an array, up to and with its closing bracket.
func decodeMembers(ctx context.Context, d *json.Decoder, keyed bool, depth int) (any, error) {
	var members nested.Dict
	for d.More() {
		if keyed {
			key, err := d.Token()
			if err != nil {
				return nil, err
			}
			members.Keys = append(members.Keys, nested.Spell(key))
		}
		value, err := decode(ctx, d, depth+1)
		if err != nil {
			return nil, err
		}
		members.Values = append(members.Values, value)
	}
	if _, err := d.Token(); err != nil {
		return nil, err
	}
	if keyed {
		return members, ctx.Err()
	}
	if vector := nested.Numbers(members.Values); vector != nil { // which takes a third of the memory
		return vector, ctx.Err()
	}
	return members.Values, ctx.Err()
}
