// Package seeded makes the rapid properties of a test that imports it repeatable. -rapid.seed=0 draws other cases.
package seeded

import (
	"errors"
	"flag"

	_ "pgregory.net/rapid" // for its flags
)

func init() {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
}
