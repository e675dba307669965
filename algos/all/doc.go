// Package all registers the built-in methods. Import it for that effect.
package all
