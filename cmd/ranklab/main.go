// Command ranklab is a terminal lab for image-retrieval experiments.
package main

import "ranklab/cmd/cli"

func main() { cli.Main() }
