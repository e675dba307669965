package experiments

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"ranklab/algos"
	"ranklab/experiments/internal/prepare"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/linalg"
)

// crossModal reports whether the queries or the gallery are texts.
func (s Spec) crossModal() bool {
	direction := s.Options.Choice("direction")
	return direction != "" && direction != protocol.ImageImage
}

// vocabulary returns the tags that the model knows, as columns of the scored set.
func (f *fold) vocabulary() (prepare.Vocabulary, error) {
	v := prepare.VocabularyOf(f.source.Data, f.tags())
	d := f.protocol.Data
	if !f.foreign() || d.DenseText && f.source.Data.DenseText && d.Tags.Cols == f.source.Data.Tags.Cols {
		return v, nil
	}
	return v.In(d)
}

// keepTextQueries leaves out the text queries in which the model knows no tag.
func (f *fold) keepTextQueries(v prepare.Vocabulary, observer algos.Observer) error {
	text, asked := v.Select(f.protocol.Data.Tags, f.rows.Queries), f.rows.Queries
	f.rows.Queries = nil
	for i, row := range asked {
		if columns, _ := text.Row(i); len(columns) > 0 {
			f.rows.Queries = append(f.rows.Queries, row)
		}
	}
	if len(f.rows.Queries) == 0 {
		return fmt.Errorf("no query of %s has a tag that the model was trained on", f.protocol.Data.Name)
	}
	if lost := len(asked) - len(f.rows.Queries); lost > 0 {
		observer.Note(fmt.Sprintf("%d of the first split's %d queries have no tag that the model knows, and are left out", lost, len(asked)))
	}
	return nil
}

// textEncoder returns what encodes the texts of rows of the scored set.
func (f *fold) textEncoder(ctx context.Context, observer algos.Observer) (func(rows []int) (algos.Encoding, error), error) {
	v, err := f.vocabulary()
	if err != nil {
		return nil, err
	}
	d := f.protocol.Data
	if unused := len(slices.DeleteFunc(slices.Clone(v.Columns), func(column int) bool { return column >= 0 })); f.foreign() && !d.DenseText {
		observer.Note(fmt.Sprintf("%d of the %d tags of %s are not in the vocabulary from %s, and are lost",
			d.Tags.Cols-(len(v.Columns)-unused), d.Tags.Cols, d.Name, f.source.Data.Name))
	}
	if f.Options.Choice("direction") == protocol.TextImage {
		err = f.keepTextQueries(v, observer)
	}
	return func(rows []int) (algos.Encoding, error) {
		return algos.EncodeText(ctx, f.model, v.Select(d.Tags, rows))
	}, err
}

// Words lists the tags that the model knows. It is empty if the model encodes no
// text, or if its training set's tags have no names.
func (p *Pipeline) Words() []string { return slices.Clone(p.vocabulary.Words) }

// EncodeText maps texts to where the model puts images. The rows have the columns
// of the training set's Tags. If the model cannot, the error is algos.ErrNoTextEncoder.
func (p *Pipeline) EncodeText(ctx context.Context, text algos.Sparse) (encoding algos.Encoding, err error) {
	defer guard(&err)
	if len(p.vocabulary.Columns) == 0 {
		return encoding, algos.ErrNoTextEncoder
	}
	if least := slices.Max(p.vocabulary.Columns) + 1; text.Cols < least {
		return encoding, fmt.Errorf("the texts have %d columns, and the model's training set had at least %d", text.Cols, least)
	}
	return algos.EncodeText(ctx, p.model, p.vocabulary.Select(text, linalg.Counting(0, text.Rows)))
}

// EncodeWords is EncodeText for lists of tags, in any case. It passes over a word
// that is not among Words, and refuses a list in which none is.
func (p *Pipeline) EncodeWords(ctx context.Context, lists [][]string) (algos.Encoding, error) {
	v := p.vocabulary
	if len(v.Columns) == 0 {
		return algos.Encoding{}, algos.ErrNoTextEncoder
	}
	if v.Words == nil {
		return algos.Encoding{}, errors.New("the model knows no words: its training set's tags have no names")
	}
	text := algos.NewMatrix(len(lists), slices.Max(v.Columns)+1)
	for i, words := range lists {
		for _, word := range words {
			if at := p.placeOf(word); at >= 0 {
				text.Set(i, v.Columns[at], 1)
			}
		}
		if !slices.Contains(text.Row(i), 1) {
			return algos.Encoding{}, fmt.Errorf("the model knows none of the words %q: its commonest are %s", words, strings.Join(v.Words[:min(5, len(v.Words))], ", "))
		}
	}
	return p.EncodeText(ctx, linalg.Sparsify(text))
}

// placeOf returns a word's place among Words, or −1.
func (p *Pipeline) placeOf(word string) int {
	if at := slices.Index(p.vocabulary.Words, word); at >= 0 {
		return at
	}
	return slices.IndexFunc(p.vocabulary.Words, func(known string) bool { return strings.EqualFold(known, word) })
}

// SplitWords divides what a user has typed into the tags that the model knows and
// the other words. It takes the longest tag that fits, such as "new york", and
// passes over punctuation round a word.
func (p *Pipeline) SplitWords(text string) (known, unknown []string) {
	const longestTag = 6 // words
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
	for len(words) > 0 {
		taken, at := min(len(words), longestTag)+1, -1
		for at < 0 && taken > 1 {
			taken--
			phrase := strings.Join(words[:taken], " ")
			if at = p.placeOf(phrase); at < 0 {
				at = p.placeOf(strings.TrimFunc(phrase, unicode.IsPunct))
			}
		}
		if at >= 0 {
			known = append(known, p.vocabulary.Words[at])
		} else {
			unknown = append(unknown, words[0])
		}
		words = words[taken:]
	}
	return known, unknown
}
