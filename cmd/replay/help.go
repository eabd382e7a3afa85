package main

import (
	"regexp"

	"github.com/urfave/cli/v2"
)

// repeatedName matches the second copy of its name by which a flag's help shows that it repeats.
var repeatedName = regexp.MustCompile(` \[ -[^\t]* \]\t`)

// namedOnce marks a flag that repeats with three dots, since the copy of its name would push
// every description far to the right.
func namedOnce(describe cli.FlagStringFunc) cli.FlagStringFunc {
	return func(f cli.Flag) string { return repeatedName.ReplaceAllString(describe(f), " ...\t") }
}
