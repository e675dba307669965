// Package report turns results into tables, paired comparisons, figures and
// files, and holds the figures that the papers report.
//
// Scores are fractions throughout; a Scale writes them as their field does. Text
// in a Table is as the user gave it: whoever shows it must make it safe, as this
// package's own writers do.
package report
