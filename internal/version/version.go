// Package version names this build of ranklab.
package version

// Number is the release. Stored runs and indexes record it.
const Number = "1.1.0"
