// Package data reads collections of images and describes them.
//
// [Open] takes a built-in set, an added one, or a file or folder in any of the forms
// of docs/data.md, and [Describe] gives its pictures features. Every form is first
// reduced to named variables. A [Mapping], guessed from the names or read from a
// dataset.toml, then says which variable is what, so the same data in any form makes
// the same [Dataset]. Errors name the file, the place, the cause and the way out.
package data
