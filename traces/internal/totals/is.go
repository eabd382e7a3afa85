package totals

import "github.com/replay/replay/model"

// IsTotal reports whether a call comes from [Of], or is what Settle left of one.
func IsTotal(c *model.Call) bool {
	_, ok := stated(c)
	return ok
}
